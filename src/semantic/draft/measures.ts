import { doubtsOnSnapshot, endingColumns, isRecurring, isStock, snapshotOf, type Span, spanOf } from "./balances.ts";
import { currencyNamedIn } from "./currencies.ts";
import { isOrdinal } from "./dimensions.ts";
import type { Column, DraftMeasure, Entry, Layout } from "./draft.ts";
import { describedBy, isDate } from "./read-subjects.ts";
import {
  ADDITIVE,
  BALANCES,
  AMOUNT_TABLES,
  CATEGORIES,
  CUSTOMERS,
  MONEY,
  NOT_ADDITIVE,
  PEOPLE,
  PLAIN_AMOUNTS,
  QUANTITY,
  RECURRING,
  SNAPSHOTS,
  STOCKS,
  TENANTS,
} from "./vocabulary.ts";
import { phraseOf, plural, qualify, titleOf, vocabulary, type Words } from "./words.ts";

const PLAINLY_AVERAGED = vocabulary(
  "price cost discount duration length age weight height seconds milliseconds ms minutes hours days",
);
const UNITS = vocabulary("milliseconds ms seconds secs minutes mins hours days percent kg km");
const COUNTED = vocabulary("quantity units count number clicks views visits impressions seats tokens bytes");

const LONG_FORMS = new Map([["mrr", [["monthly", "recurring", "revenue"]]]]);
const VERBS = new Map(
  Object.entries({ refund: ["refund"], expense: ["spend"], invoice: ["invoice", "bill"], donation: ["raise"] }),
);

export const isAmount = ({ type, identifies, omission, words }: Column) =>
  type === "number" && !identifies && !omission && !isOrdinal(words);

const SMALL_UNIT = /(?:^| )(?:in )?(cents|pence|pennies|micros|minor(?: units?|$))(?= |$)/;
const SMALL_UNIT_STATED = /\bin (cents|pence|pennies|micros|minor units|(?:the )?smallest (?:currency )?unit)\b/i;

/** `version_minor` and `latency_micros` are no money. */
function smallUnitIn(words: Words): string | undefined {
  const unit = SMALL_UNIT.exec(phraseOf(words))?.[1];
  return unit?.startsWith("mi") && !MONEY.isIn(words) ? undefined : unit;
}

/** A column's name without the unit that `scale` takes away. */
export const withoutCents = (words: Words): Words =>
  smallUnitIn(words) ? (phraseOf(words).replace(SMALL_UNIT, "").trim() || "amount").split(" ") : words;

export function scaleOf({ words, comment }: Column) {
  const unit = smallUnitIn(words) ?? (MONEY.isIn(words) ? SMALL_UNIT_STATED.exec(comment ?? "")?.[1] : undefined);
  return unit ? { scale: unit.toLowerCase() === "micros" ? 0.000001 : 0.01 } : {};
}

