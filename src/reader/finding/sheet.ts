import type { Evidence } from "../../facts/shape.ts";
import type { Column, Table } from "../../facts/table.ts";
import type { Writer } from "../../facts/writer.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { Reading } from "../reading.ts";

export interface FindingContext {
  readonly model: SemanticModel;
  /** The question in the asker's own words. */
  readonly asked: string;
  readonly w: Writer;
}

/** A result, with the question that it answers. */
export interface Sheet extends FindingContext {
  readonly reading: Reading;
  readonly evidence: Evidence;
  readonly table: Table;
}

export function columnOf({ table }: Sheet, name: string | null | undefined): Column | undefined {
  return table.columns.find((column) => column.name === name);
}

/** The different cells of a column. */
export function cellsOf(sheet: Sheet, name: string | null | undefined) {
  const column = columnOf(sheet, name);
  return column ? [...new Set(sheet.table.rows.map(({ cells }) => cells[column.index] ?? null))] : [];
}

/** Whether the period has not ended, so that its figures will still grow. */
export function isRunning({ table: { shape, today } }: Sheet): boolean {
  const { from, to } = shape.period ?? {};
  const now = `${today}T00:00:00`;
  return Boolean(to && to > now && (from ?? now) <= now);
}
