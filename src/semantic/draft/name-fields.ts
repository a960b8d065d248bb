import { listOf } from "../../core/text.ts";
import type { DraftField, Naming } from "./draft.ts";
import { CUSTOMERS, PLACES, SAME_THINGS, VAGUE } from "./vocabulary.ts";
import { phraseOf, plural, titleOf, type Words, wordsOf } from "./words.ts";

const MOST_NAME_LENGTH = 80;

const clipped = (words: Words) =>
  Array.from(titleOf(words))
    .slice(0, MOST_NAME_LENGTH / (/[^\0-\uFFFF]/u.test(phraseOf(words)) ? 2 : 1))
    .join("")
    .trim();

/** A name for each field that no other has, and the synonyms that could mean no other. */
export function nameFields(fields: readonly DraftField[]): Map<DraftField, Naming> {
  const isView = ({ entry }: DraftField) => entry.subject.table.kind === "view";
  const hasTables = !fields.every(isView);
  // Views mostly repeat tables, so they get no short names where there are both.
  const contenders = fields.filter((field) => !hasTables || !isView(field));
  const byShortName = groupBy(contenders, ({ short }) => (short ? [phraseOf(short)] : []));
  const fullNames = new Set(fields.map(({ words }) => phraseOf(words)));

  function wanted(field: DraftField): Words {
    const { short, words, entry } = field;
    const [only, other] = (short && byShortName.get(phraseOf(short))) ?? [];
    if (!short || only !== field || other || entry.standing === "role" || fullNames.has(phraseOf(short))) return words;
    if (entry.subject.table.isFile) return short;
    return VAGUE.isAllOf(short[0] === "average" ? short.slice(1) : short) ? words : short;
  }

  const taken = new Set<string>();
  const names = new Map<DraftField, string>();
  const order = (field: DraftField) => (isView(field) ? 2 : 0) + (field.leads ? 0 : 1);
  for (const field of fields.toSorted((a, b) => order(a) - order(b))) {
    const base = clipped(wanted(field));
    const apart = field.section === "measures" ? `Total ${base}` : `${base} Name`;
    let name =
      taken.has(base.toLowerCase()) && (field.section === "measures" ? field.body.agg === "sum" : field.leads)
        ? apart
        : base;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${base} ${count}`;
    taken.add(name.toLowerCase());
    names.set(field, name);
  }

  const claims = groupBy(contenders, (field) =>
    [...new Set([...wishesOf(field), ...headingOf(field, fields)])].filter(
      (wish) => !taken.has(wish) && wish.length <= MOST_NAME_LENGTH,
    ),
  );
  const namings = new Map([...names].map(([field, name]): [DraftField, Naming] => [field, { name, synonyms: [] }]));
  for (const [synonym, claimants] of claims) {
    const winner = claimants.length === 1 ? claimants[0] : customersPlace(synonym, claimants);
    const naming = winner && namings.get(winner);
    if (!naming) continue;
    const losers = claimants.filter((field) => field !== winner).map((field) => names.get(field) ?? "");
    const note = `DECIDE: "${synonym}" alone means this, rather than ${listOf(losers.slice(0, 4), "or")}.`;
    namings.set(winner, { ...naming, synonyms: [...naming.synonyms, synonym], ...(losers.length > 0 && { note }) });
  }
  return namings;
}

function wishesOf({ words, short, synonyms = [], leads, section, entry }: DraftField): string[] {
  const own = phraseOf(entry.words);
  const others = leads ? (SAME_THINGS.find((same) => same.includes(own)) ?? []).filter((word) => word !== own) : [];
  const isCount = section === "measures" && [phraseOf(plural(entry.words)), `${own} count`].includes(phraseOf(words));
  const same = isCount
    ? others.map((word) => plural([word]))
    : phraseOf(words) === own
      ? others.map((word) => [word])
      : [];
  const forms = short && (!VAGUE.isAllOf(short) || PLACES.isAllOf(short)) ? [short] : [];
  return [...new Set([...synonyms, ...forms, ...same].map(phraseOf))];
}

/** A file's heading means the first field that is simply its column. */
function headingOf(field: DraftField, fields: readonly DraftField[]): string[] {
  const { entry, column } = field;
  if (!column || !entry.subject.table.isFile) return [];
  const first = fields.find((other) => other.column === column && other.body.sql === column.sql);
  return first === field ? [phraseOf(wordsOf(column.name))] : [];
}

/** "By country", said of a business, is about where its customers are. */
function customersPlace(synonym: string, claimants: readonly DraftField[]): DraftField | undefined {
  const [theirs, other] = claimants.filter(({ words }) => words.length === 2 && CUSTOMERS.isAllOf(words.slice(0, 1)));
  return PLACES.isAllOf([synonym]) && !other ? theirs : undefined;
}

function groupBy(fields: readonly DraftField[], keysOf: (field: DraftField) => string[]): Map<string, DraftField[]> {
  const groups = new Map<string, DraftField[]>();
  for (const field of fields) for (const key of keysOf(field)) groups.set(key, [...(groups.get(key) ?? []), field]);
  return groups;
}
