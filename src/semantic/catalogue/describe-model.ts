import { groupBy } from "../../core/group-by.ts";
import { countOf, shorten } from "../../core/text.ts";
import { memoise } from "../../core/memoise.ts";
import { definitionOf } from "../model/definitions.ts";
import { currenciesOf, formulaOf, leavesOf, typeOf } from "../model/formula.ts";
import { METRIC_TIME } from "../model/metric-time.ts";
import type { Field, LeftOut, Measure, SemanticModel, Table } from "../model/model.ts";
import { stepsFrom, isOverSpans, timeOf } from "../model/routes.ts";

/** In characters. Together they bound the catalogue at about 10,000 tokens. */
const BUDGETS = { headings: 10_000, measures: 20_000, dimensions: 8_000, leftOut: 2_000 };

type Listing = ReadonlyMap<Table, readonly string[]>;

/** The catalogue for a prompt: the same bytes for the same model, in whatever order its file lists things. */
export const describeModel = memoise((model: SemanticModel): string => {
  const visible = [...model.fields.values()].filter(({ hidden }) => !hidden).sort(byName);
  const byConnections = [...new Set(visible.map(({ table }) => table))].sort(
    (a, b) => stepsFrom(model, b).length - stepsFrom(model, a).length || byName(a, b),
  );
  const headings = fit(byConnections, (table) => [heading(model, table)], BUDGETS.headings);
  const tables = [...headings.keys()];

  const byTable = groupBy(visible, ({ table }) => table);
  const fieldsOf = (table: Table, dimensions: boolean) =>
    (byTable.get(table) ?? []).filter((field) => (field.kind === "dimension") === dimensions);
  const inFull = (fields: readonly Field[]) => fields.map((field) => `  - ${fieldLine(field)}`);
  const inBrief = (fields: readonly Field[]) => fields.map(({ name }) => `  - ${name}`);
  const detailed = fit(tables, (table) => inFull(fieldsOf(table, false)), BUDGETS.measures);
  const measures =
    detailed.size === tables.length
      ? detailed
      : fit(tables, (table) => inBrief(fieldsOf(table, false)), BUDGETS.measures);
  const dimensions = fit(tables, (table) => inFull(fieldsOf(table, true)), BUDGETS.dimensions);

  const section = (table: Table, listing: Listing, noun: string): string[] => {
    const count = fieldsOf(table, noun === "dimension").length;
    const lines = listing.get(table);
    if (count === 0) return [];
    return lines ? [`  ${noun}s:`, ...lines] : [`  ${countOf(count, noun)}: use search_fields`];
  };
  const left = byConnections.length - tables.length;
  return [
    ...tables
      .toSorted(byName)
      .flatMap((table) => [
        heading(model, table),
        ...section(table, measures, "measure"),
        ...section(table, dimensions, "dimension"),
      ]),
    ...(left > 0 ? [`${countOf(left, "more table")}: use search_fields`] : []),
    ...guidance(model, visible),
    ...(model.dbt ? dbtGuidance(model.dbt.leftOut) : []),
  ].join("\n");
});

/** The lines of as many tables as the budget holds, earlier tables first. */
function fit(tables: readonly Table[], linesOf: (table: Table) => readonly string[], budget: number): Listing {
  const listing = new Map<Table, readonly string[]>();
  let left = budget;
  for (const table of tables) {
    const lines = linesOf(table);
    const size = lines.reduce((sum, line) => sum + line.length + 1, 0);
    if (size > left) continue;
    left -= size;
    listing.set(table, lines);
  }
  return listing;
}

function heading(model: SemanticModel, table: Table): string {
  const time = timeOf(model, table);
  const parents = new Set(stepsFrom(model, table).flatMap((step) => (step.toMany ? [] : step.table.name)));
  const facts = [
    time && !time.hidden && `time: ${time.name}`,
    parents.size > 0 && `each row has one ${[...parents].sort().join(", ")}`,
  ].filter(Boolean);
  const description = table.description ? `: ${oneLine(table.description)}` : "";
  return `${table.name}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}${description}`;
}

const MOST_DETAIL = 200;

/** Orders by code unit, so that the bytes do not depend on a locale. */
export function byName(a: { readonly name: string }, b: { readonly name: string }): number {
  return Number(a.name > b.name) - Number(a.name < b.name);
}

const oneLine = (text: string) => shorten(text.replace(/\s+/g, " "), MOST_DETAIL);

/** What a measure's description may leave unsaid. */
function timingTags(measure: Measure): string[] {
  const formula = formulaOf(measure);
  const leaves = leavesOf(formula);
  const kinds = leaves.flatMap(({ balance }) =>
    balance ? (balance.accumulation ? "accumulated" : `${balance.takes} balance`) : [],
  );
  const isOnCalendar =
    leaves.some(isOverSpans) ||
    new Set(leaves.flatMap(({ table }) => table.time ?? [])).size > 1 ||
    leaves.some(({ rules, table }) => rules && rules.time?.name !== table.time);
  return [
    ...(kinds.length === leaves.length ? new Set(kinds) : []),
    ...(isOnCalendar ? [`time: ${METRIC_TIME.name}`] : []),
    ...(currenciesOf(formula).length > 0 ? ["split by currency"] : []),
  ];
}

