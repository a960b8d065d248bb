import { spanOf } from "./balances.ts";
import { inItsCurrency } from "./currencies.ts";
import type { DraftMeasure, Entry, Kept, Layout } from "./draft.ts";
import { joinKept, type Scope, whereOf } from "./kept-rows.ts";
import { amountMeasures, countMeasure, liveCounts } from "./measures.ts";
import { headerOf, isBridge } from "./read-subjects.ts";
import { draftRevenue } from "./revenue.ts";
import { doubtsOnStatus, earnedRows } from "./statuses.ts";
import { SALES } from "./vocabulary.ts";
import { phraseOf, plural } from "./words.ts";

/** Every entry's measures, each over the rows that count and in its currency. */
export function draftMeasures(layout: Layout, scopes: ReadonlyMap<Entry, Scope>): DraftMeasure[] {
  const revenue = draftRevenue(layout);

  function within(measure: DraftMeasure, earned: Kept | null = null): DraftMeasure {
    const { entry, body } = measure;
    const kept = whereOf(joinKept([scopes.get(entry)?.measures, earned]));
    const where = [body.where, kept?.where].filter(Boolean).join(" AND ");
    return { ...measure, body: { ...body, ...(kept && { ...kept, where }) } };
  }

  function settled(measure: DraftMeasure): DraftMeasure {
    const { entry, body, doubts = [] } = measure;
    const sale = headerOf(entry.subject, layout) ?? entry;
    const isSold = body.agg === "sum" && (SALES.ends(sale.words) || sale === revenue?.sale);
    const isPaid = body.agg === "sum" && body.format === "currency" && !body.balance;
    const earned = isSold ? earnedRows(entry, sale) : { kept: null, doubts: isPaid ? doubtsOnStatus(entry) : [] };
    return inItsCurrency(within({ ...measure, doubts: [...doubts, ...earned.doubts] }, earned.kept), layout);
  }

  const [takings, ...sold] = revenue?.fields.map(settled) ?? [];

  /** Where Revenue leaves some sales out, its average must leave them out too. */
  function averageSale(total: DraftMeasure, count: DraftMeasure): DraftMeasure[] {
    const { entry } = count;
    const kept = total.entry === entry ? earnedRows(entry, entry).kept : null;
    const earning = { ...countMeasure(entry), words: ["earning", ...plural(entry.words)] };
    const under = kept ? within({ ...earning, body: { ...earning.body, hidden: true } }, kept) : count;
    const average: DraftMeasure = {
      section: "measures",
      entry,
      words: ["average", ...entry.words, "value"],
      synonyms: [["average", ...entry.words], ...(revenue?.saleSynonyms.length ? [["average", "order", "value"]] : [])],
      formula: [total, "/", under],
      body: inCurrencyOf(total),
    };
    return [average, ...(kept ? [under] : [])];
  }

  const measured = layout.entries.filter(({ standing, subject }) => standing !== "role" && !isBridge(subject, layout));
  return measured.flatMap((entry) => {
    const isSale = entry === revenue?.sale;
    const ofSales = isSale && { synonyms: revenue.saleSynonyms, doubts: doubtsOnStatus(entry) };
    const count = within({ ...countMeasure(entry), ...ofSales });
    const span = spanOf(entry.subject);
    const joined = layout.joins.flatMap(({ from, link }) => (from === entry ? link.fromColumns : []));
    const amounts = amountMeasures(entry, [...(revenue?.taken ?? []), ...entry.subject.key, ...joined]).map(settled);
    return [
      count,
      ...(span ? liveCounts(entry, span, layout).map((measure) => within(measure)) : []),
      ...(takings?.entry === entry ? [takings, ...sold] : []),
      ...(isSale && takings ? averageSale(takings, count) : []),
      ...amounts,
      ...yearly(amounts),
    ];
  });
}

const inCurrencyOf = ({ body: { currency } }: DraftMeasure) =>
  ({ format: "currency", ...(currency && { currency }), draft: true }) as const;

function yearly(amounts: readonly DraftMeasure[]): DraftMeasure[] {
  const called = (name: string) => amounts.find(({ short = [] }) => phraseOf(short) === name);
  const monthly = called("mrr");
  if (!monthly?.body.balance || called("arr")) return [];
  const { entry } = monthly;
  const body = inCurrencyOf(monthly);
  return [
    {
      section: "measures",
      entry,
      words: [...entry.words, "arr"],
      short: ["arr"],
      synonyms: [["annual", "recurring", "revenue"]],
      formula: [monthly, "* 12"],
      body,
    },
  ];
}
