import pluralize from "pluralize";

/** A name in lower case, split into its words. */
export type Words = readonly string[];

const CAPITALS = new Set("id sku url us uk eu vat usd eur gbp api utm mrr arr crm gdp fx csm csat nps fte".split(" "));
const SMALL = new Set("of in on per by to at for and".split(" "));
const SHORT_FORMS = new Map(
  Object.entries({
    qty: "quantity",
    amt: "amount",
    pct: "percent",
    desc: "description",
    dt: "date",
    crtd: "created",
    cust: "customer",
    ccy: "currency",
    identifier: "id",
    nbr: "number",
  }),
);

/** `InvoiceLine`, `invoice_line` and `Invoice Line` all give the same words. Never empty. */
export function wordsOf(name: string): Words {
  const words = name
    .normalize("NFC")
    .replaceAll("%", " percent ")
    .replaceAll("#", " number ")
    .replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.map((word) => SHORT_FORMS.get(word) ?? word) ?? ["unnamed"];
}

export const phraseOf = (words: Words) => words.join(" ");

export function titleOf(words: Words): string {
  const capitalised = words.map((word, at) => {
    if (CAPITALS.has(word)) return word.toUpperCase();
    return at > 0 && SMALL.has(word) ? word : word.replace(/^./u, (first) => first.toUpperCase());
  });
  return capitalised.join(" ");
}

const inflect = (words: Words, change: (word: string) => string): Words =>
  words.map((word, at) =>
    at === words.length - 1 && /^[a-z]{3,}$/.test(word) && word !== "data" ? change(word) : word,
  );

export const singular = (words: Words) => inflect(words, (word) => pluralize.singular(word));
export const plural = (words: Words) => inflect(words, (word) => pluralize.plural(word));

export const startsWith = (words: Words, start: Words) => start.every((word, at) => words[at] === word);

/** `words` as something of `owner`'s, without saying a word twice: Order + Order Date is Order Date. */
export function qualify(owner: Words, words: Words): Words {
  const overlap = owner.findIndex((_, at) => startsWith(words, owner.slice(at)));
  return [...(overlap < 0 ? owner : owner.slice(0, overlap)), ...words];
}

/** Drops the words with which three or more names all start, as in `o_date`, `o_total` and `o_status`. */
export function withoutSharedStart(names: readonly Words[]): readonly Words[] {
  const isShared = names.length >= 3 && names.every((words) => words.length > 1 && words[0] === names[0]?.[0]);
  return isShared ? withoutSharedStart(names.map((words) => words.slice(1))) : names;
}

/** Tests of a name against a list of words and phrases, in which `_` stands for a space. */
export function vocabulary(list: string) {
  const choices = list.trim().split(/\s+/).join("|").replaceAll("_", " ?");
  const matcher = (pattern: string) => {
    const expression = new RegExp(pattern, "u");
    return (words: Words) => expression.test(phraseOf(words));
  };
  return {
    isAllOf: matcher(`^(?:${choices})$`),
    isIn: matcher(`(?:^| )(?:${choices})(?:s|\\d+)?(?: |$)`),
    ends: matcher(`(?:^| )(?:${choices})s?$`),
  };
}