export function countMeasure(entry: Entry): DraftMeasure {
  const { words, subject } = entry;
  const many = plural(words);
  const span = spanOf(subject);
  const doubt = {
    caution: `This counts past ${phraseOf(many)} as well as current ones. For the current ones, ask for active ${phraseOf(many)}.`,
    remedy: "give it a name that says that it counts every row",
    unlessWith: span ? endingColumns(subject, span).slice(0, 3) : [],
  };
  const body = { agg: "count", draft: true } as const;
  const common = { section: "measures", entry, leads: true, body, doubts: span ? [doubt] : [] } as const;
  // A file is as often named for its amounts or its occasion as for its rows.
  if (subject.table.isFile && !subject.table.name.endsWith("s")) {
    const isHeading = subject.columns.some((column) => phraseOf(column.words) === phraseOf(words));
    return { ...common, words: [...words, "rows"], short: ["rows"], synonyms: isHeading ? [] : [many] };
  }
  const isReport = subject.table.kind === "view" ? subject.key.length === 0 : words.includes("by");
  if ((isReport && !/s"?$/i.test(subject.table.name)) || snapshotOf(subject))
    return { ...common, words: [...words, "rows"] };
  if (/(?:..ed|made|ily|hly|kly)$/.test(words.at(-1) ?? "")) return { ...common, words: [...words, "count"] };
  if (AMOUNT_TABLES.ends(words)) return { ...common, words: ["number", "of", ...many] };
  return { ...common, words: phraseOf(many) === phraseOf(words) ? [...words, "count"] : many };
}

/** How many of a span's rows are live, and how many customers have one that is. */
export function liveCounts(entry: Entry, { from, doubts }: Span, { joins }: Layout): DraftMeasure[] {
  const { subject, words } = entry;
  const common = { section: "measures", entry, leads: true, doubts } as const;
  const closing = { balance: "closing", draft: true } as const;
  const rows: DraftMeasure = {
    ...common,
    words: ["active", ...plural(words)],
    synonyms: [
      ["current", ...plural(words)],
      ["live", ...plural(words)],
      ...(subject.holdsPeople ? [["headcount"]] : []),
    ],
    body: {
      agg: "count",
      sql: from.sql,
      description: `${titleOf(plural(words))} that are live on the date.`,
      ...closing,
    },
  };
  const payers = joins.filter(({ link }) => link.from === subject && !link.role && link.fromColumns.length === 1);
  const [payer] = [TENANTS, CUSTOMERS].flatMap((names) => payers.filter(({ link }) => names.ends(link.to.words)));
  const amounts = subject.columns.filter((column) => isAmount(column) && isMoney(column));
  const paid = amounts.find((column) => isRecurring(column.words)) ?? amounts[0];
  if (!payer || !paid) return [rows];
  const description = `${titleOf(plural(payer.link.to.words))} with a live ${phraseOf(words)} that is not free.`;
  const customers: DraftMeasure = {
    ...common,
    words: ["paying", "customers"],
    synonyms: [["paying", ...plural(payer.link.to.words)], ["active", "customers"], ["customers"], ["subscribers"]],
    body: {
      agg: "count_distinct",
      sql: payer.link.fromColumns[0]?.sql,
      where: `${paid.sql} > 0`,
      description,
      ...closing,
    },
  };
  return [rows, customers];
}

const soundsLikeMoney = (words: Words) =>
  (MONEY.isIn(words) || currencyNamedIn(words) !== undefined) &&
  !COUNTED.isIn(words) &&
  !PEOPLE.ends(words) &&
  !/\b(?:rate|ratio|percent|days|weight)\b/.test(phraseOf(words));

const isMoney = ({ words, format }: Column) =>
  format
    ? format.style === "currency"
    : soundsLikeMoney(smallUnitIn(words) ? [...withoutCents(words), "cents"] : words);

/** Whether an amount is taken at a date, and what is in doubt about that. */
function timingOf({ subject }: Entry, { words, name }: Column): Pick<DraftMeasure, "doubts"> & { isBalance: boolean } {
  const [span, snapshot, amount] = [spanOf(subject), snapshotOf(subject), phraseOf(withoutCents(words))];
  const rows = phraseOf(plural(subject.words));
  const doubting = (caution: string, remedy: string) => ({ isBalance: false, doubts: [{ caution, remedy }] });
  if (span && (isRecurring(words) || QUANTITY.isAllOf(words))) return { isBalance: true, doubts: span.doubts };
  if (span) {
    const caution = `This takes the ${amount} of ${rows} that have ended too, and a period has those that began in it.`;
    return doubting(caution, `if ${name} recurs while a row is live, add \`balance: closing\``);
  }
  if (snapshot && [subject.words, snapshot.date.words].some((owner) => isStock(words, owner))) {
    if (snapshot.isSure) return { isBalance: true, doubts: doubtsOnSnapshot(subject, snapshot) };
    const caution = `This adds up the ${amount} of every date, which is wrong if each row is a level and not a change.`;
    return doubting(caution, "if the rows are snapshots, add `balance: closing`");
  }
  if (/^(?:mrr|arr)$/.test(amount) && subject.columns.some(isDate)) {
    const caution = `This adds up ${amount.toUpperCase()} as all ${rows} have it, live or not. It has no history: a period only picks rows by their date.`;
    return doubting(caution, "give the table a `span` and this `balance: closing`, or keep live rows with a `where`");
  }
  return { isBalance: false };
}

/** A sum or an average for each amount, apart from those in `taken`. */
export function amountMeasures(entry: Entry, taken: readonly Column[]): DraftMeasure[] {
  const { subject } = entry;
  const recordsEvents = subject.columns.some(isDate);
  const amounts = subject.columns.filter(
    (column) =>
      isAmount(column) &&
      !taken.includes(column) &&
      !(CATEGORIES.ends(column.words) && !/rating|size/.test(column.name.toLowerCase()) && !STOCKS.isIn(column.words)),
  );
  return amounts.flatMap((column, at): DraftMeasure | DraftMeasure[] => {
    const isDuration =
      !column.format && /\S (?:in )?(?:seconds|secs)$/.test(phraseOf(column.words)) && !column.words.includes("per");
    const words = withoutCents(column.words);
    const { isBalance, doubts = [] } = timingOf(entry, column);
    const isOutlay =
      recordsEvents &&
      /^(?:shipping |delivery )?cost$/.test(phraseOf(words)) &&
      !subject.columns.some((each) => QUANTITY.isAllOf(each.words));
    const isLevel = isBalance && (STOCKS.isIn(words) || RECURRING.isIn(words) || PLAIN_AMOUNTS.ends(words));
    const isTotal = ADDITIVE.isIn(words) || isOutlay || isLevel || words[0] === "num" || words[0] === "number";
    const isPercent = column.format?.style === "percent";
    const adds =
      isTotal && !isPercent && !NOT_ADDITIVE.isIn(isBalance ? words.filter((word) => !BALANCES.isIn([word])) : words);
    const body = {
      agg: adds ? "sum" : "avg",
      sql: column.sql,
      ...scaleOf(column),
      ...(isMoney(column) && { format: "currency" as const }),
      ...(isDuration && { format: "duration" as const }),
      ...(isPercent && { format: "percent" as const }),
      ...(isBalance && { balance: "closing" as const }),
      ...describedBy(column.comment),
      draft: true,
    } as const;
    const common = { section: "measures", entry, column, body } as const;
    // "Headcount" and "inventory" ask for the amount, and not for how many rows the table has.
    const own = entry.words.filter((word) => !SNAPSHOTS.isAllOf([word]) && word !== "daily" && word !== "monthly");
    const synonyms =
      isBalance && at === 0 && STOCKS.isIn(own) ? [own, entry.words, words] : (LONG_FORMS.get(phraseOf(words)) ?? []);
    // "How much did we refund?" asks for the main amount of the refunds.
    const verbs = at === 0 && isMoney(column) ? (VERBS.get(phraseOf(entry.words)) ?? []) : [];
    if (adds) {
      const named = { words: qualify(entry.words, words), short: words };
      return { ...common, ...named, synonyms: [...synonyms, ...verbs.map((verb) => ["to", verb])], doubts };
    }

    const bare = words.length > 1 && /^(?:avg|average|mean)$/.test(words[0] ?? "") ? words.slice(1) : words;
    // People ask for the "average wait", whatever it is stored in.
    const unitless =
      bare.length > 1 && UNITS.isAllOf(bare.slice(-1)) ? bare.slice(0, bare.at(-2) === "in" ? -2 : -1) : null;
    const [name, other] = isDuration && unitless ? [unitless, bare] : [bare, unitless];
    const isUnderstood = isPercent || NOT_ADDITIVE.isIn(words) || PLAINLY_AVERAGED.isIn(words);
    const average = {
      ...common,
      words: ["average", ...qualify(entry.words, name)],
      short: ["average", ...name],
      synonyms: other ? [["average", ...other]] : [],
      ...(isBalance && { doubts }),
    };
    if (isUnderstood) return average;
    // Loaders such as dbt's seeds take an empty column for a number.
    if (subject.counts?.complete && subject.counts.rows > 0 && column.counts?.filled === 0) return [];
    if (!subject.table.isFile || column.counts?.fractions === column.counts?.filled)
      return { ...average, note: `DECIDE: if ${column.name} adds up, add a measure with \`agg: sum\`.` };
    // Nobody edits the draft of an attached file, whose headings may be in any language. The name says that it is a sum.
    const total = { words: ["total", ...qualify(entry.words, words)], short: ["total", ...words], doubts };
    return [{ ...common, ...total, body: { ...body, agg: "sum" } }, average];
  });
}
