import { z } from "zod";

export const MODEL_LIMITS = {
  tables: 500,
  fields: 5_000,
  joins: 2_000,
  policies: 200,
  tableNameBytes: 56,
  fieldNameLength: 100,
  /** Terms in a formula once the measures that it names are written out. */
  formulaTerms: 200,
  /** Join paths from one table to the tables that have a `where`. */
  filteredPaths: 50,
} as const;

/** A fault in a model file, at a path into its YAML. */
export interface Problem {
  readonly path: readonly (string | number)[];
  readonly message: string;
}

export type Report = (path: Problem["path"], message: string) => void;

const text = (most: number) => z.string().trim().min(1).max(most);

// YAML reads `sql: 1` and `where: true` as a number and a boolean.
const expression = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  text(4_000),
);

const oneOrMore = (item: z.ZodString, most: number) =>
  z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item).max(most));

const columns = oneOrMore(text(200), 16);
const type = z.enum(["string", "number", "boolean", "date", "timestamp"]);

const fieldName = text(MODEL_LIMITS.fieldNameLength);
const stretch = z.preprocess((value) => (typeof value === "number" ? String(value) : value), text(40));
const FRACTION = "must be a fraction from 0 to 1, such as 0.9 for the 90th.";

const caution = z
  .preprocess(
    (value) => [value].flat().map((each: unknown) => (typeof each === "string" ? { text: each } : each)),
    z.array(z.strictObject({ text: text(500), unless_with: oneOrMore(fieldName, 10).optional() })).max(10),
  )
  .optional();

const common = {
  caution,
  description: text(1_000).optional(),
  synonyms: oneOrMore(fieldName, 30).optional(),
  hidden: z.boolean().optional(),
  format: z.enum(["number", "currency", "percent", "duration", "label"]).optional(),
  currency: z
    .string()
    .regex(/^[A-Za-z]{3}$/, "must be a three-letter ISO 4217 code, such as EUR.")
    .optional(),
};

const dimension = z.strictObject({
  sql: expression,
  type: type.optional(),
  values: z.boolean().optional(),
  ...common,
});

const measure = z.strictObject({
  agg: z.enum(["count", "count_distinct", "sum", "avg", "min", "max", "median", "percentile"]).optional(),
  percentile: z.number().min(0, FRACTION).max(1, FRACTION).optional(),
  sql: expression.optional(),
  where: expression.optional(),
  where_label: text(200).optional(),
  balance: z.enum(["closing", "opening", "average"]).optional(),
  per: columns.optional(),
  accumulate: stretch.optional(),
  conversion: z.strictObject({ from: fieldName, to: fieldName, by: columns, within: stretch }).optional(),
  currency_column: expression.optional(),
  formula: text(1_000).optional(),
  scale: z.number().positive().optional(),
  type: type.optional(),
  draft: z.boolean().optional(),
  ...common,
});

const freshness = z.strictObject({
  column: expression,
  delay: stretch,
  type: z.enum(["date", "timestamp"]).optional(),
});

const table = z.strictObject({
  table: text(200).optional(),
  sql: text(20_000).optional(),
  caution,
  description: text(1_000).optional(),
  key: columns.optional(),
  unique: z.array(columns).max(16).optional(),
  time: fieldName.optional(),
  where: expression.optional(),
  where_label: text(200).optional(),
  span: z.strictObject({ from: expression, until: expression }).optional(),
  changes: z.strictObject({ per: columns }).optional(),
  freshness: freshness.optional(),
  dimensions: z.record(z.string(), dimension).nullish(),
  measures: z.record(z.string(), measure).nullish(),
});

const policy = z.strictObject({
  filter: fieldName.optional(),
  by: text(100).optional(),
  mask: fieldName.optional(),
  unless: oneOrMore(text(100), 100).optional(),
});

export const modelFileSchema = z.strictObject({
  tables: z.record(z.string(), table),
  joins: z
    .array(z.strictObject({ from: columns, to: columns, caution }))
    .max(MODEL_LIMITS.joins)
    .nullish(),
  policies: z.array(policy).max(MODEL_LIMITS.policies).nullish(),
});

export type ModelFile = z.output<typeof modelFileSchema>;
export type TableEntry = z.output<typeof table>;
export type DimensionEntry = z.output<typeof dimension>;
export type MeasureEntry = z.output<typeof measure>;
