import { isOrdinal } from "./dimensions.ts";
import type { Column, DraftField, Entry } from "./draft.ts";
import { describedBy, isDate } from "./read-subjects.ts";
import { ADDITIVE, AMOUNT_TABLES, CATEGORIES, MONEY, NOT_ADDITIVE, QUANTITY } from "./vocabulary.ts";
import { phraseOf, plural, qualify, vocabulary, type Words } from "./words.ts";

const PLAINLY_AVERAGED = vocabulary(
  "price cost discount duration length age weight height seconds milliseconds minutes hours days",
);
const COUNTED = vocabulary("quantity units count number clicks views visits impressions seats tokens bytes");

export const isAmount = ({ type, identifies, omission, words }: Column) =>
  type === "number" && !identifies && !omission && !isOrdinal(words);

/** A column's name without the unit that `scale` takes away. */
export const withoutCents = (words: Words): Words => {
  const rest = words.filter((word, at) => word !== "cents" && !(word === "in" && words[at + 1] === "cents"));
  return rest.length > 0 ? rest : ["amount"];
};

export const scaleOf = ({ words }: Column) => (words.includes("cents") ? { scale: 0.01 } : {});

export function countMeasure(entry: Entry): DraftField {
  const { words, subject } = entry;
  const many = plural(words);
  const body = { agg: "count", draft: true } as const;
  const common = { section: "measures", entry, leads: true, body } as const;
  const isReport = subject.table.kind === "view" ? subject.key.length === 0 : words.includes("by");
  if (isReport && !/s"?$/i.test(subject.table.name)) return { ...common, words: [...words, "rows"] };
  if (/(?:..ed|made|ily|hly|kly)$/.test(words.at(-1) ?? "")) return { ...common, words: [...words, "count"] };
  if (AMOUNT_TABLES.ends(words)) return { ...common, words: ["number", "of", ...many] };
  return { ...common, words: phraseOf(many) === phraseOf(words) ? [...words, "count"] : many };
}

/** A sum or an average for each amount, apart from those in `taken`. */
export function amountMeasures(entry: Entry, taken: readonly Column[]): DraftField[] {
  const { subject } = entry;
  const recordsEvents = subject.columns.some(isDate);
  const amounts = subject.columns.filter(
    (column) =>
      isAmount(column) &&
      !taken.includes(column) &&
      !(CATEGORIES.ends(column.words) && !/rating|size/.test(column.name.toLowerCase())),
  );
  return amounts.map((column): DraftField => {
    const words = withoutCents(column.words);
    const isMoney =
      MONEY.isIn(column.words) &&
      !COUNTED.isIn(words) &&
      !/\b(?:rate|ratio|percent|days|weight)\b/.test(phraseOf(words));
    const isOutlay =
      recordsEvents &&
      /^(?:shipping |delivery )?cost$/.test(phraseOf(words)) &&
      !subject.columns.some((each) => QUANTITY.isAllOf(each.words));
    const adds =
      (ADDITIVE.isIn(words) || isOutlay || words[0] === "num" || words[0] === "number") && !NOT_ADDITIVE.isIn(words);
    const body = {
      agg: adds ? "sum" : "avg",
      sql: column.sql,
      ...scaleOf(column),
      ...(isMoney && { format: "currency" as const }),
      ...describedBy(column.comment),
      draft: true,
    } as const;
    const common = { section: "measures", entry, body } as const;
    if (adds) return { ...common, words: qualify(entry.words, words), short: words };

    const bare = words.length > 1 && /^(?:avg|average|mean)$/.test(words[0] ?? "") ? words.slice(1) : words;
    const isUnderstood = NOT_ADDITIVE.isIn(words) || PLAINLY_AVERAGED.isIn(words);
    return {
      ...common,
      words: ["average", ...qualify(entry.words, bare)],
      short: ["average", ...bare],
      ...(!isUnderstood && { note: `DECIDE: if ${column.name} adds up, add a measure with \`agg: sum\`.` }),
    };
  });
}
