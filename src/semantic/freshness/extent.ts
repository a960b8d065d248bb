import type { SemanticModel } from "../model/model.ts";
import { dateOfRows, timeOf } from "../model/routes.ts";
import { spanOf } from "../plan/conditions.ts";
import { tablesIn } from "../plan/contents.ts";
import type { Plan } from "../plan/plan.ts";
import { conditionsFor } from "../plan/timing.ts";
import { wallText } from "./data-age.ts";

/** What a statement's figures rest on. Plain JSON data. */
export interface Extent {
  /** The model's tables, by name. `measured` is as in `DataAge`. */
  readonly tables: readonly { readonly name: string; readonly measured: boolean }[];
  /** Half-open wall times that bound the measures' own dates. Null where an end is open or unknown. */
  readonly from: string | null;
  readonly to: string | null;
}

export function extentOfPlan(model: SemanticModel, plan: Plan): Extent {
  const { scans, filter } = plan.aggregation;
  const times = scans.map(({ root }) => dateOfRows(model, root.table));
  // Lines arrive with their orders, so they are as late as those even where the two are not joined.
  const measured = [
    ...scans.flatMap(({ root, conversion, dbt }) =>
      [root.table, conversion?.converted.table ?? dbt?.conversion?.to.table ?? []].flat(),
    ),
    ...times.flatMap((time) => time?.table ?? []),
  ];
  const spans = scans.map((scan) => {
    const unmoved = { ...scan, earlier: [] };
    return scan.time ? spanOf(conditionsFor(unmoved, filter.conditions, false), scan.time) : null;
  });
  const span = new Set(spans.map((each) => JSON.stringify(each))).size === 1 ? spans[0] : null;
  return {
    tables: [...new Set([...measured, ...tablesIn(plan)])].map((table) => ({
      name: table.name,
      measured: measured.includes(table),
    })),
    from: span?.from ? wallText(span.from) : null,
    to: span?.to ? wallText(span.to) : null,
  };
}

/** Of a statement that is known only by the database's names for the tables that it reads. */
export function extentOfSql(model: SemanticModel | undefined, names: readonly string[]): Extent {
  const read = new Set(names.map((name) => name.toLowerCase()));
  const tables = [...(model?.tables.values() ?? [])]
    .filter(({ source }) =>
      (source.kind === "sql" ? source.reads : [source.name.text.toLowerCase()]).some((name) => read.has(name)),
    )
    .map((table) => ({
      name: table.name,
      measured: read.size === 1 || (model !== undefined && timeOf(model, table) !== null),
    }));
  return { tables, from: null, to: null };
}
