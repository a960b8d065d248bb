// What a combined result takes on from its inputs. Its own statement says nothing of how they were read.
import { type Account, accountOf, inGist } from "../../core/account.ts";
import { distinctBy } from "../../core/group-by.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { listOf } from "../../core/text.ts";
import { nameKey } from "../../facts/names.ts";
import type { Filter, Shape } from "../../facts/shape.ts";
import { plainName } from "../../facts/sql/words.ts";
import type { Read } from "../events.ts";
import { labelsOf } from "../tools/column-labels.ts";
import type { Input } from "./find-inputs.ts";

/** An input that is a result. */
export interface Used {
  readonly read: Read;
  readonly result: ResultSet;
  readonly shape: Shape;
}

const distinct = <Value>(values: readonly Value[]) => distinctBy(values, (each) => JSON.stringify(each));

/** Every read and file behind these, each once and after its own inputs. */
export function lineageOf(inputs: readonly Input[]): Read[] {
  const all = inputs.flatMap(({ read: { inputs: earlier = [], ...read }, rows }) => {
    const labels = read.kind === "sql" && "columns" in rows ? labelsOf(rows) : [];
    return [...earlier, { ...read, ...(labels?.length && { labels }) }];
  });
  return distinctBy(all, ({ name }) => name);
}

export function remarksOf(inputs: readonly Input[]) {
  const reads = inputs.map(({ read }) => read);
  const freshness = distinct(reads.flatMap((read) => read.freshness ?? []));
  return {
    warnings: distinct(reads.flatMap(({ warnings }) => warnings)),
    notes: distinct(reads.flatMap(({ notes }) => notes)),
    freshness: freshness.length > 0 ? freshness : undefined,
  };
}

/** The tables and files that it comes from in the end, as a footnote names them. */
export function tablesBehind(inputs: readonly Input[]): string[] {
  return distinct(
    inputs.flatMap(({ read: { tables, source } }) => tables.map((table) => (source ? `${table} in ${source}` : table))),
  );
}

/** A reader does not know what `r1` is. */
export function withoutResultNames(text: string, inputs: readonly Input[]): string {
  return text.replace(/\br\d+\b/gi, (name) => {
    const tables = inputs.find(({ written }) => written.split(".").at(-1) === name.toLowerCase())?.read.tables ?? [];
    return tables.length > 0 ? `the result from ${listOf(tables.map(plainName))}` : name;
  });
}

/** How its own statement reads, in words that need no result's name, and which rows its inputs kept. */
export function withInheritedAccount(own: Account, inputs: readonly Input[]): Account {
  const lines = own.reading.map((text) => own.gist.find((line) => line.text === text) ?? text);
  const inherited = inputs.flatMap(({ read: { gist = [], tables, uses } }) => {
    const lead =
      inputs.length > 1 && !uses && tables.length > 0 ? `From ${listOf(tables.map(plainName))}, only ` : "Only ";
    return gist.flatMap(({ text, column }) => (column === undefined ? inGist(text.replace(/^Only /, () => lead)) : []));
  });
  return accountOf([...lines, ...inherited], (text) => withoutResultNames(text, inputs));
}

/** A column that is passed on as it was keeps its format, and what limits its arithmetic. */
export function withInherited(result: ResultSet, used: readonly Used[]): ResultSet {
  const origins = result.columns.map((_, at) => sourceColumn(result, at, used));
  const formats = origins.map((from, at) => {
    const format = from && (from.result.formats?.[from.at] ?? from.shape.columns[from.at]?.format);
    return result.formats?.[at] ?? format ?? null;
  });
  const traits = origins.map((from, at) => {
    const { currency, percentile, balance } = from?.result.traits?.[from.at] ?? {};
    const here = (column: number) =>
      origins.findIndex((other) => other?.result === from?.result && other?.at === column);
    const by = balance?.by.map(here);
    const kept = {
      ...(percentile && { percentile }),
      ...(currency !== undefined && here(currency) >= 0 && { currency: here(currency) }),
      ...(balance && by?.every((column) => column >= 0) && { balance: { ...balance, by } }),
    };
    return result.traits?.[at] ?? (Object.keys(kept).length > 0 ? kept : null);
  });
  return {
    ...result,
    ...(formats.some(Boolean) && { formats }),
    ...(traits.some(Boolean) && { traits }),
  };
}

/** The input's column that has the same name, and all of this one's values. */
function sourceColumn({ columns, types, rows }: ResultSet, column: number, used: readonly Used[]) {
  const key = (cell: unknown) => (types[column] === "number" ? Number(cell) : cell);
  for (const input of used) {
    const at = input.result.columns.findIndex((name) => nameKey(name) === nameKey(columns[column] ?? ""));
    if (at < 0) continue;
    const values = new Set([key(null), null, ...input.result.rows.map((row) => key(row[at]))]);
    if (rows.every((row) => values.has(key(row[column])))) return { ...input, at };
  }
  return null;
}

/** Facts name the scope that all inputs share, and call the rest "filtered". An input that was cut leaves it cut. */
export function withInheritedScope(own: Shape, used: readonly Used[], hasFiles: boolean): Shape {
  const scopes = used.map(({ shape: { filters, period } }) => ({
    filters,
    period: period && { ...period, column: undefined },
  }));
  const isShared = (has: (scope: (typeof scopes)[number]) => boolean) => !hasFiles && scopes.every(has);
  const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
  const filters = scopes
    .flatMap((scope) => scope.filters)
    .map((filter): Filter =>
      isShared((scope) => scope.filters.some((each) => same(each, filter))) ? filter : { test: "other" },
    );
  const [period = null] = scopes.flatMap((scope) => scope.period ?? []);
  const isOnePeriod = !own.period && isShared((scope) => same(scope.period, period));
  // Rows that are periods say for themselves when they are.
  const isDated = own.columns.some(({ format }) => format?.style === "period");
  const hidden: Filter[] = period && !isOnePeriod && !isDated ? [{ test: "other" }] : [];
  return {
    ...own,
    filters: distinct([...own.filters, ...filters, ...hidden]),
    period: isOnePeriod ? period : own.period,
    cut: used.some(({ shape }) => shape.cut) ? { kept: null } : own.cut,
  };
}
