import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { keptToTheRules, startScene } from "../kinds/schedule/scene.ts";
import { present, read } from "../support/shop.ts";

let scene;
beforeAll(async () => void (scene = await startScene()));
afterAll(() => scene.close());
beforeEach(async () => {
  await scene.shop.query("delete from refunds");
  scene.nextChannel();
  scene.setTime("2025-06-10T12:00Z");
});
afterEach(() => keptToTheRules(scene));

const facts = (...list: object[]) => ({ name: "compose_report", input: { facts: list } });

/** A refund in each of the last `count` months up to June 2025, which is not over. `n` is 0 for June, and falls from there. */
const monthly = (count: number, amount: string) =>
  scene.shop.query(`insert into refunds (day, reason, amount)
    select date '2025-06-05' + n * interval '1 month', 'Late', ${amount} from generate_series(1 - ${count}, 0) n`);
const SEASONAL = "case when n = 0 then 1 else 1000 + (n + 36) % 3 * 10 + ((n + 36) % 12 = 6)::int * 500 end";

it("forecasts with no model, from the whole months alone, and posts the picture with the answer", async () => {
  await monthly(37, SEASONAL);
  const answer = await scene.say("forecast refunded for the next 6 months");
  expect(answer.reading).toMatch(/forecast of refunded from Jul 2025 to Dec 2025 is about \$6,560, with an 80% chance/);
  expect(answer.reading).toMatch(/For Dec 2025 alone it is about \$1,500 .*off by 0% on average/s);
  expect(answer.reading).toContain("36 months of history, Jun 2022 to May 2025");
  expect([answer.images.length, answer.history.length, scene.model.requests]).toEqual([1, 1, []]);
  expect(answer.buttons.map(({ label }) => label)).not.toContain("Pin");
});

it.each([
  ["short", 9, "1000", /too short to forecast: looking 7 months ahead takes 14 whole months of it, and there are 8/],
  ["erratic", 37, "1 + power(abs(hashint4(n)) % 10, 4)", /too erratic to forecast by month/],
])("makes no forecast from a history that is too %s", async (_, count, amount, words) => {
  await monthly(count, amount);
  const run = await scene.ask("forecast refunded for the next 6 months", [
    [
      {
        name: "run_query",
        input: {
          spec: {
            projections: [
              { field: "Refund Date", decorators: [{ type: "truncate", grain: "month" }] },
              { field: "Refunded" },
            ],
          },
        },
      },
    ],
    [{ name: "forecast", input: { result: "r2", periods: 6 } }],
    [{ name: "decline", input: { reason: "not_in_data", message: "It cannot be forecast." } }],
  ]);
  expect(run.replies.at(-2)).toMatch(words);
});

it("does not take a month that the filter leaves out for a month of nothing", async () => {
  await monthly(37, "1000");
  const spec = {
    projections: [{ field: "Refund Date", decorators: [{ type: "truncate", grain: "month" }] }, { field: "Refunded" }],
    filters: [{ field: "Refund Date", predicate: "does_not_equal", value: "2025-03" }],
  };
  const run = await scene.ask("What may refunds come to, if March was a fluke?", [
    [
      { name: "run_query", input: { spec } },
      { name: "forecast", input: { result: "r1", periods: 1 } },
    ],
    [
      present("r2", { type: "bar", x: "Refund Date", y: ["forecast"], caption: "Refunds" }),
      facts({ kind: "forecast", result: "r2" }),
    ],
  ]);
  expect(run.replies.join()).toContain("the period before stood in for Mar 2025");
});

it("forecasts a model's own statement, and lets no other fact or chart pass an estimate off as a figure", async () => {
  await monthly(37, SEASONAL);
  const run = await scene.ask(
    "Wie geht es mit den Erstattungen weiter?",
    [
      [
        read("select date_trunc('month', day)::date as month, sum(amount) as betrag from refunds group by 1"),
        { name: "forecast", input: { result: "r1", periods: 1 } },
      ],
      [
        present("r2", { type: "bar", x: "month", y: ["high"], caption: "Erstattungen" }),
        facts({ kind: "value", result: "r2", column: "forecast" }),
      ],
      [{ name: "compose_report", input: { facts: [{ kind: "forecast", result: "r2" }], language: "de" } }],
    ],
    { as: "U0ADMIN" },
  );
  expect(run.codes).toEqual([null, null, null, "FACT_MEANINGLESS", null]);
  expect(run.claims[0].text).toMatch(/^Prognose für Betrag im Juli 2025: etwa 1\.010, mit 80\s% Wahrscheinlichkeit/);
});

it("alerts on an unusual day with its why, and not on a weekend that is always quiet or empty", async () => {
  await scene.shop.query(`insert into refunds (day, reason, amount)
    select day, reason, 10 from generate_series(date '2025-03-01', '2025-06-16', '1 day') day,
      unnest(array['Late', 'Broken', 'Wrong size']) reason,
      generate_series(1, case when day = '2025-06-16' and reason = 'Broken' then 90
        when extract(isodow from day) > 5 then 4 else 20 end + abs(hashtext(reason || day::date)) % 3)
    where extract(isodow from day) < 7`);
  const proposal = await scene.schedule("alert me when daily refunds are unusual");
  expect(proposal.reading).toMatch(
    /Daily refunds outside the usual range.*usual range for it is \d+ to \d+.*would not set it off/s,
  );
  await scene.passTo("2025-06-16T09:01Z");
  expect(scene.posts()).toEqual([]);
  await scene.passTo("2025-06-17T09:01Z");
  const [alert, ...more] = scene.posts();
  expect(alert.reading).toMatch(
    /Alert: .*Mon 16 Jun 2025: 13\d.*Between 9 Jun 2025 and 16 Jun 2025.*Broken stands out/s,
  );
  expect([JSON.stringify(alert.blocks), more]).toEqual([expect.stringContaining("Usual range, at the end"), []]);
  await scene.forgetSchedules();
});

it("shows up to three results in one post, each under what is said of it", async () => {
  await monthly(4, "100 + n");
  const trend = { type: "headline", x: "month", y: ["refunded"], caption: "Refunded by month" };
  const byMonth =
    "select date_trunc('month', day)::date as month, sum(amount) as refunded from refunds group by 1 order by 1";
  const replies: string[] = [];
  scene.model.setScript((request) => {
    replies.push(JSON.stringify(request.body.messages.at(-1)));
    return [
      [
        read("select reason, count(*) as refunds from refunds group by 1"),
        read(byMonth),
        read("select id, amount from refunds"),
        read("select 1 + count(*) from refunds"),
      ],
      [
        present("r1"),
        present("r2", { ...trend, target: 99 }),
        present("r2", { ...trend, target: 95 }),
        present("r3", { type: "bar", x: "id", y: ["amount"], caption: "Each refund" }),
        present("r4"),
      ],
      [facts({ kind: "record", result: "r1" }, { kind: "count", result: "r3" }, { kind: "series", result: "r2" })],
    ][request.turn];
  });
  await scene.say("Tell me about the late refunds, given our aim of 95", { user: "U0ADMIN" });
  const answer = scene.directTo("U0ADMIN").at(-1);
  expect(replies[2]).toMatch(/a number that the question gives.*Already presented: r1, r2 and r3/s);
  expect([answer.images.length, answer.history.length]).toEqual([2, 1]);
  expect(JSON.stringify(answer.blocks)).toMatch(
    /Late.*\[3\].*Headline with trend.*May 2025: 99, \+1% vs.*Target: 95.*4 refunds.*Bar chart/s,
  );
});
