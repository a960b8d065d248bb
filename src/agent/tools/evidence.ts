import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import { expandClaim } from "../../facts/claims/expand-claim.ts";
import { asEvidence, type Found } from "../as-evidence.ts";
import { type AgentContext, hasPolicies } from "../context.ts";
import { checkItems } from "../deep/items.ts";
import type { Read } from "../events.ts";
import { recordUses } from "../other-sources.ts";
import { catalogueAsResult, DEFINITIONS, SCHEMA, tablesNamedIn } from "../schema-evidence.ts";
import { citesSchema, namesChecked, numeralsAllowed, typedTextFault } from "./model-text.ts";

/** The examples say `r1`, which in a step means its own unless the thread has one. */
export function inFull(name: string, { command: { job }, journal }: AgentContext): string {
  const isOfThread = Object.hasOwn(journal.state().briefing?.earlier ?? {}, name);
  return job.kind === "step" && /^r\d+$/.test(name) && !isOfThread ? `${job.stepId}.${name}` : name;
}

/** A result of this run, or one of the thread's earlier runs, which is then copied onto this run's record. */
export async function findResult(name: string, run: AgentContext): Promise<Outcome<Found, "RESULT_UNKNOWN">> {
  const state = run.journal.state();
  const own = state.results.get(name);
  if (own?.result) return accept({ read: own.read, result: own.result });

  const earlier = Object.keys(state.briefing?.earlier ?? {});
  const { read, result } = (earlier.includes(name) ? await run.recall(name) : own) ?? {};
  if (read?.staged)
    return refuse(
      "RESULT_UNKNOWN",
      `${name} is staged, so it cannot be shown or cited. Use a result of combine over it.`,
    );
  if (read && result && (await recordUses(read, run))) {
    await run.journal.record({ type: "recalled", read, content: { result } });
    return accept({ read, result });
  }
  const known = [...new Set([...earlier, ...state.results.keys(), ...(citesSchema(run) ? [SCHEMA] : [])])].filter(
    (other) => other !== name,
  );
  const remedy = known.length > 0 ? `Use ${listOf(known, "or")}.` : "Read the data first.";
  return refuse("RESULT_UNKNOWN", `There is no result ${JSON.stringify(shorten(name, 40))}. ${remedy}`);
}

/** The results of these names, of which one may be the catalogue. `text` is what is said of them. */
export async function findCited(names: readonly string[], text: string, run: AgentContext): Promise<Outcome<Found[]>> {
  const cited: Found[] = [];
  for (const name of names) {
    const found = name === SCHEMA && citesSchema(run) ? accept(await consult(text, run)) : await findResult(name, run);
    if (!found.ok) return found;
    cited.push(found.value);
  }
  return accept(cited);
}

/** A claim in the released form as the reader will see it, if its citations exist and hold its numerals. */
export async function checkCited(text: string, names: readonly string[], run: AgentContext): Promise<Outcome<string>> {
  const found = await findCited(names, text, run);
  if (!found.ok) return found;
  const cited = found.value;
  const fault = /[{}]/.test(text) && cited.map((each) => typedTextFault(each, run)).find(Boolean);
  if (fault) return fault;
  const evidence = cited.map(({ read, result }) => asEvidence(read, result, run.command));
  const checked = expandClaim(text, evidence, numeralsAllowed(text, cited, run));
  if (!checked.ok) return checked;
  return names.includes(SCHEMA)
    ? namesChecked(checked.value, cited, run)
    : checkItems(checked.value, cited, run.command.items ?? []);
}

/** The catalogue as evidence. Only the tables that `text` names go on the record, for its footnote. */
export async function consult(text: string, run: AgentContext): Promise<Found> {
  const { catalogue, journal } = run;
  const result = catalogueAsResult(catalogue);
  const before = journal.state().results.get(SCHEMA)?.read.tables;
  const tables = [...new Set([...(before ?? []), ...tablesNamedIn(text, catalogue).map(({ name }) => name)])];
  const { columns, types, rows } = result;
  const read = { ...consulted(SCHEMA, run), tables, columns, types, rowCount: rows.length, covered: hasPolicies(run) };
  if (tables.length !== before?.length) await journal.record({ type: "consulted", read });
  return { read, result };
}

/** The semantic model as evidence, by the name that cites it. */
export async function consultDefinitions(run: AgentContext): Promise<string> {
  if (!run.journal.state().results.has(DEFINITIONS))
    await run.journal.record({ type: "consulted", read: consulted(DEFINITIONS, run) });
  return DEFINITIONS;
}

function consulted(name: string, run: AgentContext): Read {
  return {
    name,
    kind: "schema",
    dialect: run.catalogue.dialect,
    sql: "",
    tables: [],
    columns: [],
    types: [],
    rowCount: 0,
    ms: 0,
    at: new Date(run.now()).toISOString(),
    covered: false,
    reading: [],
    warnings: [],
    notes: [],
  };
}
