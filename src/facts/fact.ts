import { z } from "zod";
import { type Reject, rejections } from "../core/refusal.ts";

const FACT_KINDS = [
  "value",
  "list",
  "rank",
  "total",
  "average",
  "share",
  "change",
  "compare",
  "count",
  "series",
  "record",
  "none",
  "definition",
  "explanation",
  "forecast",
] as const;

const name = z.string().max(200);
const cell = z.union([z.string().max(500), z.number(), z.boolean(), z.null()]);
const selector = z.record(name, z.union([...cell.options, z.array(cell).min(1).max(50)]));

/** One object for all kinds, since not every provider takes a union. No field can hold a result of the computation. */
export const factSchema = z.strictObject({
  kind: z.enum(FACT_KINDS),
  result: z.string().max(40).optional(),
  column: name.optional(),
  where: selector.optional(),
  by: name.optional(),
  row: selector.optional(),
  from: selector.optional(),
  to: selector.optional(),
  against: z
    .strictObject({ result: z.string().max(40).optional(), column: name.optional(), where: selector.optional() })
    .optional(),
  end: z.enum(["highest", "lowest"]).optional(),
  top: z.int().min(1).max(10).optional(),
  as: z.enum(["difference", "multiple", "percent", "range", "streak"]).optional(),
  test: z.enum([">", ">=", "<", "<=", "="]).optional(),
  than: z.number().optional(),
  columns: z.array(name).max(12).optional(),
  name: name.optional(),
});

const anyCells = z.record(z.string(), z.unknown()).optional();

/** As a model is shown it. Spelled out five times, a selector would be most of the schema. */
export const offeredFactSchema = factSchema.extend({
  where: anyCells,
  row: anyCells,
  from: anyCells,
  to: anyCells,
  against: factSchema.shape.against.unwrap().extend({ where: anyCells }).optional(),
});

export type Fact = z.output<typeof factSchema>;
export type FactKind = Fact["kind"];
/** Picks rows by their cells. Every column must match, and a list matches any of its values. */
export type Selector = z.output<typeof selector>;
export type End = NonNullable<Fact["end"]>;
export type Test = NonNullable<Fact["test"]>;

export type FactCode =
  /** It names no such column or row, or lacks what its kind needs. */
  | "FACT_INVALID"
  /** Its arithmetic would mean nothing. */
  | "FACT_MEANINGLESS"
  | "FIGURE_NOT_IN_EVIDENCE";

const facts = rejections<FactCode>();

/** Ends the computation of a fact. The message quotes cells, so it is as untrusted as they are. */
export const reject: Reject<FactCode> = facts.reject;
export const { orRefusal } = facts;
