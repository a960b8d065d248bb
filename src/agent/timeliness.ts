import type { ResultSet } from "../core/result-set.ts";
import type { Shape } from "../facts/shape.ts";
import { statementShape } from "../facts/sql/statement-shape.ts";
import type { Dialect } from "../sources/source.ts";
import { ageSentence, type DataAge, shortOf, wallFrom } from "../semantic/freshness/data-age.ts";
import { type Extent, extentOfSql } from "../semantic/freshness/extent.ts";
import { cutByFilter, stretchNotes, unfinishedIn, unfinishedNotes } from "../semantic/freshness/unfinished.ts";
import { UNEVEN_PERIOD } from "../semantic/plan/notes.ts";
import { wallTimeOf } from "../semantic/spec/periods.ts";
import type { Read } from "./events.ts";
import { tablesRead } from "./tables-read.ts";
import type { AgentContext } from "./context.ts";

const notAFall = (sentence: string) => `${sentence} Later figures are missing or too low, which is not a fall.`;

/** What was known of the data's age just before a read. Found after it, a load in between would vouch for old rows. */
export interface Timeliness {
  readonly dialect: Dialect;
  readonly sql: string;
  readonly extent: Extent;
  readonly ages: readonly DataAge[];
  readonly now: Date;
  readonly timeZone: string;
}

interface Remarked {
  readonly result: ResultSet;
  readonly warnings?: readonly string[];
  readonly notes?: readonly string[];
  /** Of a spec. A statement's is read off its text. */
  readonly shape?: Shape;
}

/** Call it outside the read's turn at the source: each probe takes a turn of its own. */
export async function timelinessOf(
  run: AgentContext,
  { sql, expanded = sql, extent: planned }: Pick<Read, "sql" | "expanded"> & { readonly extent?: Extent },
): Promise<Timeliness> {
  const extent = planned ?? extentOfSql(run.semantics?.model, tablesRead(run.catalogue, expanded));
  return {
    dialect: run.catalogue.dialect,
    sql,
    extent,
    ages: await run.ages(extent.tables),
    now: new Date(run.command.now),
    timeZone: run.command.timeZone,
  };
}

/** Stale data is a warning where it may touch the figures, and a note where the dates asked for end before it does. */
export function ageRemarks({ extent, ages, timeZone }: Timeliness): { warnings: string[]; notes: string[] } {
  const [warnings, notes]: [string[], string[]] = [[], []];
  for (const age of ages) {
    const sentence = ageSentence(age, timeZone);
    if (!sentence) continue;
    if (age.status === "unknown" || !age.measured) warnings.push(sentence);
    else if (extent.to && !shortOf(wallFrom(extent.to), [age])) notes.push(sentence);
    else warnings.push(notAFall(sentence));
  }
  return { warnings, notes };
}

/** The same for figures that are not seen row by row: those of an explanation or a file. */
export function stretchRemarks(timeliness: Timeliness): { warnings: string[]; notes: string[] } {
  const { extent, ages, now, timeZone } = timeliness;
  const { warnings, notes } = ageRemarks(timeliness);
  return { warnings, notes: [...notes, ...stretchNotes(extent, wallTimeOf(now.getTime(), timeZone), ages)] };
}

/** Those of a read's warnings that are about the age of its data. */
export function ageWarningsOf({ freshness = [], warnings }: Read, timeZone: string): string[] {
  const sentences = freshness.flatMap((age) => ageSentence(age, timeZone) ?? []);
  return warnings.filter((warning) => sentences.some((sentence) => [sentence, notAFall(sentence)].includes(warning)));
}

/** Marks a result's unfinished periods, and adds what its reader must know of them and of the data's age. */
export function withTimeliness({ result, warnings = [], notes = [], shape }: Remarked, timeliness: Timeliness) {
  const { dialect, sql, extent, ages } = timeliness;
  const now = wallTimeOf(timeliness.now.getTime(), timeliness.timeZone);
  const unfinished = unfinishedIn(result, sql, now, ages);
  const aged = ageRemarks(timeliness);
  const isSaid = notes.includes(UNEVEN_PERIOD);
  const isTrend = result.formats?.some((format) => format?.style === "period");
  const periods =
    unfinished.length > 0 || isTrend || isSaid
      ? unfinishedNotes(unfinished, now, ages)
      : stretchNotes(extent, now, ages);
  const { period } = shape ?? statementShape({ dialect, sql, result, written: "model" }, now.toFormat("yyyy-MM-dd"));
  const cut = cutByFilter(result, sql, period).filter(({ cell }) => !unfinished.some((each) => each.cell === cell));
  const marked = [...cut, ...unfinished];
  return {
    result: marked.length > 0 ? { ...result, unfinished: marked } : result,
    warnings: [...aged.warnings, ...warnings],
    notes: [...aged.notes, ...periods, ...notes],
    facts: ages.length > 0 ? { freshness: ages } : {},
  };
}
