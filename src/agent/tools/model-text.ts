import type { Decimal } from "decimal.js";
import { accept, type Outcome, type Refusal, refuse } from "../../core/refusal.ts";
import { listOf } from "../../core/text.ts";
import type { AllowedNumerals } from "../../facts/claims/expand-claim.ts";
import { numeralsIn, repeats, valuesIn, visible } from "../../facts/numerals.ts";
import { dateSpellings, spellingsOf } from "../../facts/spellings.ts";
import { selectionOf } from "../../facts/sql/filters.ts";
import { wallClock } from "../../facts/time-columns.ts";
import { withoutComments } from "./sql-input.ts";
import { asEvidence, dayOf, type Found } from "../as-evidence.ts";
import type { AgentContext } from "../context.ts";
import type { Read } from "../events.ts";
import { catalogueSpellings, checkNames, SCHEMA } from "../schema-evidence.ts";
import { WORKFLOWS } from "../workflows.ts";

/**
 * What a model may write in its own words, by how freely it may use numerals. Each may name a label or a period.
 *
 * - A `comment` has no other numeral.
 * - A `caption`, or a column's label, may repeat one from the question, or from a statement's filters and limit.
 * - A `remark`, which is an assumption or a decline, may repeat any from the question, the note or a statement.
 */
export type Liberty = "comment" | "caption" | "remark";

const REMEDIES: Record<Liberty, string> = {
  comment: "A comment holds no numeral but in a label or a period. Ask for a fact, or say it without.",
  caption: "Only a numeral of the question or of the query's filters and limit may be repeated here.",
  remark: "Only a numeral of the question, the note or the query may be repeated here. Figures belong in facts.",
};

export function allRead({ journal }: AgentContext): Found[] {
  return [...journal.state().results.values()].flatMap(({ read, result }) => (result ? [{ read, result }] : []));
}

export function citesSchema({ command }: AgentContext): boolean {
  return WORKFLOWS[command.workflow].citesSchema;
}

type Query = Pick<Read, "dialect" | "sql" | "spec"> & Pick<Found, "result">;

