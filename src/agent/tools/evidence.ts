import { DateTime } from "luxon";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { listOf, shorten } from "../../core/text.ts";
import { checkItems } from "../deep/items.ts";
import type { Read } from "../events.ts";
import { checkClaim, checkProse, type Evidence } from "../figures/check-claim.ts";
import { catalogueAsResult, checkNames, SCHEMA, tablesNamedIn, withNamesHidden } from "../schema-evidence.ts";
import { hasPolicies, type Workbench } from "../context.ts";
import { WORKFLOWS } from "../workflows.ts";

export interface Found {
  readonly read: Read;
  readonly result: ResultSet;
}

/** A result of this run, or one of the thread's earlier runs, which is then copied onto this run's record. */
export async function findResult(name: string, bench: Workbench): Promise<Outcome<Found, "RESULT_UNKNOWN">> {
  const state = bench.journal.state();
  const own = state.results.get(name);
  if (own?.result) return accept({ read: own.read, result: own.result });

  const earlier = Object.keys(state.briefing?.earlier ?? {});
  const recalled = earlier.includes(name) ? await bench.recall(name) : null;
  if (recalled) {
    await bench.journal.record({ type: "recalled", read: recalled.read, content: { result: recalled.result } });
    return accept(recalled);
  }
  const known = [...new Set([...earlier, ...state.results.keys(), ...(citesSchema(bench) ? [SCHEMA] : [])])].filter(
    (other) => other !== name,
  );
  const remedy = known.length > 0 ? `Use ${listOf(known, "or")}.` : "Read the data first.";
  return refuse("RESULT_UNKNOWN", `There is no result ${JSON.stringify(shorten(name, 40))}. ${remedy}`);
}

/** The claim as the reader will see it, if its citations exist and its figures agree with them. */
export async function checkCited(text: string, names: readonly string[], bench: Workbench): Promise<Outcome<string>> {
  const sources: Found[] = [];
  for (const name of names) {
    const found =
      name === SCHEMA && citesSchema(bench) ? accept(await consult(text, bench)) : await findResult(name, bench);
    if (!found.ok) return found;
    sources.push(found.value);
  }
  const cited = sources.map(asEvidence);
  const checked = figuresOf(text, cited, bench, (shown) => checkClaim(shown, { cited, ...circumstances(bench) }));
  if (!checked.ok) return checked;
  return names.includes(SCHEMA)
    ? namesOf(checked.value, cited, bench)
    : checkItems(checked.value, sources, bench.task.items ?? []);
}

/** Uncited text whose names are checked too, in a workflow that cites the schema. It may repeat `allowed` ones. */
export function checkRemark(text: string, bench: Workbench, allowed: readonly string[] = []): Outcome<string> {
  const checked = checkUncited(text, bench);
  if (!checked.ok || !citesSchema(bench)) return checked;
  return namesOf(checked.value, allRead(bench).map(asEvidence), bench, allowed);
}

function namesOf(
  text: string,
  cited: readonly Evidence[],
  { task, subject, journal }: Workbench,
  allowed: readonly string[] = [],
): Outcome<string> {
  const { draft, recommendations } = journal.state();
  const statements = [draft?.sql, ...recommendations.map(({ statement }) => statement)];
  const read = cited.flatMap(({ name, result }) => (name === SCHEMA ? [] : [result.columns, ...result.rows]));
  const known = [task.question, subject.note, ...statements, ...read, ...allowed];
  return checkNames(text, subject.catalogue, known.join(" "));
}

/** The catalogue as evidence. Only the tables that the claims name go on the record, for its footnote. */
async function consult(text: string, bench: Workbench): Promise<Found> {
  const { subject, journal } = bench;
  const { catalogue } = subject;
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
    at: new Date(bench.now()).toISOString(),
    covered: hasPolicies(subject),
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
  bench: Workbench,
  check: (text: string) => Outcome<string>,
): Outcome<string> {
  if (!citesSchema(bench)) return check(text);
  const labels = new Set(cited.flatMap(({ result }) => [...result.columns, ...result.rows.flat()]));
  return withNamesHidden(text, { catalogue: bench.subject.catalogue, labels }, check);
}

function citesSchema({ task }: Workbench): boolean {
  return WORKFLOWS[task.workflow].citesSchema;
}

/** The same for text that cites nothing: by default, it is checked against all that the run has read. */
export function checkUncited(
  text: string,
  bench: Workbench,
  against: readonly Found[] = allRead(bench),
): Outcome<string> {
  const note = bench.subject.note ?? undefined;
  const cited = against.map(asEvidence);
  return figuresOf(text, cited, bench, (shown) => checkProse(shown, { cited, note, ...circumstances(bench) }));
}

function allRead({ journal }: Workbench): Found[] {
  return [...journal.state().results.values()].flatMap(({ read, result }) => (result ? [{ read, result }] : []));
}

function asEvidence({ read: { name, sql, dialect, kind }, result }: Found): Evidence {
  return { name, result, sql, dialect, written: kind === "sql" ? "model" : "server" };
}

function circumstances({ task, subject }: Workbench) {
  const today = DateTime.fromISO(task.now, { zone: task.timeZone, locale: "en-US" }).toFormat("yyyy-MM-dd");
  return { question: task.question, today, fiscalYear: subject.fiscalYear };
}
