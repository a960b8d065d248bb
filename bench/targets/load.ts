import { setTimeout as sleep } from "node:timers/promises";
import { read, REVENUE_SQL, revenueScript } from "../../tests/support/shop.ts";
import { type Figure, median, percentile, sum, times, whole } from "./figure.ts";
import { type Backend, onStage, repeat, type Side, type Stage } from "./stage.ts";

const TABLE_ANSWER = revenueScript("r1", null);
let statements = 0;
/** No two questions get the same statement, so that nothing learnt about one helps with the next. */
function freshStatements({ turn }: { turn: number }) {
  return turn === 0 ? [read(`${REVENUE_SQL} /* ${statements++} */`)] : TABLE_ANSWER[turn];
}
const IN_FLIGHT = 64;
const ANSWERS = 600;

export function throughput(backend: Backend): Promise<Figure[]> {
  return onStage({ backend, script: freshStatements }, async (stage) => {
    const sides = [await stage.footnote(), await stage.baseline()];
    async function rateOf(side: Side) {
      const start = performance.now();
      await repeat(ANSWERS, IN_FLIGHT, () => stage.ask(side));
      return ANSWERS / ((performance.now() - start) / 1_000);
    }
    const [, ...rounds] = await repeat(4, 1, async () => [await rateOf(sides[0]), await rateOf(sides[1])]);
    const [own, base] = sides.map((_, side) => median(rounds.map((round) => round[side])));
    return [
      {
        measure: "Answers a second, instant model, tables",
        target: "at least 0.30 × the baseline",
        found: `${times(own / base)} (${whole(own)}, ${whole(base)})`,
        met: own >= 0.3 * base,
      },
    ];
  });
}

const EVENTS_A_SECOND = 200;
const SECONDS = 5;
const BURSTS = 3;

/** Each event has its own due time, so a slow acknowledgement holds none of the later ones back. */
async function burst(stage: Stage, side: Side) {
  const sent = EVENTS_A_SECOND * SECONDS;
  const start = performance.now();
  const answers = await repeat(sent, sent, async (n) => {
    const due = start + (n * 1_000) / EVENTS_A_SECOND;
    await sleep(due - performance.now());
    const lateMs = performance.now() - due;
    const answer = await stage.ask(side).catch(() => null);
    return answer?.messages === 1 ? [answer.ackMs + lateMs] : [];
  });
  const answeredOnce = answers.flat();
  return { p99: percentile(answeredOnce, 0.99), lost: sent - answeredOnce.length };
}

export function acknowledgement(backend: Backend): Promise<Figure[]> {
  return onStage({ backend, script: TABLE_ANSWER }, async (stage) => {
    const footnote = await stage.footnote();
    await repeat(500, 16, () => stage.ask(footnote));
    const bursts = await repeat(BURSTS, 1, () => burst(stage, footnote));
    const lost = sum(bursts.map((each) => each.lost));
    return [
      {
        measure: "Acknowledgement, at 200 events a second for 5 s",
        target: "p99 under 250 ms; none lost",
        found: `p99 ${bursts.map(({ p99 }) => whole(p99)).join(", ")} ms; ${lost} lost`,
        met: bursts.every(({ p99 }) => p99 < 250) && lost === 0,
      },
    ];
  });
}
