import { extremeRows } from "../placeholders/cells.ts";
import { after, before, phrases, textOf } from "../sentences/item.ts";
import { namingOf, unitOf } from "../sentences/named-columns.ts";
import { namedRows } from "../sentences/named-rows.ts";
import type { Column } from "../tables/columns.ts";
import { inTimeOrder, type Table } from "../tables/table.ts";
import {
  either,
  FUNCTION_WORDS,
  HIGHEST,
  isMeasureWord,
  isPlural,
  LOWEST,
  senseOf,
  TIME_UNITS,
  wordSet,
} from "../text/vocabulary.ts";
import { rowsWithin, signsOf } from "./bounds.ts";
import { type Matched, rowsShown } from "./compared.ts";
import { type Figure, isStep } from "./match-figure.ts";

type Rows = readonly number[];
type Counter = (rows: Rows) => number;

const ROW_NOUNS = wordSet("row result record entry line match group");
const UNITS = wordSet(TIME_UNITS);
const STANDS_ALONE = phrases(
  "all|the|these|those|there (?:are|were|is)|other|remaining|next|(?<!(?:total|revenue|average|sum|value|amount|sales) )of",
  "end",
);
const OWNS_UP_TO_CUT = phrases(
  `${either(HIGHEST)}|${either(LOWEST)}|these|those|shown|shows?|listed|lists?|returned|here|first|the <n>|all <n>`,
);
const POINTS_BACK = phrases("the|these|those|other|remaining|next", "end");
const OPENS_SPAN = phrases("[,:(—] (?:ranging )?from(?: the)?", "end");
const LISTS_KEYS = phrases("ids(?: are)?(?: :)? <row>");
const IS_EMPTY = phrases("no|none|not|never|empty|zero|nothing|missing|without");
/** A small number that happens to be the size of some group is too likely to be a coincidence. */
const MOST_BY_CHANCE = 20;
const MOST_POINTED_AT = 5;

/** Whether the number counts rows of a cited result: all of them, or some that the sentence picks out. */
export function isCount(figure: Figure, figures: readonly Figure[], matched: Matched): boolean {
  const { items, at, written, setting } = figure;
  const count = written.readings[0]?.value.toNumber();
  if (!written.bare || count === undefined || isStep(figure)) return false;
  const unit = unitOf(figure).filter(({ text }) => !FUNCTION_WORDS.has(text) && /^\p{L}/u.test(text));
  const noun =
    /^(?:of|out of) (?:the |our |all )?(?:top )?(?:<n> )?([a-z]+s)\b/.exec(after(figure, 6))?.[1] ??
    unit.find(({ text }) => isPlural(text) || isMeasureWord(text) || ROW_NOUNS.has(text) || count === 1)?.text;
  const isOfLabel = items[at + 1]?.mention && isPlural(items[at + 1]?.raw.toLowerCase() ?? "");
  const isSpelled = /^\p{L}/u.test(items[at]?.raw ?? "");
  const isBounded = figures.some((other) => other.at > at && other.at < at + 8 && signsOf(other));
  const listed = items.slice(at).flatMap(({ mention }) => mention?.dimension ?? []);
  const countsList =
    isSpelled &&
    !isBounded &&
    count > 1 &&
    listed.some((own) => listed.filter((other) => other === own).length === count);
  const isUnnamed = figure.bindings.length === 0 && namingOf(figure, setting).senses.length === 0;
  const isCounting = STANDS_ALONE.test(before(figure, 2)) || /^(?:of|tied?|are|were|had|have)\b/.test(after(figure, 1));
  if (!noun && !countsList && (isOfLabel || !(isCounting || (isUnnamed && count > MOST_BY_CHANCE)))) return false;
  // "The other two" are rows that the report has named, perhaps in another claim.
  const pointsBack = POINTS_BACK.test(before(figure, 1)) && count <= MOST_POINTED_AT && isSpelled;
  return setting.tables.some((table) => {
    if (table.rows.length === 0) return count === 0;
    if (table.cut && noun !== "rows" && count >= table.rows.length && !OWNS_UP_TO_CUT.test(textOf(items))) return false;
    const counters = countersOf(table, noun ? senseOf(noun) : null);
    // A bare list of keys has nothing by which to pick some of them out.
    if (table.columns.length === 1 && LISTS_KEYS.test(after(figure, items.length)))
      return counters.some((counter) => counter(table.rows) === count);
    if ((pointsBack || countsList) && counters.some((counter) => count < counter(table.rows))) return true;
    const groups = counters.length > 0 ? groupsOf(figure, table, figures, matched) : [];
    return groups.some((rows) => rows.length > 0 && counters.some((counter) => counter(rows) === count));
  });
}

