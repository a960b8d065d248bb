import { labelFor } from "../../charts/labels.ts";
import { LIMITS } from "../../charts/limits.ts";
import type { ChartSpec } from "../../charts/spec.ts";
import type { Cell, ResultSet } from "../core/result-set.ts";
import type { TablePart } from "./message.ts";
import { tableOf } from "./result-parts.ts";

/** Of all pairs, the least share that must have a row. A cohort's triangle has over half. */
const LEAST_FILLED = 0.4;

/**
 * A result of two dimensions and then one amount, with one dimension across: `across`, or else the one with fewer
 * members. Null for any other result, and for a list whose pairs would leave most of the table empty.
 */
export function pivotOf(result: ResultSet, language: string, across?: string): TablePart | null {
  const { columns, types, rows, formats, labels, traits } = result;
  if (columns.length !== 3 || types[2] !== "number" || formats?.[2]?.style === "label") return null;
  const [first, second] = [sideOf(result, 0, language), sideOf(result, 1, language)];
  const isFirstAcross = columns.slice(0, 2).includes(across ?? "")
    ? columns[0] === across
    : first.members.length < second.members.length;
  const [down, over] = isFirstAcross ? [second, first] : [first, second];
  const keyOf = (row: Cell | undefined, column: Cell | undefined) => JSON.stringify([row, column]);
  const amounts = new Map(rows.map((row) => [keyOf(row[down.index], row[over.index]), row[2] ?? null]));
  const isGrid =
    rows.length > 0 &&
    amounts.size === rows.length &&
    rows.length >= Math.max(down.members.length, over.members.length) * 1.5 &&
    rows.length >= down.members.length * over.members.length * LEAST_FILLED;
  if (!isGrid || over.members.length > LIMITS.cells || traits?.[2]?.currency !== undefined) return null;

  const name = (index: number) => labels?.[index] ?? labelFor(columns[index] ?? "");
  const forEach = <Value>(value: Value) => over.members.map(() => value);
  const wide = {
    columns: [columns[down.index] ?? "", ...over.texts],
    labels: [`${name(2)}: ${name(down.index)} ↓ ${name(over.index)} →`, ...over.texts],
    types: [types[down.index] ?? "string", ...forEach("number" as const)],
    formats: [formats?.[down.index] ?? null, ...forEach(formats?.[2] ?? null)],
    rows: down.members.map((member) => [
      member,
      ...over.members.map((other) => amounts.get(keyOf(member, other)) ?? null),
    ]),
  };
  return tableOf(wide, language);
}

/** The cells of a heatmap, whatever other columns its result has. */
export function heatmapTable(result: ResultSet, { x, y: [y], series }: ChartSpec, language: string): TablePart | null {
  const names = result.columns.map((name) => name.toLowerCase());
  const indexes = [series, x, y].map((name) => names.indexOf(name?.toLowerCase() ?? ""));
  const pick = <Item>(all: readonly Item[] | undefined, absent: Item) => indexes.map((index) => all?.[index] ?? absent);
  const drawn = {
    columns: pick(result.columns, ""),
    types: pick(result.types, "string"),
    formats: pick(result.formats, null),
    labels: pick(result.labels, null),
    traits: pick(result.traits, null),
    rows: result.rows.map((row) => pick(row, null)),
  };
  return pivotOf(drawn, language, drawn.columns[1]);
}

/** The members of one dimension. Times and numbers ascend, and names keep the order of the rows. */
function sideOf({ columns, types, formats, rows }: ResultSet, index: number, language: string) {
  const type = types[index] ?? "string";
  const members = [...new Set(rows.map((row) => row[index] ?? null))];
  if (type === "number") members.sort((a, b) => Number(a) - Number(b));
  else if (type === "date" || type === "timestamp") members.sort((a, b) => String(a).localeCompare(String(b)));
  const alone = { columns: [columns[index] ?? ""], types: [type], formats: [formats?.[index] ?? null] };
  const texts = tableOf({ ...alone, rows: members.map((member) => [member]) }, language).rows.flat();
  return { index, members, texts };
}
