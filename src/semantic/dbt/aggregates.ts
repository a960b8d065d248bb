import { checkAgainst } from "../../config/schema-problems.ts";
import { listOf } from "../../core/text.ts";
import type { Shift } from "../../engines/sql-writer.ts";
import { AGGREGATES, percentileInWords } from "../model/definitions.ts";
import { isSameSql, soleColumn } from "../model/expression.ts";
import { parseShift } from "../model/lengths.ts";
import type { Aggregate, AggregateFunction, Balance, DateGrain, Dimension, Expression, Table } from "../model/model.ts";
import { nameKey } from "../model/sql-name.ts";
import { type MeasureEntry, measureSchema, type Window } from "./semantic-manifest.ts";
import { dateGrainOf, type DbtTable, expressionOf, resultsOf, typeOfSql } from "./semantic-models.ts";
import { unsupported } from "./unsupported.ts";

/** One aggregation of one semantic model, before any metric filters or moves it. */
export interface Measured {
  readonly owner: DbtTable;
  readonly time: Dimension;
  readonly aggregate: Pick<Aggregate, "agg" | "fraction" | "sql" | "type" | "balance">;
  /** Set where it counts: what it counts, or null for rows. MetricFlow writes that as a sum. */
  readonly counts?: Expression | null;
  readonly isDiscrete: boolean;
  readonly isInteger: boolean;
  readonly words: string;
}

const FUNCTIONS: Readonly<Record<string, AggregateFunction>> = {
  sum: "sum",
  sum_boolean: "sum",
  count: "sum",
  count_distinct: "count_distinct",
  average: "avg",
  min: "min",
  max: "max",
  median: "percentile",
  percentile: "percentile",
};

export function grainOf(name: string, use: string): DateGrain {
  return (
    dateGrainOf(name) ??
    unsupported(`It ${use} by the ${name}, and only days, weeks, months, quarters and years are supported.`)
  );
}

export function lengthOf({ count, granularity }: Window, use: string): Shift {
  const grain = grainOf(granularity.replace(/s$/, ""), use);
  return (
    parseShift(`${count} ${grain}`) ?? unsupported(`It ${use} by ${count} ${grain}s, and the limits are 1 and 1,000.`)
  );
}

export function parsedMeasure(entry: unknown): MeasureEntry {
  const checked = checkAgainst(measureSchema, entry);
  return checked.ok
    ? checked.value
    : unsupported(`Its measure has something that is not known: ${checked.problems[0]?.message}`);
}

export function measured(
  entry: MeasureEntry,
  owner: DbtTable,
  dimensions: ReadonlyMap<Table, ReadonlyMap<string, Dimension>>,
): Measured {
  const { agg: kind, agg_params: params } = entry;
  const agg =
    (Object.hasOwn(FUNCTIONS, kind) && FUNCTIONS[kind]) || unsupported(`Its aggregation, ${kind}, is not known.`);
  if (params?.use_approximate_percentile)
    unsupported("It is an approximate percentile, whose value depends on the warehouse. Define an exact one.");
  const fraction = kind === "percentile" ? (params?.percentile ?? unsupported("It names no percentile.")) : 0.5;
  const dateNamed = (name: string | null | undefined) => {
    const found = dimensions.get(owner.table)?.get(name ?? "");
    const isDate = found?.type === "date" || found?.type === "timestamp";
    return isDate
      ? found
      : unsupported(`${owner.table.name} has no time dimension${name ? ` ${name}` : ""} that can be used.`);
  };
  const time = dateNamed(entry.agg_time_dimension ?? owner.entry.defaults?.agg_time_dimension);

  const written = (entry.expr ?? entry.name).trim();
  const isOfRows = /^(?:sum|count)$/.test(kind) && /^[1*]$/.test(written);
  const input = expressionOf(isOfRows ? "1" : written);
  // A line break ends any comment.
  const operand = soleColumn(input) ? `${written}\n` : `(${written}\n)`;
  const test = { sum_boolean: `${written}\n`, count: `${operand}IS NOT NULL` }[kind];
  const sql = test && !isOfRows ? expressionOf(`CASE WHEN ${test} THEN 1 ELSE 0 END`) : input;
  const picksOne = agg === "min" || agg === "max";
  const isKnown = picksOne && owner.relation?.columns.get(nameKey(soleColumn(sql) ?? { text: "", exact: false }))?.type;
  const type = isKnown ? typeOfSql(owner.relation, sql) : "number";
  if (type === "boolean") unsupported(`It is the ${kind} of a boolean.`);
  const balance = entry.non_additive_dimension ? balanceOf(entry.non_additive_dimension, owner, time, dateNamed) : null;

  const how = agg === "percentile" ? percentileInWords(fraction) : AGGREGATES[kind === "count" ? kind : agg];
  const what = isOfRows
    ? "count of rows"
    : kind === "sum_boolean"
      ? `count of rows with ${written}`
      : `${how} of ${written}`;
  const each = balance?.per.length ? ` for each ${listOf(entry.non_additive_dimension?.window_groupings ?? [])}` : "";
  const when = balance ? `, at the ${balance.takes === "closing" ? "last" : "first"} date${each}` : "";
  return {
    owner,
    time,
    aggregate: { agg, fraction: agg === "percentile" ? fraction : null, sql, type, balance },
    ...((isOfRows || kind === "count") && { counts: isOfRows ? null : input }),
    isDiscrete: agg === "percentile" && Boolean(params?.use_discrete_percentile),
    isInteger: agg === "count_distinct" || ((agg === "sum" || picksOne) && holdsIntegers(owner, sql, picksOne)),
    words: `${what} in ${owner.table.name}${when}`,
  };
}

function balanceOf(
  { name, window_choice: choice, window_groupings: groupings }: NonNullable<MeasureEntry["non_additive_dimension"]>,
  { entities }: DbtTable,
  time: Dimension,
  dateNamed: (name: string) => Dimension,
): Balance {
  const date = dateNamed(name);
  if (!isSameSql(date.sql, time.sql) || date.grain !== time.grain || date.type !== time.type)
    unsupported(`It is non-additive over ${name}, which is not the time that it is aggregated by.`);
  if (date.type !== "date") unsupported(`It is non-additive over ${name}, which is finer than a day.`);
  const per = groupings.map((each) => entities.get(each)?.column ?? unsupported(`Its model has no entity ${each}.`));
  return { takes: choice === "max" ? "closing" : "opening", per, accumulation: null };
}

/** Only where that is sure. PostgreSQL sums a bigint as a numeric. */
function holdsIntegers({ relation }: DbtTable, sql: Expression, keepsType: boolean): boolean {
  return resultsOf(sql).every((piece) => {
    if (typeof piece === "string") return /^(?:\d+|[-+*/(),]|null|coalesce|nullif|abs)$/i.test(piece);
    const type = relation?.columns.get(nameKey(piece))?.type ?? "";
    return /^(?:smallint|integer|int[24]?)$/i.test(type) || (keepsType && /^(?:bigint|int8)$/i.test(type));
  });
}