/** Each set of rows that the sentence could be counting. */
function groupsOf(figure: Figure, table: Table, figures: readonly Figure[], matched: Matched): Rows[] {
  const { items, at } = figure;
  const all = table.rows.filter((row) => !table.totals.has(row));
  const isWhole = /\b(?:of|among|across|all)(?: the| our| all)?$/.test(before(figure, 2));
  const splits = figures.flatMap((other) => (other === figure ? [] : rowsWithin(other, matched)));
  const beyond = splits.filter((split) => split.table === table).map(({ within }) => within);
  const isFiltered = figures.some(({ written }) =>
    table.filters.some(({ text }) => written.readings[0]?.value.toNumber() === Number(text)),
  );
  if (beyond.length > 0 && !isWhole && !isFiltered && !POINTS_BACK.test(before(figure, 1))) return beyond;
  const named = namedRows(table, figure, figure.bindings);
  const tied = [...matched].flatMap(([index, cells]) =>
    index === at ? [] : cells.filter((each) => each.table === table).map(({ rows }) => rows),
  );
  const isOwned =
    named.names.length > 0 && figure.bindings.some(({ direct, mentions: [first = 0] }) => direct && first < at);
  if (isOwned && !isWhole) {
    // In "Nepal has 8 mountains, from Everest down to…", Everest is one end of those rows and does not narrow them.
    const narrowing = figure.bindings.filter(
      ({ direct, mentions: [first = 0] }) => direct || first < at || !OPENS_SPAN.test(before({ items, at: first }, 4)),
    );
    return [...beyond, ...tied, named.rows, namedRows(table, figure, narrowing).rows].filter((rows) => rows.length > 1);
  }

  const shown = rowsShown(table, items, matched);
  const mentioned = items.map(({ mention }) => [...(mention?.hits.get(table)?.rows ?? [])]);
  const groups = [...beyond, ...tied, ...mentioned, named.rows, [...shown], ...describedRows(figure, table)];
  if (!/^(?:other|remaining)$/.test(before(figure, 1))) return [...groups, all, table.rows];
  const taken = figures.map(({ written }) => (written.bare ? written.readings[0]?.value.toNumber() : 1));
  return [...beyond, ...tied, all.filter((row) => !shown.has(row)), ...[1, ...taken].map((count) => all.slice(count))];
}

/** Rows that words pick out without a figure: those that are empty, have "just one", or tie at an extreme. */
function describedRows({ items }: Figure, table: Table): Rows[] {
  const sentence = textOf(items);
  const holding = (value: number) =>
    table.measures.map(({ amounts }) => table.rows.filter((row) => (amounts[row]?.rough ?? 0) === value));
  const atEnds = () =>
    table.measures.flatMap((column) => [1, -1].map((end) => extremeRows({ table, column, rows: table.rows }, end)));
  return [
    ...(IS_EMPTY.test(sentence) ? holding(0) : []),
    ...(/\b(?:one|once|single)\b/.test(sentence) ? holding(1) : []),
    ...(/\b(?:tied?|shared?)\b/.test(sentence) ? atEnds() : []),
  ];
}

function distinctBy(keyOf: (row: number) => unknown): Counter {
  return (rows) => new Set(rows.map(keyOf).filter((key) => key !== null && key !== undefined)).size;
}

/** The ways to count rows as things of this kind. There are none where they are not such things. */
function countersOf(table: Table, sense: string | null): Counter[] {
  const labels = table.columns.filter((column) => column.labels);
  const byRow: Counter = (rows) => rows.length;
  const byLabel = ({ cells }: Column) => distinctBy((row) => cells[row]);
  if (sense !== null && ROW_NOUNS.has(sense)) return [byRow];
  if (labels.length === 0 && table.rows.length === 1) return [];
  if (sense === null) return [byRow, ...labels.map(byLabel)];
  const own = labels.find(
    ({ senses }) => senses.includes(sense) && !senses.some((word) => word === "first" || word === "last"),
  );
  if (own) return table.grouped && own.variety < table.rows.length / 2 ? [byLabel(own)] : [byLabel(own), byRow];
  const periods = table.timelines[0]?.periods;
  if (UNITS.has(sense) && periods) {
    const isDaily = periods.some((period) => period?.day !== undefined);
    if (sense === "year") return [distinctBy((row) => periods[row]?.year)];
    if (sense === "month" && isDaily)
      return [distinctBy((row) => `${periods[row]?.year} ${periods[row]?.months?.[0]}`)];
    return sense === "day" && !isDaily ? [] : [(rows) => inTimeOrder(table, rows).length];
  }
  const isMeasured = table.measures.some(
    ({ senses, isCount, isMoney }) => senses.includes(sense) && (isCount || isMoney || senses.length === 1),
  );
  const hasNames = labels.some(({ senses }) => senses.some((word) => ["name", "title", "id", "email"].includes(word)));
  const isInStatement = table.names.some((name) => name.split("_").some((word) => senseOf(word) === sense));
  const isOtherThing = isMeasureWord(sense) && !(table.grouped ? hasNames && isInStatement : hasNames || isInStatement);
  return isMeasured || isOtherThing || sense === "revenue" ? [] : [byRow, ...labels.map(byLabel)];
}
