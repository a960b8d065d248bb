import { exactOf } from "../../src/core/format-value.ts";
import type { Cell } from "../../src/core/result-set.ts";
import { labelOf, numberText, timeLabel } from "../labels.ts";
import type { Column } from "./find-columns.ts";
import { readTimes } from "./read-times.ts";

export interface Categories {
  /** In order of first appearance. */
  readonly labels: readonly string[];
  /** For each row, an index into `labels`. */
  readonly places: readonly number[];
}

export function categoriesOf(column: Column): Categories {
  const keys = column.cells.map((cell) => (column.type === "number" ? (exactOf(cell)?.toString() ?? cell) : cell));
  const distinct = [...new Set(keys)];
  const placeOf = new Map(distinct.map((key, place) => [key, place]));
  const pretty = prettyLabels({ ...column, cells: distinct });
  return {
    labels: new Set(pretty).size === distinct.length ? pretty : distinct.map(labelOf),
    places: keys.map((key) => placeOf.get(key) ?? 0),
  };
}

function prettyLabels(column: Column): string[] {
  const times = readTimes(column);
  if (times) return times.positions.map((time) => (time === null ? labelOf(null) : timeLabel(time, times)));
  return column.cells.map((cell) => labelOf(column.type === "number" ? numberLabel(cell, column) : cell));
}

function numberLabel(cell: Cell, column: Column): Cell {
  const exact = exactOf(cell);
  if (!exact) return cell;
  // A whole number that names a bar is more often a code than an amount.
  const isPlain = (column.format?.style ?? "number") === "number";
  return numberText(exact, isPlain && exact.isInteger() ? { style: "label" } : column.format);
}
