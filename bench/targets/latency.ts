import { setTimeout as sleep } from "node:timers/promises";
import { join } from "node:path";
import { ensureSampleShop } from "../../src/sample/ensure-shop.ts";
import {
  BAR,
  claim,
  present,
  query,
  report,
  REVENUE_SPEC,
  revenueScript,
  SHOP_MODEL,
} from "../../tests/support/shop.ts";
import { type Figure, median, ms, times } from "./figure.ts";
import { type Backend, onStage, repeat, type Side, type Stage } from "./stage.ts";

const WARM_UP = 20;
const SLOW_ROUNDS = 5;
/** The plain-question reader cannot read it, so it goes to the model. */
const QUESTION = "Which country would you call our best market?";
const WITH_METRICS = { files: { "shop.model.yml": SHOP_MODEL }, shop: { semantic: "shop.model.yml" } };
const FROM_METRICS = [
  query(REVENUE_SPEC),
  present("r1", { ...BAR, x: "Country", y: ["Revenue"] }),
  report(claim("{Country[highest Revenue]} led with {highest(Revenue)}.")),
];
/** What one side does after it has answered must not be charged to the other. */
const SETTLE_MS = 30;

async function timeChart(stage: Stage, side: Side, question?: Parameters<Stage["ask"]>[1]): Promise<number> {
  const answer = await stage.ask(side, question);
  if (answer.pictures !== 1) throw new Error("The answer came without its chart.");
  await sleep(SETTLE_MS);
  return answer.ms;
}

type Turns = readonly (readonly object[])[];

/** Footnote's median time and the baseline's, as they take turns. The baseline always makes two calls. */
async function race(stage: Stage, ownTurns: Turns) {
  const sides = [
    { side: await stage.footnote(), turns: ownTurns },
    { side: await stage.baseline(), turns: revenueScript() },
  ];
  async function inTurn(rounds: number, delayMs: number) {
    const taken = await repeat(rounds * 2, 1, async (n) => {
      const { side, turns } = sides[n % 2];
      let calls = 0;
      stage.model.setScript(({ turn }) => (calls++, { calls: turns[turn], delayMs }));
      const time = await timeChart(stage, side, { text: QUESTION });
      if (calls !== turns.length) throw new Error(`An answer took ${calls} model calls, not ${turns.length}.`);
      return time;
    });
    return sides.map((_, side) => median(taken.filter((_time, n) => n % 2 === side)));
  }
  await inTurn(WARM_UP, 0);
  return inTurn;
}

function againstBaseline(measure: string, most: number, [own, base]: readonly number[]): Figure {
  return {
    measure,
    target: `at most ${times(most)} the baseline`,
    found: `${(own / base).toFixed(3)} × (${ms(own)}, ${ms(base)})`,
    met: own <= most * base,
  };
}

export async function latency(backend: Backend): Promise<Figure[]> {
  const oneCall = await onStage({ backend, ...WITH_METRICS }, async (stage) =>
    (await race(stage, [FROM_METRICS]))(SLOW_ROUNDS, 1_000),
  );
  const [[instant, instantBase], twoCalls] = await onStage({ backend }, async (stage) => {
    const inTurn = await race(stage, revenueScript());
    return [await inTurn(30, 0), await inTurn(SLOW_ROUNDS, 1_000)];
  });
  return [
    againstBaseline("Event to a chart from defined metrics in one call, model at 1 s a call", 0.6, oneCall),
    againstBaseline("The same for ad-hoc SQL, in two calls", 1.03, twoCalls),
    {
      measure: "The same with an instant model",
      target: "at most 150 ms over the baseline",
      found: `${ms(instant - instantBase)} over (${ms(instant)}, ${ms(instantBase)})`,
      met: instant - instantBase <= 150,
    },
  ];
}

const PLAIN_QUESTIONS = [
  "revenue by region",
  "monthly revenue",
  "top 5 products by revenue last quarter",
  "orders by channel",
];

export function plain(backend: Backend): Promise<Figure[]> {
  return onStage({ backend }, async (stage) => {
    const shop = await ensureSampleShop({ home: join(stage.folder, "home"), now: new Date(), timeZone: "UTC" });
    stage.configure({ shop: { url: `sqlite:${shop.location["path"]}`, semantic: shop.semantic } });
    const footnote = await stage.footnote("all", { FOOTNOTE_MODEL: "none" });
    const ask = (n: number) =>
      timeChart(stage, footnote, { text: PLAIN_QUESTIONS[n % PLAIN_QUESTIONS.length], says: /\[1\]/ });
    await repeat(WARM_UP, 1, ask);
    const found = median(await repeat(40, 1, ask));
    return [
      {
        measure: "A plain question on the sample shop, with a chart",
        target: "under 400 ms",
        found: ms(found),
        met: found < 400,
      },
    ];
  });
}
