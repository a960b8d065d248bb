import { formatCell } from "../../../core/format-value.ts";
import type { Filter } from "../../../facts/sql/filters.ts";
import { isCapitalised, type Term, termsOf } from "../text/terms.ts";
import { FUNCTION_WORDS, stem } from "../text/vocabulary.ts";
import type { Column } from "./columns.ts";

/** The rows that one spelling names in one column. */
export interface Label {
  /** Null for a value that the statement filters on, which describes every row. */
  readonly column: Column | null;
  readonly text: string;
  readonly rows: Set<number>;
}

export interface LabelIndex {
  /** By `keyOf`. */
  readonly whole: ReadonlyMap<string, readonly Label[]>;
  /** By a single word or the initials of a longer label, as a surname or "UK" names a row. */
  readonly partial: ReadonlyMap<string, readonly Label[]>;
}

export const MAX_LABEL_TERMS = 40;
const MAX_LABEL_LENGTH = 300;
const IGNORED_MARKS = "-—.'\"/";
const SAME_PLACE = [
  ["usa", "us", "u s", "u s a", "united state", "america", "american"],
  ["uk", "u k", "united kingdom", "britain", "great britain"],
  ["czech republic", "czechia"],
];

/** What a term adds to the key of a label. Spelling that writers vary freely adds nothing. */
export function keyPart(terms: readonly Term[], at: number): string {
  const { kind = "mark", text = "" } = terms[at] ?? {};
  const joinsRange = text === "to" && terms[at - 1]?.kind === "numeral" && terms[at + 1]?.kind === "numeral";
  if (joinsRange || (kind === "mark" && IGNORED_MARKS.includes(text))) return "";
  return text === "&" ? "and" : stem(text);
}

export function keyOf(terms: readonly Term[]): string {
  return terms
    .map((_, at) => keyPart(terms, at))
    .filter(Boolean)
    .join(" ");
}

export function indexLabels(columns: readonly Column[], filters: readonly Filter[], rowCount: number): LabelIndex {
  const [whole, partial] = [new Map<string, Label[]>(), new Map<string, Label[]>()];
  for (const column of columns.filter(({ type }) => type === "string")) {
    for (const [text, rows] of rowsByText(column)) {
      const terms = termsOf(text);
      if (!hasHonestDigits(terms, column, filters)) continue;
      const key = keyOf(terms);
      for (const spelling of SAME_PLACE.find((names) => names.includes(key)) ?? [key])
        add(whole, spelling, { column, text, rows });
      for (const part of partsOf(terms)) add(partial, part, { column, text, rows });
    }
  }
  const everyRow = new Set(Array.from({ length: rowCount }, (_, row) => row));
  const keyed = filters.map((filter) => ({ ...filter, key: keyOf(termsOf(filter.text.replaceAll("%", " "))) }));
  const shown = new Set(keyed.filter(({ key }) => whole.has(key)).map((filter) => filter.column));
  for (const { key, text, column } of keyed) {
    if (whole.has(key) || !/^\p{L}/u.test(key)) continue;
    const label = { column: null, text, rows: shown.has(column) && column !== "" ? new Set<number>() : everyRow };
    for (const spelling of SAME_PLACE.find((names) => names.includes(key)) ?? [key]) whole.set(spelling, [label]);
  }
  return { whole, partial };
}

function rowsByText({ cells, type, format, labels }: Column): Map<string, Set<number>> {
  const byText = new Map<string, Set<number>>();
  for (const [row, cell] of labels ? cells.entries() : []) {
    const text = cell === null ? "" : formatCell(cell, type, format);
    if (text !== "" && text.length <= MAX_LABEL_LENGTH)
      byText.set(text, (byText.get(text) ?? new Set<number>()).add(row));
  }
  return byText;
}

function add(index: Map<string, Label[]>, key: string, label: Label): void {
  const labels = index.get(key) ?? [];
  const same = labels.find(({ column }) => column === label.column);
  if (same) for (const row of label.rows) same.rows.add(row);
  else if (key !== "") index.set(key, [...labels, { ...label, rows: new Set(label.rows) }]);
}

function partsOf(terms: readonly Term[]): string[] {
  if (terms.length < 2) return [];
  const words = terms.filter(({ kind, text }) => kind !== "mark" && !FUNCTION_WORDS.has(text));
  const initials = words.length > 1 && words.every(isCapitalised) ? words.map(({ raw }) => raw[0]).join("") : "";
  return [
    ...words.filter(({ kind, text }) => kind === "numeral" || text.length > 2).map(({ text }) => stem(text)),
    initials,
  ];
}

/**
 * Digits that the statement itself put into a label must be the bounds of its conditions, as in a bucket `10-19`.
 * Any others are a figure in disguise.
 */
export function hasHonestDigits(terms: readonly Term[], { origin }: Column, filters: readonly Filter[]): boolean {
  if (origin.texts.length + origin.literals.length === 0) return true;
  const numbersIn = (text: string) =>
    (text.match(/\d+(?:,\d{3})*(?:\.\d+)?/g) ?? []).map((digits) => Number(digits.replaceAll(",", "")));
  const typed = [...origin.texts.flatMap(numbersIn), ...origin.literals.map(({ value }) => value.abs().toNumber())];
  return terms.every((term, at) => {
    const [value = Number.NaN] = term.kind === "numeral" ? numbersIn(term.text) : [];
    const isIndex =
      value < 10 && Number.isInteger(value) && (term.glued || at > 0 || /^[-.:)]$/.test(terms[1]?.text ?? ""));
    if (!typed.includes(value) || value <= 1 || isIndex) return true;
    const bounds = filters.flatMap(({ text }) => numbersIn(text));
    return bounds.some((bound) =>
      [1, 100, 0.01, 1e3, 1e6, 60, 6e4].some((unit) => Math.abs(bound / unit - value) <= 1),
    );
  });
}
