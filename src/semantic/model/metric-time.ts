import type { Dimension, Expression, Field, SemanticModel, Table, TimeType } from "./model.ts";

export const isTime = (type: string | null | undefined): type is TimeType => type === "date" || type === "timestamp";

/** A dimension that Footnote supplies, where the file names only a column or nothing at all. */
export function impliedDimension(
  name: string,
  table: Table,
  sql: Expression,
  type: Dimension["type"],
  description: string | null = null,
): Dimension {
  return {
    kind: "dimension",
    name,
    table,
    sql,
    type,
    description,
    synonyms: [],
    hidden: false,
    format: null,
    values: false,
  };
}

const CALENDAR: Table = {
  name: "calendar",
  description: null,
  source: { kind: "sql", sql: "", reads: [] },
  key: [],
  unique: [],
  time: null,
  where: null,
  whereLabel: null,
  span: null,
  changes: null,
  freshness: null,
};

/** Means each measure's own date. It is in no model's `fields`, and the planner never reads its table or its `sql`. */
export const METRIC_TIME = impliedDimension(
  "Metric Time",
  CALENDAR,
  { text: "NULL", pieces: ["NULL"] },
  "date",
  "Each measure's own date.",
);

/** The field behind a name that is spelled exactly. */
export function fieldOf({ fields }: SemanticModel, name: string): Field | undefined {
  return fields.get(name) ?? (name === METRIC_TIME.name ? METRIC_TIME : undefined);
}
