import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startFootnote } from "../../support/in-process.ts";
import { loadSaas, SAAS_MODEL, SAAS_QUESTIONS } from "../../support/saas/index.ts";
import { answering, combine, fields, monthOf, query } from "./script.ts";

let footnote, saas;
beforeAll(async () => {
  saas = await loadSaas();
  const shop = { url: await saas.readerUrl(), semantic: SAAS_MODEL, sql: false };
  footnote = await startFootnote({ shop, settings: { plainQuestions: false } });
});
afterAll(() => footnote.close().then(saas.drop));

const between = (field: string, value: string, end: string) => ({ field, predicate: "between", value, value_end: end });
const gold = (words: string) => saas.query(SAAS_QUESTIONS.find(({ question }) => question.includes(words)).sql);

it("gives the gold for revenue against an attached file of targets", async () => {
  const data = readFileSync(new URL("../../support/saas/targets.csv", import.meta.url));
  const revenue = {
    ...fields(monthOf("Invoice Date"), "Revenue"),
    filters: [between("Invoice Date", "2026-09-01", "2026-11-30")],
  };
  const sql = `select r1."Month", "Revenue", revenue_target_usd, "Revenue" / revenue_target_usd as attainment
    from r1 join targets on targets.month = r1."Month" order by 1`;
  const run = await footnote.ask(
    "Revenue against these targets, September to November 2026",
    answering(
      [query(revenue), combine(sql, [{ name: "attainment", format: "percent" }])],
      {
        kind: "compare",
        column: "Revenue",
        where: { Month: "2026-11" },
        against: { column: "revenue_target_usd" },
        as: "percent",
      },
      { kind: "count", column: "Revenue", test: "<", against: { column: "revenue_target_usd" } },
      { kind: "total", column: "Revenue" },
    ),
    { attachments: [{ name: "targets.csv", data }] },
  );
  const { rows } = await gold("Revenue against target");
  expect(rows).toHaveLength(3);
  expect(
    run.answer.rows.map(([, usd, target, share]) => [Number(usd).toFixed(2), target, (share * 100).toFixed(1)]),
  ).toEqual(rows.map((row) => [row.revenue_usd, row.target_usd, row.attainment_pct]));
  expect(run.claims).toHaveLength(3);
});

it("gives the gold for cohort retention, from two staged specs", async () => {
  const signups = {
    ...fields("Domain", monthOf("Signup Date", "Cohort"), "Signups"),
    filters: [between("Signup Date", "2026-01-01", "2026-10-31")],
  };
  const activity = {
    ...fields("Domain", monthOf("Event Date"), "Events"),
    filters: [
      between("Event Date", "2026-01-01", "2026-11-30"),
      { field: "Event", predicate: "in_list", value: ["login", "feature_used"] },
    ],
  };
  const sql = `with sizes as (select "Cohort", count(*) as accounts from r1 group by 1)
    select "Cohort", date_diff('month', "Cohort", "Month") as months_since_signup, count(*) / any_value(accounts) as retention
    from r1 join r2 using ("Domain") join sizes using ("Cohort") where "Month" > "Cohort" group by 1, 2 order by 1, 2`;
  const run = await footnote.ask(
    "Monthly activity retention for the January to October 2026 signup cohorts",
    answering(
      [
        query(signups, { stage: true }),
        query(activity, { stage: true }),
        combine(sql, [{ name: "retention", format: "percent" }]),
      ],
      { kind: "rank", column: "retention", end: "highest", where: { months_since_signup: 1 } },
    ),
  );
  const { rows } = await gold("signup cohorts");
  expect(rows).toHaveLength(55);
  expect(run.answer.rows.map(([, months, share]) => [months, (share * 100).toFixed(1)])).toEqual(
    rows.map((row) => [row.months_since_signup, row.retention_pct]),
  );
  expect(run.claims[0].text).toMatch(/^May 2026 and Sep 2026 tie .* at 98% each/);
  expect(run.text).not.toMatch(/too high|written into the query/);
});