/** The numbers by which a read chose its rows, and the fractions of its percentiles. */
function boundsOf({ dialect, sql, spec, result }: Query): Decimal[] {
  if (spec !== undefined)
    return valuesIn(JSON.stringify(spec, (key, value: unknown) => (key === "alias" ? undefined : value)));
  const fractions = valuesIn(
    ...[...sql.matchAll(/(?:percentile|quantile)\w*\s*\([^()]*?(0?\.\d+)/gi)].map(([, each]) => `0${each}`),
  );
  return [
    ...valuesIn(...selectionOf({ dialect, sql, result }).filters.map(({ text }) => text)),
    ...fractions.map((each) => each.times(100)),
  ];
}

/** The labels, periods and filters of these results. */
export function numeralsAllowed(
  text: string,
  about: readonly Found[],
  run: AgentContext,
  language = run.language,
): AllowedNumerals {
  if (!/\p{N}/u.test(text)) return { names: [], values: [] };
  const fields = [...(run.semantics?.model.fields.keys() ?? [])];
  const names = about.flatMap((found) => spellingsOf(asEvidence(found.read, found.result, run.command), language));
  const told = about.flatMap(({ read }) => (read.kind === "spec" ? read.reading : []));
  const years = [run.command.question, ...told].join(" ").match(/\b(?:\d\d? [A-Z][a-z]{2}|Q\d|(?:19|20)\d\d)\b/g) ?? [];
  return {
    names: [...names, ...years, ...fields, ...catalogueSpellings(text, run.catalogue)],
    values: about.flatMap(({ read, result }) => boundsOf({ ...read, result })),
  };
}

function valuesFor(
  liberty: Liberty,
  bounds: readonly Decimal[],
  about: readonly Found[],
  run: AgentContext,
): Decimal[] {
  if (liberty === "comment") return [];
  const asked = [...bounds, ...valuesIn(run.command.question)];
  if (liberty === "caption") return asked;
  const { draft, recommendations } = run.journal.state();
  const statements = about.flatMap(({ read }) => [
    read.kind === "spec" ? "" : withoutComments(read.dialect, read.sql),
    ...read.reading,
  ]);
  return [
    ...asked,
    ...valuesIn(run.note, draft?.sql, ...recommendations.map(({ statement }) => statement), ...statements),
  ];
}

export interface TextContext {
  /** By default, all that the run has read. */
  readonly about?: readonly Found[];
  readonly language?: string;
  /** Names that it may use though the catalogue lacks them. Without this list, no name is checked. */
  readonly otherNames?: readonly string[];
}

/** The text as a reader may see it. None of the rules needs grammar, so they hold in any language. */
export function checkText(
  liberty: Liberty,
  text: string,
  run: AgentContext,
  context: TextContext = {},
): Outcome<string> {
  const { about = allRead(run), language = run.language, otherNames } = context;
  const { names, values: bounds } = numeralsAllowed(text, about, run, language);
  const today =
    liberty === "remark" && /\p{N}/u.test(text)
      ? dateSpellings(wallClock(dayOf(run.command.now, run.command.timeZone)), language)
      : [];
  const numerals = numeralsIn(text, [...names, ...today]);
  const values = numerals.length > 0 ? valuesFor(liberty, bounds, about, run) : [];
  const strays = [...new Set(numerals.filter((numeral) => !repeats(numeral, values)).map((numeral) => numeral.text))];
  if (strays.length > 0)
    return refuse("FIGURE_NOT_IN_EVIDENCE", `It holds ${listOf(strays.slice(0, 12))}. ${REMEDIES[liberty]}`);
  return otherNames ? namesChecked(visible(text), about, run, otherNames) : accept(visible(text));
}

/** Where the subject is the database itself, each table and column that a text names must exist. */
export function namesChecked(
  text: string,
  about: readonly Found[],
  run: AgentContext,
  otherNames: readonly string[] = [],
): Outcome<string> {
  if (!citesSchema(run)) return accept(text);
  const { draft, recommendations } = run.journal.state();
  const statements = [draft?.sql, ...recommendations.map(({ statement }) => statement)];
  const read = about.flatMap(({ read: { name }, result }) => (name === SCHEMA ? [] : [result.columns, ...result.rows]));
  return checkNames(
    text,
    run.catalogue,
    [run.command.question, run.note, ...statements, ...read, ...otherNames].join(" "),
  );
}

/** A table and a fact print the names and labels that the model typed into its query, so those must not pass for a finding. */
export function typedTextFault(found: Found, run: AgentContext): Refusal | null {
  const { read, result } = found;
  const { shape } = asEvidence(found.read, found.result, run.command);
  const own =
    read.kind === "sql" ? read.sql : (JSON.stringify(read.spec ?? "").match(/"alias":"(?:[^"\\]|\\.)*"/g) ?? []).join();
  const cells = new Set<unknown>();
  for (const [at, { typed = [] }] of shape.columns.entries())
    if (result.types[at] !== "number") for (const row of typed) cells.add(result.rows[row]?.[at]);
  // A name such as revenue_2024 or p95 says nothing; only a phrase can carry a finding.
  const phrases = [...new Set([...result.columns, ...cells])].filter(
    (text): text is string =>
      typeof text === "string" &&
      /\p{N}/u.test(text) &&
      /\p{L}\s|\s\p{L}/u.test(text) &&
      (own.includes(text) || cells.has(text)),
  );
  for (const text of phrases) {
    const fault = labelFault(text, { ...read, result }, run);
    if (fault)
      return refuse(fault.code, `In the name or text ${JSON.stringify(text)}: ${fault.message} Read again without it.`);
  }
  return null;
}

/** A label may name a year or a quarter. The bounds of a bucket are one off its conditions, and its place is a small number. */
export function labelFault(text: string, query: Query, run: AgentContext): Refusal | null {
  const bounds = boundsOf(query);
  const near = bounds.flatMap((bound) =>
    [1, 60, 100, 3_600, 86_400, 6e4].flatMap((unit) => [-1, 0, 1].map((step) => bound.div(unit).plus(step))),
  );
  const values = [...near, ...valuesIn(run.command.question)];
  const periods = text.match(/\b(?:(?:19|20)\d\d|[QHT][1-4])\b/g) ?? [];
  const strays = numeralsIn(text.replace(/^\d\W/, ""), [...periods, ...numeralsAllowed(text, [], run).names]).filter(
    (numeral) => numeral.text !== "0" && !repeats(numeral, values),
  );
  if (strays.length === 0) return null;
  return refuse(
    "FIGURE_NOT_IN_EVIDENCE",
    `It holds ${listOf(strays.map((numeral) => numeral.text))}. ${REMEDIES.caption}`,
  );
}
