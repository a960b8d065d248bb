import { memoise } from "../../core/memoise.ts";
import { currenciesOf, formulaOf, leavesOf } from "../model/formula.ts";
import { fieldOf } from "../model/metric-time.ts";
import type { Dimension, SemanticModel } from "../model/model.ts";
import { parseFormula } from "../model/parse-formula.ts";
import { toOneRoutes } from "../model/routes.ts";
import type { QuerySpec } from "../spec/query-spec.ts";
import { conditionsOf, filterList } from "../spec/resolve-names.ts";
import { conjuncts } from "./conditions.ts";

/** How one query keeps currencies apart. */
export interface Currencies {
  /** Those of its measures. Each measure reads its own in place of the others, so they share one column. */
  readonly dimensions: readonly Dimension[];
  /** The one currency that a filter leaves, if it leaves one. */
  readonly only: string | null;
}

const currenciesIn = memoise((model: SemanticModel) => [
  ...new Set([...model.fields.values()].flatMap((field) => (field.kind === "aggregate" ? (field.currency ?? []) : []))),
]);

/** A spec whose names are resolved, with the currency projected wherever amounts in several could meet. */
export function splitByCurrency(model: SemanticModel, spec: QuerySpec): { spec: QuerySpec; currencies: Currencies } {
  const { projections = [], calculations = [] } = spec;
  const filters = filterList(spec.filters);
  const names = [
    ...projections.map(({ field }) => field),
    ...calculations.flatMap(({ sql }) => {
      const parsed = parseFormula(sql);
      return parsed.ok ? leavesOf(parsed.value).map(({ name }) => name) : [];
    }),
    ...filters.flatMap(conditionsOf).flatMap(({ field, top_n_measure: measure = field }) => measure),
  ];
  const fields = names.flatMap((name) => model.fields.get(name) ?? []);
  const own = fields.flatMap((field) => (field.kind === "dimension" ? [] : currenciesOf(formulaOf(field))));
  // Another table's currency, to which these rows do not join, can only mean their own.
  const others = currenciesIn(model).filter(
    (currency) =>
      own.length > 0 &&
      fields.includes(currency) &&
      own.every(({ table }) => toOneRoutes(model, table, currency.table).length === 0),
  );
  const dimensions = [...new Set([...own, ...others])];
  const isCurrency = ({ field }: { field: string }) => dimensions.some(({ name }) => name === field);
  const [only = null] = filters.flatMap(conjuncts).flatMap((filter) => {
    if (!("field" in filter) || !isCurrency(filter) || !/^(?:equals|in_list)$/.test(filter.predicate)) return [];
    const values = [filter.value].flat();
    return values.length === 1 ? String(values[0]) : [];
  });
  const currencies = { dimensions, only };
  const [first] = dimensions;
  if (!first || only !== null || projections.some(isCurrency)) return { spec, currencies };
  const place = projections.findLastIndex(({ field }) => fieldOf(model, field)?.kind === "dimension") + 1;
  return { spec: { ...spec, projections: projections.toSpliced(place, 0, { field: first.name }) }, currencies };
}
