import { existsSync } from "node:fs";
import { describe, it } from "vitest";
import { asked, customersIn, deepScript, EACH, judge, LEADER, plan, QUESTION, RANK } from "../kinds/deep/script.ts";
import { BACKENDS } from "../support/installation.ts";
import { BAR, claim, present, read, report } from "../support/shop.ts";
import { gate, scenes } from "./recovery-scene.ts";

const setScene = scenes();
const BY_CUSTOMER = { ...BAR, x: "customer", caption: "Revenue by customer" };
/** Three more countries, so that each of two workers with four slots must take some of a wave of five. */
const MORE_COUNTRIES = `
  insert into customers values (5, 'Elm Oy', 'Finland', null), (6, 'Fir AB', 'Sweden', null), (7, 'Gum Pty', 'Australia', null), (8, 'Hazel KG', 'Germany', null);
  insert into orders values (11, 5, '2025-01-01', 30), (12, 6, '2025-01-01', 20), (13, 7, '2025-01-01', 10), (14, 8, '2025-01-01', 5);`;
const FIVE = { ...EACH, forEach: { ...EACH.forEach, most: 5 } };
const threeCharts = () => [
  present("s1.r1", BAR),
  present("s2-usa.r1", BY_CUSTOMER),
  present("s2-germany.r1", BY_CUSTOMER),
  report(claim("USA led with 523.06.", "s1.r1"), claim(LEADER, "s2-usa.r1"), claim("USA had 1.23.", "s1.r1")),
];

