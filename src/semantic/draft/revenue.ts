import type { Column, DraftMeasure, Entry, Layout } from "./draft.ts";
import { currencyNamedIn } from "./currencies.ts";
import { isAmount, scaleOf, withoutCents } from "./measures.ts";
import { headerOf } from "./read-subjects.ts";
import { GRAND_TOTAL, NOT_SALES, QUANTITY, SALES, UNIT_PRICE } from "./vocabulary.ts";
import { phraseOf, plural, qualify, startsWith, type Words } from "./words.ts";

/** One way to reckon what was sold. */
interface Takings {
  readonly entry: Entry;
  /** The table with one row for each sale. */
  readonly sale: Entry;
  readonly sql: string;
  /** The column that gives its unit. */
  readonly money: Column;
  /** Whether that column is the whole amount, rather than a price. */
  readonly isWhole: boolean;
  readonly quantity: Column | undefined;
  readonly caveats: readonly string[];
}

export interface Revenue {
  readonly fields: readonly [revenue: DraftMeasure, ...others: DraftMeasure[]];
  /** The columns that need no other measure. */
  readonly taken: readonly Column[];
  /** The table with one row for each sale, and other words for those. */
  readonly sale: Entry;
  readonly saleSynonyms: readonly Words[];
}

/** The model's one Revenue, where some table plainly records sales. Lines win, since they also reach the products. */
export function draftRevenue(layout: Layout): Revenue | null {
  const found = layout.entries.flatMap((entry) => (entry.standing === "own" ? (takingsOf(entry, layout) ?? []) : []));
  const rank = ({ entry, sale }: Takings) =>
    (entry.subject.counts?.rows === 0 ? 8 : 0) +
    (entry.subject.table.kind === "view" ? 4 : 0) +
    (entry === sale ? 2 : 0) +
    (sale.words.includes("payment") ? 1 : 0);
  const [best, ...rivals] = found.toSorted((a, b) => rank(a) - rank(b));
  if (!best) return null;

  const { entry, sale, sql, money, isWhole, quantity } = best;
  const rival = rivals.find((other) => other.entry !== sale);
  const note = [
    `DECIDE: this takes revenue to be ${isWhole ? `the sum of ${money.name}` : "price times quantity"}. Check how your business treats tax, shipping and refunds.`,
    ...best.caveats,
    ...(rival ? [`${rival.entry.subject.table.name} could define it too.`] : []),
  ].join(" ");
  const common = { section: "measures", entry, leads: true } as const;
  const revenue: DraftMeasure = {
    ...common,
    words: ["revenue"],
    synonyms: [
      ["sales"],
      ["turnover"],
      ["money"],
      ["to", "sell"],
      ["to", "make"],
      ["to", "earn"],
      ...(isWhole ? [qualify(entry.words, withoutCents(money.words))] : []),
    ],
    note,
    column: money,
    body: { agg: "sum", sql, ...scaleOf(money), format: "currency", draft: true },
  };
  const units = quantity && {
    ...common,
    words: ["units", "sold"],
    column: quantity,
    synonyms: [["units"], ["quantity"], ["quantity", "sold"]],
    body: { agg: "sum", sql: quantity.sql, draft: true } as const,
  };
  return {
    fields: [revenue, ...(units ? [units] : [])],
    taken: [money, ...(quantity ? [quantity] : [])],
    sale,
    saleSynonyms: entry !== sale && phraseOf(sale.words) === "invoice" ? [plural(["order"])] : [],
  };
}

function takingsOf(entry: Entry, layout: Layout): Takings | null {
  const { subject, words } = entry;
  const sale = headerOf(subject, layout) ?? entry;
  const amounts = subject.columns.filter((column) => isAmount(column) && !column.isNested);
  const find = (names: typeof QUANTITY) =>
    amounts.find((column) => {
      const bare = withoutCents(column.words).filter((word) => !currencyNamedIn([word]));
      return names.isAllOf(bare) || (startsWith(bare, sale.words) && names.isAllOf(bare.slice(sale.words.length)));
    });
  const named = amounts.find((column) => phraseOf(withoutCents(column.words)) === "revenue");
  const isSale = SALES.ends(sale.words) || (SALES.isIn(words) && /^(?:line|item|detail)$/.test(words.at(-1) ?? ""));
  if (!named && (!isSale || NOT_SALES.isIn(words))) return null;

  const [price, quantity] = [find(UNIT_PRICE), find(QUANTITY)];
  const sellsOneThing = entry === sale && !quantity && price?.words.at(-1) === "price" && !price.words.includes("unit");
  const whole = named ?? find(GRAND_TOTAL) ?? (sellsOneThing ? price : undefined);
  if (whole) return { entry, sale, quantity, sql: whole.sql, money: whole, isWhole: true, caveats: [] };
  if (!price || !quantity) return null;
  const discount = amounts.find((column) => column.words.includes("discount"));
  const factor = discount && discountFactor(discount);
  const caveats = discount && !factor ? [`It is before ${discount.name}, whose unit is not clear.`] : [];
  const sql = [price.sql, quantity.sql, ...(factor ? [factor] : [])].join(" * ");
  return { entry, sale, quantity, sql, money: price, isWhole: false, caveats };
}

function discountFactor({ sql, words, nullable, counts }: Column): string | null {
  const discount = nullable ? `coalesce(${sql}, 0)` : sql;
  if (!counts || words.includes("amount") || withoutCents(words) !== words) return null;
  // Only a value strictly between 0 and 1 shows that these are fractions.
  if (counts.fractions === counts.filled) return counts.bits === counts.filled ? null : `(1 - ${discount})`;
  return words.some((word) => word.startsWith("percent")) ? `(1 - ${discount} / 100.0)` : null;
}
