import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Asked, type Expected, naive, type Sale } from "./naive-facts.ts";
import { evidenceOf, said } from "./results.ts";

const REGIONS = ["Aland", "Borin", "Cyrna"];
const MONTHS = ["2025-03", "2025-04", "2025-05", "2025-06"];
const SQL = "select region, month, sum(amount) as revenue, sum(goal) as target from sales group by 1, 2";

/** How a reader of each language takes its words. Of negative amounts, the lowest is the most negative. */
// oxfmt-ignore
const VOCABULARY: Record<string, Record<Expected["words"][number], RegExp>> = {
  en: { up: /rose/, down: /fell/, highest: /highest|least negative|ranks(?!.*counting)/, lowest: /lowest|most negative/, more: /more than/, less: /less than/ },
  de: { up: /Anstieg/, down: /Rückgang/, highest: /höchste|wenigsten negative/, lowest: /niedrigste|stärksten negative/, more: /mehr als/, less: /weniger als/ },
  fr: { up: /hausse/, down: /baisse/, highest: /plus élevée|moins négative/, lowest: /plus basse|plus négative/, more: /de plus que/, less: /de moins que/ },
  es: { up: /subida/, down: /caída/, highest: /más alto|menos negativo/, lowest: /más bajo|más negativo/, more: /más que/, less: /menos que/ },
  pt: { up: /\balta\b/, down: /queda/, highest: /mais alto|menos negativo/, lowest: /mais baixo|mais negativo/, more: /a mais que/, less: /a menos que/ },
  fi: { up: /▲/, down: /▼/, highest: /max\)/, lowest: /min\)/, more: / > /, less: / < / },
};

const cents = fc.oneof(
  fc.constant(fc.integer({ min: 1, max: 99_999_999 })),
  fc.constant(fc.integer({ min: 0, max: 3 }).map((count) => count * 500)),
  fc.constant(fc.integer({ min: -50_000, max: 50_000 })),
  fc.constant(fc.integer({ min: -50_000, max: -1 })),
  fc.constant(fc.integer({ min: 90_000, max: 700_000 }).map((count) => count * 10_007)),
);

const sales = cents.chain((amount) =>
  fc.tuple(
    ...REGIONS.flatMap((region) =>
      MONTHS.map((month) =>
        fc.record<Sale>({
          region: fc.constant(region),
          month: fc.constant(month),
          revenue: fc.option(amount, { freq: 12 }),
          target: amount,
        }),
      ),
    ),
  ),
);

const region = fc.record({ region: fc.constantFrom(...REGIONS) });
const month = fc.record({ month: fc.constantFrom(...MONTHS) });
const cell = fc.tuple(region, month).map(([one, other]) => ({ ...one, ...other }));
const end = fc.constantFrom("highest", "lowest");
const ask = (kind: string, fields: object, fixed = {}) =>
  fc.record(fields).map((drawn): Asked => ({ kind, ...fixed, ...drawn }));

const facts = fc.oneof(
  ask("value", { where: fc.oneof(cell, cell, region) }),
  ask("total", { where: fc.oneof(region, month) }),
  ask("average", { where: fc.oneof(region, month) }),
  ask("share", { where: month, row: region }),
  ask("rank", { where: month, end, top: fc.integer({ min: 1, max: 3 }) }),
  ask("rank", { end, top: fc.integer({ min: 1, max: 3 }) }, { by: "region" }),
  ask("rank", { where: month, end, row: region }),
  ask("change", { where: region, from: month, to: month }),
  ask("compare", { where: cell, as: fc.constantFrom("difference", "percent") }, { against: { column: "target" } }),
  ask("series", { where: region, as: fc.constantFrom("range", "streak") }),
  ask("count", { from: month, to: month, test: fc.constantFrom(">", "<") }).filter(
    ({ from, to }) => from.month !== to.month,
  ),
);

/** The labels, figures and directions of a sentence, each figure with how far it may be from the truth. */
function readAs(language: string, sentence: string) {
  const names = MONTHS.map((each) =>
    new Date(`${each}-01`).toLocaleDateString(language, {
      month: language === "en" ? "short" : "long",
      year: "numeric",
      timeZone: "UTC",
    }),
  );
  const periods = new RegExp(`${names.join("|")}|[QT]\\d 2025`, "g");
  const counted = sentence
    .replace(periods, "")
    .replace(/#1 = /, "")
    .replace(/both/, "2 of 2")
    .replace(/all (\d)/, "$1 of $1")
    .replace(/none of/, "0 of");
  const numbers = counted.matchAll(/([-−]?)(\d+(?:[.,\u00a0\u202f]\d+)*)(\s?(?:M\b|Mio\.|mi\b|milj\.))?/g);
  const point = language === "en" ? "." : ",";
  return {
    regions: sentence.match(new RegExp(REGIONS.join("|"), "g")) ?? [],
    months: (sentence.match(periods) ?? []).map((name) => MONTHS[names.indexOf(name)]),
    words: Object.entries(VOCABULARY[language]).flatMap(([word, pattern]) => (pattern.test(sentence) ? word : [])),
    figures: [...numbers].map(([, minus, digits, millions]) => {
      const [whole, fraction = ""] = digits.split(point);
      const value = Number(`${minus && "-"}${whole.replace(/\D/g, "")}.${fraction}0`) * (millions ? 1e6 : 1);
      const tolerance = millions ? Math.abs(value) / 99 : Math.min(0.5 / 10 ** fraction.length, 0.05);
      return { value, tolerance: tolerance + Math.abs(value) * 1e-12 + 1e-9 };
    }),
  };
}

describe.each(Object.keys(VOCABULARY))("in %s", (language) => {
  it("an independent evaluator agrees with every figure, label, rank and direction", () => {
    const stated = new Set<string>();
    const property = fc.property(sales, facts, (rows, fact) => {
      const decimal = (amount: number | null) => (amount === null ? null : (amount / 100).toFixed(2));
      const cells = rows.map((row) => [row.region, row.month, decimal(row.revenue), decimal(row.target)]);
      const types = ["string", "string", "number", "number"] as const;
      const formats = [null, null, { style: "currency" }, { style: "currency" }] as const;
      const drawn = evidenceOf(SQL, [["region", "month", "revenue", "target"], ...cells], { types, formats });
      const evidence = { ...drawn, shape: { ...drawn.shape, reaches: "2025-06-30" } };
      const [sentence, expected] = [said(evidence, { ...fact, column: "revenue" }, language), naive(fact, rows)];
      expect(sentence.startsWith("FACT_"), sentence).toBe(expected === null);
      if (!expected) return;

      stated.add(fact.kind);
      const read = readAs(language, sentence);
      // Without grammar, the present amount comes first.
      const inOrder = <Item>(items: Item[], key: (item: Item) => number) =>
        language === "fi" ? items.toSorted((a, b) => key(a) - key(b)) : items;
      const [shown, figures] = [inOrder(read.figures, ({ value }) => value), inOrder(expected.figures, Number)];
      const agreed = shown.map(({ value, tolerance }, at) =>
        Math.abs(value - figures[at]) <= tolerance ? figures[at] : value,
      );
      const months = (some: string[]) => inOrder(some, (each) => MONTHS.indexOf(each));
      expect({ ...read, figures: agreed, months: expected.months && months(read.months) }, sentence).toEqual({
        ...expected,
        figures,
        months: expected.months && months(expected.months),
      });
    });
    fc.assert(property, { seed: 18, numRuns: 400 });
    expect(stated.size).toBe(9);
  });
});
