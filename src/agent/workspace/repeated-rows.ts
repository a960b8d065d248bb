import type { Outcome } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { ENGINES } from "../../engines/engines.ts";
import { WORKSPACE_DIALECT as dialect } from "../../engines/workspace.ts";
import { type FanOut, fanOutsIn } from "../../sources/fan-out.ts";
import type { CatalogueTable } from "../../sources/source.ts";
import { tokenize } from "../../sources/tokenize.ts";
import type { Input } from "./find-inputs.ts";
import { withoutResultNames } from "./inherit.ts";

const MOST_KEY_COLUMNS = 5;
const ADVICE = "Those rows do repeat in the data. Group that side to one row for each join key before you join.";

/**
 * The sums, averages and counts that take in a row several times because of a join. Results and files declare no keys,
 * so where one would matter, `read` is used to find which of the columns in question hold no value twice.
 */
export async function repeatedRows(
  sql: string,
  inputs: readonly Input[],
  read: (sql: string) => Promise<Outcome<ResultSet>>,
): Promise<FanOut[]> {
  const findWith = (keys: readonly Key[]) =>
    fanOutsIn({ dialect, tables: inputs.flatMap((input) => asTables(input, keys)) }, sql);
  if ((await findWith([])).length === 0) return [];

  const named = new Set(tokenize(dialect, sql).map(({ value }) => value.toLowerCase()));
  const candidates = inputs.flatMap((input) => candidateKeys(input, named));
  const { quoteName } = ENGINES[dialect].sql;
  const tests = candidates.map(
    ({ input, columns }) =>
      `(SELECT count(*) = count(DISTINCT row(${columns.map(quoteName).join(", ")})) FROM ${quoteName(input.written)})`,
  );
  const tested = await read(`SELECT ${[...tests, "true"].join(", ")}`);
  const found = await findWith(candidates.filter((_, at) => tested.ok && tested.value.rows[0]?.[at] === true));
  return found.map(({ warning, advice }) => ({
    warning: withoutResultNames(warning, inputs),
    advice: tested.ok ? ADVICE : advice,
  }));
}

interface Key {
  readonly input: Input;
  readonly columns: readonly string[];
}

/** Each column that the statement names, each pair of them, and all together. Amounts come last, being seldom joined on. */
function candidateKeys(input: Input, named: ReadonlySet<string>): Key[] {
  const { columns, types } = input.read;
  const isAmount = (name: string) => Number(types[columns.indexOf(name)] === "number");
  const mentioned = columns
    .filter((name) => named.has(name.toLowerCase()) || named.has("natural"))
    .toSorted((a, b) => isAmount(a) - isAmount(b))
    .slice(0, MOST_KEY_COLUMNS);
  const pairs = mentioned.flatMap((first, at) => mentioned.slice(at + 1).map((second) => [first, second]));
  const labels = mentioned.filter((name) => !isAmount(name));
  const sets = [...mentioned.map((name) => [name]), ...pairs, ...(labels.length > 2 ? [labels] : [])];
  return sets.map((each) => ({ input, columns: each }));
}

/** A step's result is also a table in a schema that is named after the step. */
function asTables(input: Input, keys: readonly Key[]): CatalogueTable[] {
  const { written, read } = input;
  const table: CatalogueTable = {
    schema: null,
    name: written,
    reference: written,
    kind: "table",
    comment: null,
    rowEstimate: read.rowCount,
    columns: read.columns.map((name) => ({ name, type: "", nullable: true, comment: null })),
    // With a column that no statement can name, this says only that any of the others may repeat.
    primaryKey: [...read.columns, "\0"],
    uniqueKeys: keys.flatMap((key) => (key.input === input ? [key.columns] : [])),
    foreignKeys: [],
  };
  const [schema = "", name] = written.split(".");
  return name ? [table, { ...table, schema, name }] : [table];
}
