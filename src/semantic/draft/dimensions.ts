import { listOf } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { DimensionEntry } from "../model/file-schema.ts";
import { doubtsOnEnds, ownDateOf } from "./balances.ts";
import type { Column, Doubt, DraftField, Entry, Layout, Subject } from "./draft.ts";
import { countrySpellings } from "./known-values.ts";
import { type Label, labelOf, LEAST_REPEATS } from "./label.ts";
import { describedBy, FEW_VALUES, headerOf, isBridge, isDate, MOST_VALUES } from "./read-subjects.ts";
import { CATEGORIES, FREE_TEXT, HAPPENINGS, ORDINAL, PLACES, SALES, SENSITIVE, TENANTS } from "./vocabulary.ts";
import { phraseOf, qualify, type Words } from "./words.ts";

const MOST_RESPELLINGS = 60;

export function draftDimensions(entry: Entry, layout: Layout): DraftField[] {
  const { subject, standing } = entry;
  if (standing === "replaced") return [];
  const label = labelOf(subject);
  const leading = namingFields(entry, label, layout);
  if (standing === "role" && subject.holdsPeople) return leading;

  const ownDate = ownDateOf(subject);
  const joined = layout.joins.flatMap(({ link }) => (link.from === subject ? link.fromColumns : []));
  const columns = subject.columns.filter(
    (column) =>
      !column.omission && !label?.columns.includes(column) && (!joined.includes(column) || column === ownDate),
  );
  // The district of a customer's address is the customer's district.
  const owner = standing === "role" && entry.words.at(-1) === "address" ? entry.words.slice(0, -1) : entry.words;
  const others = columns
    .filter((column) => isWorthGrouping(column, subject) && !(standing === "role" && isDate(column)))
    .map((column): DraftField => {
      const body = bodyOf(column, subject);
      const short = isDate(column) ? dateWords(column.words) : column.words;
      const { doubts = [], body: spelled = body } = spelledOnce(column, subject, body);
      const named = { words: qualify(owner, short), short };
      return {
        section: "dimensions",
        entry,
        column,
        ...named,
        body: spelled,
        doubts: [...doubts, ...doubtsOnEnds(entry, column)],
      };
    });
  return [...leading, ...others];
}

/** Two spellings of one value would be two groups, and a filter would find only one. */
function spelledOnce(
  column: Column,
  subject: Subject,
  body: DimensionEntry,
): Partial<Pick<DraftField, "doubts"> & { body: DimensionEntry }> {
  const { quoteText } = ENGINES[subject.dialect].sql;
  const countries = countrySpellings(subject, column);
  const whens = countries.flatMap(([usual = "", ...others]) =>
    others.map((other) => `WHEN ${quoteText(other)} THEN ${quoteText(usual)}`),
  );
  if (whens.length > 0 && whens.length <= MOST_RESPELLINGS) {
    const sql = `CASE ${column.sql} ${whens.join(" ")} ELSE ${column.sql} END`;
    const merged = countries.map(([usual, ...others]) => `${usual} includes ${listOf(others)}.`);
    return { body: { ...body, sql, ...describedBy([body.description, ...merged].join(" ")) } };
  }
  const { distinct = 0, distinctFolded = distinct } = column.counts ?? {};
  const doubt: Doubt = {
    caution: `Some values of ${phraseOf(column.words)} are spelled in several ways, and each spelling is counted apart.`,
    remedy: "give each value one spelling in `sql`",
  };
  return whens.length > 0 || (body.values && distinctFolded < distinct) ? { doubts: [doubt] } : {};
}

/** `created_at` reads better as Created Date. */
function dateWords(words: Words): Words {
  return words.length > 1 && /^(?:at|on|ts)$/.test(words.at(-1) ?? "") ? [...words.slice(0, -1), "date"] : words;
}

function isWorthGrouping(column: Column, { key }: Subject): boolean {
  const { type, words, identifies, counts } = column;
  if (isDate(column) || type === "boolean") return true;
  if (column.isNested && (counts?.distinct ?? 0) > MOST_VALUES) return false;
  if (key.length === 1 && key[0] === column) return false;
  if (type === "string") return !/^(?:id|uuid|guid)$/.test(words.at(-1) ?? "");
  const isFew = (counts?.distinct ?? Infinity) <= FEW_VALUES;
  return isOrdinal(words) || (isFew && (identifies || CATEGORIES.ends(words)));
}

/** `release_year` names a year, while `delivery_days` is an amount. */
export const isOrdinal = (words: Words) => ORDINAL.isAllOf(words.slice(-1)) && !words.includes("per");

function bodyOf(column: Column, subject: Subject): DimensionEntry {
  const { sql, type, comment } = column;
  return {
    sql,
    ...(type !== "string" && { type }),
    ...(type === "number" && { format: "label" }),
    ...(isCategory(column, subject) && { values: true }),
    ...describedBy(comment),
  };
}

