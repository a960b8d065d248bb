import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { readQuestion } from "../../src/reader/read-question.ts";
import { CONTEXT, modelOf, valueOf } from "../semantic/support/engines.ts";
import { wideModel } from "../semantic/support/wide-model.ts";
import { PASSED, READ } from "./questions.ts";
import { brief, STORE } from "./store.ts";

const cases = (table: typeof READ) =>
  Object.entries(table).flatMap(([key, questions]) => questions.map((question) => [question, key]));
const QUESTIONS = Object.values(READ).flat();

function outcomeOf(question: string, context = STORE) {
  const read = readQuestion(question, context);
  return read.ok ? brief(read.value.spec) : `${read.code}: ${read.message}`;
}

function passOf(question: string, context = STORE) {
  const read = readQuestion(question, context);
  if (read.ok) throw new Error(`"${question}" was read as ${brief(read.value.spec)}`);
  return read;
}

describe("what it reads", () => {
  it.each(cases(READ))("%s", (question, spec) => {
    expect(outcomeOf(question)).toBe(spec);
  });

  it("gives plain JSON, and a spec that plans for SQLite too", () => {
    for (const question of QUESTIONS) {
      const reading = valueOf(readQuestion(question, STORE), question);
      expect(JSON.parse(JSON.stringify(reading))).toStrictEqual(reading);
      expect(planQuery(STORE.model, reading.spec, { ...CONTEXT, dialect: "sqlite" }).ok, question).toBe(true);
    }
  });

  it("restates each question in words that read the same", () => {
    for (const question of QUESTIONS) {
      const reading = valueOf(readQuestion(question, STORE), question);
      expect(outcomeOf(reading.question), reading.question).toBe(brief(reading.spec));
    }
  });

  it("takes the year from the clock in the configured zone", () => {
    const newYear = { ...STORE, now: new Date("2024-12-31T20:00:00Z") };
    expect(outcomeOf("revenue in March last year", newYear)).toBe("Revenue | Order Date @ 2023-03");
    expect(outcomeOf("revenue in March last year", { ...newYear, timeZone: "Asia/Tokyo" })).toBe(
      "Revenue | Order Date @ 2024-03",
    );
  });

  it.each([
    ["revenue in March", "Order Date @ 2025-03"],
    ["revenue in April", "Order Date @ 2025-04"],
    ["revenue in June", "Order Date @ 2024-06"],
    ["Q3 revenue", "Order Date @ 2024-Q3"],
    ["revenue from November to February", "Order Date between 2024-11 2025-02"],
    ["revenue from Q1 to March", "Order Date between 2025-Q1 2025-03"],
    ["revenue from January to June", "Order Date between 2025-01 2025-06"],
  ])("takes %j for the latest that has begun, and notes that", (question, period) => {
    expect(outcomeOf(question)).toBe(`Revenue | ${period}`);
    expect(readQuestion(question, STORE)).toMatchObject({ value: { isYearless: true } });
  });

  it("begins a range that crosses New Year in the year before the one that ends it", () => {
    expect(outcomeOf("revenue from November to February 2025")).toBe("Revenue | Order Date between 2024-11 2025-02");
  });

  it("finds one field among 500, and one value among 50,000", () => {
    const owners = (table: number) => Array.from({ length: 1_000 }, (_, at) => `Person ${table}x${at}`);
    const values = new Map(Array.from({ length: 50 }, (_, table) => [`Owner ${table}`, owners(table)]));
    const wide = { ...STORE, model: modelOf(wideModel(50)), values };
    expect(outcomeOf("turnover 49 by region 16 for person 5x999 last month", wide)).toBe(
      "Region 16, Amount 49 | Owner 5 = Person 5x999 | Date 0 @ last_month",
    );
  });
});