/** Said only of a model that needs it, so that other prompts stay as short as they can be. */
function guidance(model: SemanticModel, visible: readonly Field[]): string[] {
  const leaves = visible.flatMap((field) => (field.kind === "dimension" ? [] : leavesOf(formulaOf(field))));
  const dates = new Set(leaves.flatMap(({ table }) => timeOf(model, table) ?? []));
  const lines = [
    (dates.size > 1 || leaves.some(isOverSpans)) &&
      !model.fields.has(METRIC_TIME.name) &&
      `${METRIC_TIME.name} (date) is each measure's own time. Use it to put several tables on one calendar.`,
    leaves.some(({ balance }) => balance) &&
      "A balance or accumulated measure is taken at a date in each period, and with no period at the latest. Never add its periods.",
    leaves.some(({ currency }) => currency) &&
      "A measure split by currency gets a row for each currency, unless a filter names one. Never add or rank across them.",
  ];
  return lines.filter((line) => line !== false);
}

function dbtGuidance(leftOut: readonly LeftOut[]): string[] {
  const names = shorten(
    leftOut
      .map(({ name }) => name)
      .sort()
      .join(", "),
    BUDGETS.leftOut,
  );
  return [
    `These are dbt's metrics and dimensions. Group and filter periods by ${METRIC_TIME.name}, which is each metric's own time.`,
    ...(names
      ? [
          `Left out, as they cannot be computed as dbt means them: ${names}. Asked for one, get the reason from search_fields and decline. Never rebuild it.`,
        ]
      : []),
  ];
}

/** `Revenue (currency; also sales): Net of discounts.` */
export function fieldLine(field: Field): string {
  const usualType = field.kind === "dimension" ? "string" : "number";
  const synonyms = field.synonyms.filter((each) => !field.dbt || !field.name.endsWith(`__${each}`));
  const tags = [
    typeOf(field) !== usualType && typeOf(field),
    field.format?.style,
    ...(field.kind === "dimension" ? [] : timingTags(field)),
    field.kind !== "dimension" && field.draft && "draft",
    synonyms.length > 0 && oneLine(`also ${synonyms.join(", ")}`),
  ].filter(Boolean);
  const detail = field.description ?? (field.kind === "dimension" ? null : definitionOf(field));
  return `${field.name}${tags.length > 0 ? ` (${tags.join("; ")})` : ""}${detail ? `: ${oneLine(detail)}` : ""}`;
}

/** Teaches a language model the spec. Each example is one line of JSON, which a test plans. */
export const SPEC_GUIDE = `A query spec names fields from the catalogue; the server writes the SQL and the joins, so totals are never inflated.
Projecting a dimension groups by it. Measures are already aggregated. These field names are only examples.

Last year by month, in two countries:
{"projections":[{"field":"Order Date","alias":"Month","decorators":[{"type":"truncate","grain":"month"}]},{"field":"Revenue"}],"filters":[{"field":"Order Date","predicate":"in_period","value":"last_year"},{"field":"Country","predicate":"in_list","value":["Germany","France"]}]}

The top 5 countries, with their share of all revenue and a ratio:
{"projections":[{"field":"Country"},{"field":"Revenue","order_by":"desc"},{"field":"Revenue","alias":"Share","decorators":[{"type":"contribute"}]}],"calculations":[{"alias":"Per order","sql":"[Revenue] / [Orders]"}],"filters":[{"field":"Country","predicate":"top_n","value":5,"top_n_measure":"Revenue"}]}

Last month against the month before:
{"projections":[{"field":"Revenue"},{"field":"Revenue","alias":"Previous revenue","decorators":[{"type":"temporalize","transform":"month_over_month"}]}],"filters":[{"field":"Order Date","predicate":"in_period","value":"last_month"}]}

Customers who never bought tea:
{"projections":[{"field":"Customers"}],"segments":[{"keys":["Customer"],"mode":"exclude","filters":[{"field":"Category","predicate":"equals","value":"Tea"}]}]}

- To filter a period, use the "time" of the measure's table. in_period takes today, yesterday, this_ or last_ with week, month, quarter or year, month_to_date, year_to_date, last_28d or last_12m (whole periods before the current one), 2025, 2025-Q3 or 2025-03. Comparisons also take 28d, 3m or 1y for that long ago.
- A filter on a measure applies after grouping. Text ignores case.
- A projection takes one decorator; project a field again for another. temporalize without percent_change gives the earlier value. window needs a truncated date. day_of_week runs from 1, Monday, to 7.
- A sum over no rows is null, so write coalesce([Refunds], 0) before subtracting it.
- Use top_n for "top N". limit only cuts the result; for the bottom N, use order_by "asc" with limit.`;
