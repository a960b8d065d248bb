import type { ResultSet, ValueFormat } from "../../core/result-set.ts";
import { oneLine } from "../../../charts/labels.ts";
import type { ColumnLabels } from "../../facts/column-labels.ts";
import { visible } from "../../facts/numerals.ts";
import type { AgentContext } from "../context.ts";
import { labelFault } from "./model-text.ts";
import { nameKey } from "../../facts/names.ts";
import { currencyAmong } from "../../facts/sql/column-shape.ts";
import { originsOf } from "../../facts/sql/origins.ts";
import { statementShape } from "../../facts/sql/statement-shape.ts";
import type { Statement } from "../../facts/sql/statement.ts";

/** Without those that hold a figure, which the model is told of. */
export function soundLabels(given: ColumnLabels = [], statement: Statement, run: AgentContext) {
  const dropped: string[] = [];
  const labelled = given.map(({ label, ...rest }) => {
    const fault = label !== undefined && labelFault(label, statement, run);
    if (fault) dropped.push(`The label ${JSON.stringify(label)} was dropped. ${fault.message}`);
    return fault || label === undefined ? rest : { ...rest, label: oneLine(visible(label)) };
  });
  return { labelled, dropped };
}

/**
 * The result with the labels and formats that its author gave, and for its other columns those that facts would use.
 * One for no column, or a format for no number, is ignored.
 */
export function withLabels(statement: Statement, today: string, given: ColumnLabels = []): ResultSet {
  const { result } = statement;
  const entries = result.columns.map((name) => given.find((each) => nameKey(each.name) === nameKey(name)));
  if (!entries.some(Boolean)) return result;
  const origins = originsOf(statement);
  const formats = entries.map((entry, at): ValueFormat | null => {
    const style = entry?.format ?? (entry?.currency ? "currency" : null);
    if (!style || result.types[at] !== "number") return result.formats?.[at] ?? null;
    if (style === "percent") return origins[at]?.traits.includes("hundredfold") ? { style, of: 100 } : { style };
    return style === "currency" && entry?.currency ? { style, currency: entry.currency.toUpperCase() } : { style };
  });
  // Amounts beside a column of currencies are in those, unless their author names one.
  const currency = currencyAmong(result.columns);
  const traits = formats.map(
    (format, at) =>
      result.traits?.[at] ?? (format?.style === "currency" && !format.currency && currency >= 0 ? { currency } : null),
  );
  const { columns } = statementShape({ ...statement, result: { ...result, formats } }, today);
  return {
    ...result,
    formats: formats.map((format, at) => format ?? columns[at]?.format ?? null),
    labels: entries.map((entry, at) => entry?.label ?? columns[at]?.label ?? null),
    ...(traits.some(Boolean) && { traits }),
  };
}

/** The same labels and formats, as they are given to a later read of the statement. */
export function labelsOf({
  columns,
  labels,
  formats,
}: Pick<ResultSet, "columns" | "labels" | "formats">): ColumnLabels {
  return columns.flatMap((name, at) => {
    const [label, format] = [labels?.[at], formats?.[at]];
    const style = format?.style === "label" || format?.style === "period" ? undefined : format?.style;
    const currency = format?.style === "currency" ? format.currency : undefined;
    return label || style
      ? [{ name, ...(label && { label }), ...(style && { format: style }), ...(currency && { currency }) }]
      : [];
  });
}
