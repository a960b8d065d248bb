import { distinctBy } from "../core/group-by.ts";
import { shorten } from "../core/text.ts";
import { ENGINES } from "../engines/engines.ts";
import { foldCase } from "../engines/token.ts";
import type { Finding, Member } from "./fan-out/analysis.ts";
import type { Catalogue } from "./source.ts";
import { memoise } from "../core/memoise.ts";
import { tokenize } from "./tokenize.ts";

export interface FanOut {
  /** One plain sentence for a reader. It holds names from the database, which are untrusted. */
  readonly warning: string;
  /** How the model can mend the statement. */
  readonly advice: string;
}

const MOST_WARNINGS = 3;
const LONGEST_NAME = 63;

/**
 * The sums, averages and counts that take in a row several times, because of a join that the catalogue's keys allow to
 * be one to many. It reads no data, and says nothing about a statement that it cannot follow.
 */
export async function fanOutsIn(catalogue: Catalogue, sql: string): Promise<FanOut[]> {
  const { findFanOuts } = await import("./fan-out/index.ts");
  const { sql: writer, lacks, name: engine } = ENGINES[catalogue.dialect];
  // The parser lowers bare names. Unless the engine does too, case has to be ignored.
  const fold = writer.fold("A") === "a" ? (name: string) => name : foldCase;
  const findIn = (keyed: Catalogue) => findFanOuts(keyed, tokenize(catalogue.dialect, sql), fold);
  const found = await findIn(catalogue);
  const doubted =
    found.length === 0 && lacks?.includes("enforced keys") ? await findIn(withKeysInDoubt(catalogue)) : [];
  const fanOuts = [...found.map(describe), ...doubted.map((finding) => describeDoubt(finding, engine))];
  return distinctBy(fanOuts, ({ warning }) => warning).slice(0, MOST_WARNINGS);
}

/** Each key gains a column that no statement can name, so that its own columns may repeat. */
const withKeysInDoubt = memoise((catalogue: Catalogue): Catalogue => {
  const widened = (key: readonly string[]) => (key.length > 0 ? [...key, "\0"] : key);
  const tables = catalogue.tables.map((table) => ({
    ...table,
    primaryKey: widened(table.primaryKey),
    uniqueKeys: table.uniqueKeys.map(widened),
  }));
  return { ...catalogue, tables };
});

function describeDoubt({ many }: Finding, engine: string): FanOut {
  const table = shorten(many.table, LONGEST_NAME);
  return {
    warning: `The figures are right only if no key of ${table} repeats, which ${engine} does not enforce.`,
    advice:
      `A repeated key in ${inStatement(many)} would repeat the rows joined to it; the data was not checked. ` +
      "Join a subquery that is grouped by that key, or use EXISTS if the table only filters. That is right either way.",
  };
}

function describe(finding: Finding): FanOut {
  const [one, many] = [inStatement(finding.one), inStatement(finding.many)];
  const repeats = `each ${rowOf(finding.one)} is counted once for every matching ${rowOf(finding.many)}`;
  if (finding.kind === "pairs") {
    return {
      warning: `A count may be too high, because ${repeats}.`,
      advice:
        `The keys let the join pair several rows of ${one} with several of ${many}; the data was not checked. ` +
        "Count each side in a subquery of its own, or use count(DISTINCT key), and present that result instead.",
    };
  }
  const of = finding.column === undefined ? "" : ` of ${shorten(finding.column, LONGEST_NAME)}`;
  const reshape = `aggregate ${many} to one row for each join key before joining, or use EXISTS if it only filters`;
  if (finding.isDistinct) {
    const [figure, table] = [finding.kind === "avg" ? "average" : "sum", shorten(finding.one.table, LONGEST_NAME)];
    return {
      warning: `The ${figure}${of} may be wrong, because rows of ${table} that have the same value count as one.`,
      advice: `DISTINCT drops equal values, and not only the rows of ${one} that the join repeats. Leave it out, and ${reshape}.`,
    };
  }
  const [doubt, remedy] = {
    sum: [`The sum${of} may be overstated`, `Sum it without that join, ${reshape}. sum(DISTINCT) is no cure`],
    avg: [`The average${of} may be skewed`, `Average before the join, ${reshape}`],
    count: [
      `The count of ${shorten(finding.one.table, LONGEST_NAME)} may be too high`,
      `Use count(DISTINCT key), or count(*) if you mean rows of ${many}`,
    ],
  }[finding.kind];
  return {
    warning: `${doubt}, because ${repeats}.`,
    advice:
      `The keys allow several rows of ${many} for one of ${one}, which the join would repeat; the data was not checked. ` +
      `${remedy}. That is right either way, so it needs no query to look for repeats. ` +
      "A reader sees this warning with any claim that cites this result, even if nothing repeats, so mend the statement unless you mean the repeats.",
  };
}

function rowOf({ table, isSummary }: Member): string {
  return `${isSummary ? "summary row" : "row"} of ${shorten(table, LONGEST_NAME)}`;
}

function inStatement({ table, alias, isSummary }: Member): string {
  const isPlain = isSummary || foldCase(alias) === foldCase(table);
  return isPlain ? alias : `${shorten(table, LONGEST_NAME)} (${alias})`;
}