describe.concurrent.each(BACKENDS.filter(({ available }) => available))("two workers on $backend", ({ backend }) => {
  it("share a deep run, stop one, and finish one after either is killed", async (context) => {
    const { expect } = context;
    const scene = await setScene(context, {
      backend,
      sql: MORE_COUNTRIES,
      worker: { concurrency: 4, leaseSeconds: 5 },
    });
    const { slack, model, query, until } = scene;
    const [bot, victim] = await Promise.all([scene.serve(), scene.serve("worker")]);
    const mapped = () => model.requests.map(asked).filter(({ stage, item }) => stage === "step" && item);

    model.setScript(
      deepScript({ plan: () => plan(RANK, FIVE), step: ({ item }) => (item ? { hang: true } : undefined) }),
    );
    const stopped = await scene.ask(bot, QUESTION);
    await until(() => mapped().length === 5 && scene.readings(stopped)[0]?.includes("▸ Sweden"));
    expect(scene.readings(stopped)[0]).toMatch(
      /1 of 2 steps done…\n✓ Rank the countries by revenue\n▸ Find who buys in the country\n\s▸ USA/,
    );
    await slack.deliver(slack.press(slack.answers(stopped.channel, stopped.ts)[0], "Stop"), bot.events, {
      timeoutMs: 20_000,
    });
    await until(() => mapped().every(({ signal }) => signal.aborted) && /Stopped/.test(scene.readings(stopped)[0]));
    expect(await query("select from footnote.runs where state <> 'ended'")).toEqual([]);
    await until(
      async () => (await scene.eventsOf(stopped, "step-settled")).filter(({ used }) => used.spent.usd > 0).length === 6,
    );

    const { opened, open } = gate();
    const costly = { calls: [read(customersIn("Finland"))], usage: { inputTokens: 1, outputTokens: 40_000 } };
    const undetermined = [{ name: "decline", input: { reason: "not_in_data", message: "Costs are missing." } }];
    model.requests.length = 0;
    model.setScript(
      deepScript({
        plan: () => plan({ ...RANK, dependsOn: ["s1"] }, FIVE, { ...RANK, id: "s3", goal: "Summarise the findings" }),
        async step({ item, turn, isRetry }) {
          if (isRetry) return [report(claim(LEADER, "s2-germany.r1"))];
          if (item && turn === 0) return undefined;
          if (item) await opened;
          return { France: undetermined, Finland: costly, Sweden: { error: "bad-request" } }[item];
        },
        verify: ({ item, attempt }) => judge(item !== "Germany" || attempt > 0),
        report: threeCharts,
      }),
    );
    const question = await scene.ask(bot, QUESTION);
    await until(() => mapped().filter(({ turn }) => turn === 1).length === 5);
    const held = await query(
      `select from footnote.runs join footnote.events on run_id = id
       where state = 'running' and parent is not null and type = 'started' and facts->>'worker' like $1`,
      [`%:${victim.child.pid}`],
    );
    expect([1, 2, 3, 4]).toContain(held.length);
    await victim.stop("SIGKILL");
    open();

    const answer = await until(() => scene.readings(question).find((text) => text.includes("deep investigation")));
    await expect.poll(() => scene.readings(question)).toHaveLength(1);
    expect(answer).toMatch(/USA led with 523\.06[^]*Alder Works led with 300\.56/);
    for (const notice of [
      "France. Costs are missing",
      "Finland used its share",
      "Sweden failed",
      "left out Australia",
      "1 claim was withheld",
    ])
      expect(answer).toContain(notice);
    expect(answer).not.toContain("stopped early");
    expect(slack.files()).toHaveLength(3);

    // Only the calls that were in flight on the dead worker were made again, and no statement was.
    const repeated = model.requests.map(asked).filter(({ stage, attempt }) => stage !== "verify" && attempt > 0);
    expect(repeated.map(({ stage, turn }) => `${stage} ${turn}`)).toEqual(held.map(() => "step 1"));
    const settled = await scene.eventsOf(question, "step-settled");
    expect(
      Object.fromEntries(
        settled.map(({ step, outcome, attempts, used }) => [step, [outcome, attempts, used.statements]]),
      ),
    ).toEqual({
      s1: ["verified", 1, 1],
      "s2-usa": ["verified", 1, 1],
      "s2-germany": ["verified", 2, 1],
      "s2-france": ["undetermined", 1, 1],
      "s2-finland": ["cut-short", 1, 2],
      "s2-sweden": ["failed", 1, 1],
    });
    expect([model.violations, slack.violations]).toEqual([[], []]);
    const metrics = await (await fetch(`${bot.url}/metrics`)).text();
    const ended = [...metrics.matchAll(/^footnote_runs_total\S+ (\d+)/gm)].map(([, count]) => Number(count));
    expect(ended.reduce((sum, count) => sum + count)).toBe(2);
  });
});

it.concurrent("answers `ask --workflow deep` with further charts, and `runs` shows its steps", async (context) => {
  const { expect } = context;
  const scene = await setScene(context, { sql: MORE_COUNTRIES, script: deepScript({ report: threeCharts }) });
  const asking = await scene.start(["ask", "Look into each", "--workflow", "deep", "--json", "--out", scene.folder])
    .finished;
  const { runId, answer, moreAnswers } = JSON.parse(asking.stdout);
  expect(asking).toMatchObject({ status: 0, stderr: expect.stringContaining("✓ Germany") });
  expect(moreAnswers).toMatchObject([
    {
      result: "s2-usa.r1",
      rows: [
        ["Alder Works", "300.56"],
        ["Birch Supply", "222.50"],
      ],
    },
    { result: "s2-germany.r1" },
  ]);
  expect(new Set([answer, ...moreAnswers].map(({ chart }) => chart.path).filter(existsSync)).size).toBe(3);

  const [one, all] = await Promise.all([
    scene.start(["runs", runId]).finished,
    scene.start(["runs", "--json"]).finished,
  ]);
  expect(one.stdout).toMatch(/^Step +s2-usa: verified, as run_\w+: USA$/m);
  expect(JSON.parse(all.stdout)).toMatchObject([
    { runId, costUsd: expect.closeTo(JSON.parse(asking.stdout).usage.costUsd, 6) },
  ]);
});
