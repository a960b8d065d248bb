import { z } from "zod";

export const SPEC_LIMITS = {
  characters: 30_000,
  /** Of `and` and `or` inside each other. */
  filterDepth: 5,
  /** In the whole spec, segments included. */
  conditions: 100,
  topN: 1_000,
} as const;

const FISCAL_UNITS = ["fiscal_quarter", "fiscal_year"] as const;

const name = z.string().min(1).max(200);
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const direction = z.enum(["asc", "desc"]);
const partition = z.array(name).max(12).describe("Projected dimensions to compute it within");

const decorator = z.discriminatedUnion(
  "type",
  [
    z.strictObject({
      type: z.literal("truncate"),
      grain: z.enum(["hour", "day", "week", "month", "quarter", "year", ...FISCAL_UNITS]),
    }),
    z.strictObject({
      type: z.literal("extract"),
      extract: z.enum(["hour", "day_of_week", "day_of_month", "month", "quarter", "year", ...FISCAL_UNITS]),
    }),
    z.strictObject({ type: z.literal("contribute"), partition_refs: partition.optional() }),
    z.strictObject({
      type: z.literal("window"),
      mode: z.enum(["running", "moving"]).optional(),
      function: z.enum(["sum", "avg", "min", "max", "rank"]),
      size: z.int().min(1).max(1_000).optional().describe("For moving: calendar periods, the current one included"),
      partition_refs: partition.optional(),
    }),
    z.strictObject({
      type: z.literal("temporalize"),
      transform: z.enum(["year_over_year", "quarter_over_quarter", "month_over_month", "week_over_week"]),
      percent_change: z.boolean().optional().describe("The change as a fraction, instead of the earlier value"),
    }),
  ],
  "must be truncate, extract, contribute, window or temporalize.",
);

const projection = z.strictObject({
  field: name,
  alias: name.optional(),
  order_by: direction.optional(),
  decorators: z.array(decorator).max(1, "holds one decorator. Project the field again for another.").optional(),
});

const calculation = z.strictObject({
  alias: name,
  sql: z.string().min(1).max(1_000).describe("Arithmetic over [Measure] with nullif, coalesce, round, abs. Not SQL"),
  order_by: direction.optional(),
  format: z.enum(["number", "currency", "percent", "duration"]).optional(),
});

export const conditionSchema = z.strictObject({
  field: name,
  predicate: z.enum([
    "equals",
    "does_not_equal",
    "is_null",
    "is_not_null",
    "between",
    "greater_than",
    "greater_than_or_equal_to",
    "less_than",
    "less_than_or_equal_to",
    "in_list",
    "exclude_list",
    "contains",
    "does_not_contain",
    "starts_with",
    "does_not_start_with",
    "ends_with",
    "does_not_end_with",
    "in_period",
    "top_n",
  ]),
  value: z
    .union(
      [...scalar.options, z.array(scalar).max(1_000)],
      "must be text, a number, true, false or a list of them. For no value, use is_null.",
    )
    .optional(),
  value_end: scalar.optional().describe("For between; both ends are included"),
  top_n_measure: name.optional(),
});

export type FilterCondition = z.output<typeof conditionSchema>;
export type Filter = FilterCondition | { and: Filter[] } | { or: Filter[] };

const filter: z.ZodType<Filter, Filter> = z
  .union([
    conditionSchema,
    z.strictObject({ and: z.array(z.lazy(() => filter)).min(1) }),
    z.strictObject({ or: z.array(z.lazy(() => filter)).min(1) }),
  ])
  .meta({ id: "filter" });

const filters = z.union([z.array(filter), filter]);

const segment = z.strictObject({
  keys: z.array(name).min(1).max(4),
  filters,
  mode: z.enum(["include", "exclude"]).optional(),
});

/** What a model or a person may ask for. It checks the shape; `planQuery` checks the meaning. */
export const querySpecSchema = z.strictObject({
  projections: z.array(projection).max(30).optional(),
  calculations: z.array(calculation).max(10).optional(),
  filters: filters.optional().describe("All must hold"),
  segments: z.array(segment).max(5).optional().describe("Populations to keep or leave out"),
  limit: z.int().min(1).max(100_000).optional(),
});

/** `fiscal_year` as `year`. Any other unit is itself. */
export function withoutFiscal<Unit extends string>(unit: Unit) {
  return unit.replace("fiscal_", "") as Unit extends `fiscal_${infer Plain}` ? Plain : Unit;
}

export type QuerySpec = z.output<typeof querySpecSchema>;
export type Projection = z.output<typeof projection>;
export type Calculation = z.output<typeof calculation>;
export type Decorator = z.output<typeof decorator>;
export type Segment = z.output<typeof segment>;
export type Predicate = FilterCondition["predicate"];