describe("what it passes", () => {
  it.each(cases(PASSED))("%j, for %s", (question) => {
    const { options } = passOf(question);
    for (const option of options) expect(readQuestion(option, { ...STORE, inThread: true }).ok, option).toBe(true);
  });

  it("any question into which a word that it does not know is put", () => {
    const meaningful = fc.constantFrom(
      "median",
      "unique",
      "repeat",
      "net",
      "budgeted",
      "never",
      "weekend",
      "Narnia",
      "37.5",
      "€",
      "≥",
    );
    const invented = fc.stringMatching(/^[a-z]{2,6}zq$/);
    fc.assert(
      fc.property(fc.constantFrom(...QUESTIONS), fc.oneof(meaningful, invented), fc.nat(), (question, word, place) => {
        const words = question.split(" ");
        const pass = passOf(words.toSpliced(place % (words.length + 1), 0, word).join(" "));
        expect(pass.unknown.join(" ")).toContain(word);
        expect(pass.options, "an offer that drops the word").toEqual([]);
      }),
      { seed: 4, numRuns: 400 },
    );
  });

  it("never throws, and plans whatever it reads, on its own words in any order", () => {
    const vocabulary = [
      ...new Set([...QUESTIONS, ...Object.values(PASSED).flat()].flatMap((question) => question.split(" "))),
    ];
    const text = fc.array(
      fc.oneof({ arbitrary: fc.constantFrom(...vocabulary), weight: 9 }, fc.string({ unit: "binary", maxLength: 4 })),
      { maxLength: 6 },
    );
    fc.assert(
      fc.property(fc.constantFrom(...QUESTIONS), text, (question, words) => {
        const read = readQuestion([question, ...words].join(" "), STORE);
        expect(read.ok ? planQuery(STORE.model, read.value.spec, CONTEXT).ok : read.message !== "").toBe(true);
      }),
      { seed: 4, numRuns: 600 },
    );
  });

  it("a value that the asker may not see, without naming it", () => {
    const values = new Map([...STORE.values, ["Country", ["Germany"]]]);
    expect(passOf("revenue in Frence", STORE).options).toEqual(["Revenue where country is France"]);
    expect(JSON.stringify(passOf("revenue in Frence", { ...STORE, values }))).not.toContain("France");
  });

  it("a value that a field with unknown values may also have", () => {
    const values = new Map([...STORE.values].filter(([name]) => name !== "Customer City"));
    expect(passOf("revenue in Paris", { ...STORE, values }).code).toBe("AMBIGUOUS");
  });

  it.each([
    ["revenue ".repeat(51)],
    ["x".repeat(100_000)],
    [`revenue ${"in March ".repeat(20)}`],
    [`revenue in ${"March, ".repeat(20)}`],
    [`${"Phone ".repeat(40)}revenue`],
    [`revenue ${"by city ".repeat(20)}`],
    [`${"Phone Berlin Germany, ".repeat(10)}revenue, orders`],
  ])("a question that is too long or too tangled (%#)", (question) => {
    expect(passOf(question).message.length).toBeLessThan(200);
  });
});

describe("what it says when it passes", () => {
  it.each([
    ["median revenue by channel", "UNKNOWN_WORDS", 'I do not know "median".', ["median"], []],
    [
      "revnue by chanel",
      "UNKNOWN_WORDS",
      'I do not know "revnue" or "chanel".',
      ["revnue", "chanel"],
      ["Revenue by channel"],
    ],
    ["revenue in Costa Rica last year", "UNKNOWN_WORDS", 'I do not know "Costa Rica".', ["Costa Rica"], []],
    [
      "revenue by city",
      "AMBIGUOUS",
      '"city" could be Ship City or Customer City.',
      [],
      ["Revenue by ship city", "Revenue by customer city"],
    ],
    [
      "customers last month",
      "NOT_PLAIN",
      "Customers would go by Signup Date here, which may not be what you mean.",
      [],
      ["Number of customers last month using signup date", "Number of customers for all time"],
    ],
  ])("%s", (question, code, message, unknown, options) => {
    expect(passOf(question)).toMatchObject({ code, message, unknown, options });
  });

  it("offers both meanings of orders per customer", () => {
    expect(
      passOf("orders per customer")
        .options.map((option) => outcomeOf(option))
        .toSorted(),
    ).toEqual(["Customer, Orders", "[Orders] / [Customers]"]);
  });

  it("names the whole of a hyphenated word, and the fields that it did find", () => {
    expect(passOf("first-time buyers by channel")).toMatchObject({
      unknown: ["first-time"],
      mentioned: ["Buyers", "Channel"],
    });
  });
});