function isCategory({ type, words, labels, counts }: Column, { holdsPeople, table }: Subject): boolean {
  const kind = words.at(-1) === "name" ? words.slice(0, -1) : words;
  const isKnown =
    CATEGORIES.ends(kind) && !SENSITIVE.isIn(kind.filter((word) => !/^(?:customer|user|client)$/.test(word)));
  if (type !== "string" || (!isKnown && (SENSITIVE.isIn(words) || FREE_TEXT.isIn(words)))) return false;
  if (labels) return labels.length <= MOST_VALUES;
  if (!counts?.distinct || counts.unlikeCategories !== 0) return false;
  if (isKnown) return counts.distinct <= (PLACES.ends(kind) || kind !== words ? MOST_VALUES : FEW_VALUES);
  // A short file repeats little, and its labels are what people ask about.
  if (table.isFile && !holdsPeople && !words.includes("name")) return counts.distinct <= MOST_VALUES;
  // Of an unknown column, only single words that keep recurring are taken for categories. Two could be a person.
  const recurs = counts.distinct <= FEW_VALUES && counts.filled >= LEAST_REPEATS * counts.distinct;
  return recurs && counts.spaced === 0 && !holdsPeople && !words.join("").endsWith("name");
}

/** The dimensions that say which row is meant: its name, and its key where it has no name or shares one. */
function namingFields(entry: Entry, label: Label | null, layout: Layout): DraftField[] {
  const { subject, words, standing } = entry;
  const { counts, columns } = subject;
  const leading = (name: Words, body: DimensionEntry): DraftField => ({
    section: "dimensions",
    entry,
    words: name,
    leads: true,
    body,
    ...(name === words && {
      synonyms: [...roleNames(entry, layout), ...(isCustomer(entry, layout) ? [["customer"]] : [])],
      short: standing === "role" ? subject.words : undefined,
    }),
  });
  const id = idOf(entry, label);

  if (label?.isKind) {
    const { distinct = Infinity, unlikeCategories } = label.columns[0]?.counts ?? {};
    const isListed =
      (HAPPENINGS.ends(subject.words) || CATEGORIES.ends(subject.words)) &&
      distinct <= MOST_VALUES &&
      unlikeCategories === 0;
    // Without its key as a dimension, the reader cannot take it for the name of one row and split it by that.
    return [leading(words, { sql: label.sql, ...(isListed && { values: true }) })];
  }
  if (label) {
    const values = isSampled(entry, label) ? { values: true } : {};
    if (!id || !label.repeats || PLACES.ends(subject.words)) return [leading(words, { sql: label.sql, ...values })];
    const description = "Two can have one name. Group by the key too, to keep them apart.";
    return [leading(words, { sql: label.sql, description }), leading(id.words, id.body)];
  }
  if (!id || headerOf(subject, layout) || isBridge(subject, layout)) return [];
  // People speak of "store 2", but not of "order 2".
  const isFew = counts?.complete && counts.rows <= FEW_VALUES && !columns.some(isDate);
  if (isFew) return [leading(words, id.body)];
  return standing === "role" ? [] : [leading(id.words, id.body)];
}

function idOf({ subject, words }: Entry, label: Label | null): { words: Words; body: DimensionEntry } | null {
  const [column, more] = subject.key;
  if (!column || more || column.omission || isDate(column) || label?.columns.includes(column)) return null;
  return {
    words: qualify(words, phraseOf(column.words).endsWith("id") ? ["id"] : column.words.slice(-1)),
    body: { sql: column.sql, ...(column.type === "number" && { type: "number", format: "label" }) },
  };
}

function isSampled({ subject: { counts, holdsPeople, words } }: Entry, { columns: [column] }: Label): boolean {
  const isSmall = counts !== null && counts.complete && counts.rows > 0 && counts.rows <= MOST_VALUES;
  return isSmall && !holdsPeople && CATEGORIES.ends(words) && column?.counts?.unlikeCategories === 0;
}

/** An account or an organisation that is billed is what people call a customer. */
function isCustomer(entry: Entry, { joins }: Layout): boolean {
  const isBill = ({ words }: Subject) => SALES.ends(words) || words.at(-1) === "subscription";
  return TENANTS.ends(entry.words) && joins.some(({ to, link }) => to === entry && !link.role && isBill(link.from));
}

/** Where the only key to employees is `support_rep_id`, an employee is also a support rep. */
function roleNames(entry: Entry, { joins }: Layout): Words[] {
  const [only, other] = joins.filter(({ to }) => to === entry);
  const role = entry.standing === "own" && !other ? only?.link.role : null;
  return role && !/ (?:via|by|to|for|of|from)$/.test(phraseOf(role)) ? [role] : [];
}
