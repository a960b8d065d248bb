import { DateTime } from "luxon";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { listOf, shorten } from "../../core/text.ts";
import { checkItems } from "../deep/items.ts";
import type { Read } from "../events.ts";
import { checkClaim, checkProse, type Evidence } from "../figures/check-claim.ts";
import { catalogueAsResult, checkNames, SCHEMA, tablesNamedIn, withNamesHidden } from "../schema-evidence.ts";
import { hasPolicies, type AgentContext } from "../context.ts";
import { WORKFLOWS } from "../workflows.ts";

export interface Found {
  readonly read: Read;
  readonly result: ResultSet;
}

/** A result of this run, or one of the thread's earlier runs, which is then copied onto this run's record. */
export async function findResult(name: string, run: AgentContext): Promise<Outcome<Found, "RESULT_UNKNOWN">> {
  const state = run.journal.state();
  const own = state.results.get(name);
  if (own?.result) return accept({ read: own.read, result: own.result });

  const earlier = Object.keys(state.briefing?.earlier ?? {});
  const recalled = earlier.includes(name) ? await run.recall(name) : null;
  if (recalled) {
    await run.journal.record({ type: "recalled", read: recalled.read, content: { result: recalled.result } });
    return accept(recalled);
  }
  const known = [...new Set([...earlier, ...state.results.keys(), ...(citesSchema(run) ? [SCHEMA] : [])])].filter(
    (other) => other !== name,
  );
  const remedy = known.length > 0 ? `Use ${listOf(known, "or")}.` : "Read the data first.";
  return refuse("RESULT_UNKNOWN", `There is no result ${JSON.stringify(shorten(name, 40))}. ${remedy}`);
}

/** The claim as the reader will see it, if its citations exist and its figures agree with them. */
export async function checkCited(text: string, names: readonly string[], run: AgentContext): Promise<Outcome<string>> {
  const sources: Found[] = [];
  for (const name of names) {
    const found = name === SCHEMA && citesSchema(run) ? accept(await consult(text, run)) : await findResult(name, run);
    if (!found.ok) return found;
    sources.push(found.value);
  }
  const cited = sources.map(asEvidence);
  const checked = figuresOf(text, cited, run, (shown) => checkClaim(shown, { cited, ...circumstances(run) }));
  if (!checked.ok) return checked;
  return names.includes(SCHEMA)
    ? namesOf(checked.value, cited, run)
    : checkItems(checked.value, sources, run.command.items ?? []);
}

/** Uncited text whose names are checked too, in a workflow that cites the schema. It may repeat `allowed` ones. */
export function checkRemark(text: string, run: AgentContext, allowed: readonly string[] = []): Outcome<string> {
  const checked = checkUncited(text, run);
  if (!checked.ok || !citesSchema(run)) return checked;
  return namesOf(checked.value, allRead(run).map(asEvidence), run, allowed);
}

function namesOf(
  text: string,
  cited: readonly Evidence[],
  { command, note, catalogue, journal }: AgentContext,
  allowed: readonly string[] = [],
): Outcome<string> {
  const { draft, recommendations } = journal.state();
  const statements = [draft?.sql, ...recommendations.map(({ statement }) => statement)];
  const read = cited.flatMap(({ name, result }) => (name === SCHEMA ? [] : [result.columns, ...result.rows]));
  const known = [command.question, note, ...statements, ...read, ...allowed];
  return checkNames(text, catalogue, known.join(" "));
}

/** The catalogue as evidence. Only the tables that the claims name go on the record, for its footnote. */
async function consult(text: string, run: AgentContext): Promise<Found> {
  const { catalogue, journal } = run;
  const result = catalogueAsResult(catalogue);
  const before = journal.state().results.get(SCHEMA)?.read.tables;
  const tables = [...new Set([...(before ?? []), ...tablesNamedIn(text, catalogue).map(({ name }) => name)])];
  const read: Read = {
    name: SCHEMA,
    kind: "schema",
    dialect: catalogue.dialect,
    sql: "",
    tables,
    columns: result.columns,
    types: result.types,
    rowCount: result.rows.length,
    ms: 0,
    at: new Date(run.now()).toISOString(),
    covered: hasPolicies(run),
    reading: [],
    warnings: [],
    notes: [],
  };
  if (tables.length !== before?.length) await journal.record({ type: "consulted", read });
  return { read, result };
}

function figuresOf(
  text: string,
  cited: readonly Evidence[],
  run: AgentContext,
  check: (text: string) => Outcome<string>,
): Outcome<string> {
  if (!citesSchema(run)) return check(text);
  const labels = new Set(cited.flatMap(({ result }) => [...result.columns, ...result.rows.flat()]));
  return withNamesHidden(text, { catalogue: run.catalogue, labels }, check);
}

function citesSchema({ command }: AgentContext): boolean {
  return WORKFLOWS[command.workflow].citesSchema;
}

/** The same for text that cites nothing: by default, it is checked against all that the run has read. */
export function checkUncited(
  text: string,
  run: AgentContext,
  against: readonly Found[] = allRead(run),
): Outcome<string> {
  const note = run.note ?? undefined;
  const cited = against.map(asEvidence);
  return figuresOf(text, cited, run, (shown) => checkProse(shown, { cited, note, ...circumstances(run) }));
}

function allRead({ journal }: AgentContext): Found[] {
  return [...journal.state().results.values()].flatMap(({ read, result }) => (result ? [{ read, result }] : []));
}

function asEvidence({ read: { name, sql, dialect, kind }, result }: Found): Evidence {
  return { name, result, sql, dialect, written: kind === "sql" ? "model" : "server" };
}

function circumstances({ command, fiscalYear }: AgentContext) {
  const today = DateTime.fromISO(command.now, { zone: command.timeZone, locale: "en-US" }).toFormat("yyyy-MM-dd");
  return { question: command.question, today, fiscalYear };
}
