import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { type Random, seededRandom } from "../../src/sample/random.ts";
import type { Fault as SlackFault } from "../support/slack-server/web-api.ts";
import type { Teams } from "./chat.ts";
import type { Fleet, Member } from "./fleet.ts";
import type { Provider } from "./provider.ts";
import { oneOf } from "./questions.ts";
import type { Site } from "./site.ts";
import type { Source } from "./source.ts";

export const LEASE_SECONDS = 4;
/** Long enough for what a frozen worker holds to be taken over and finished, but not for its calls to time out. */
const FREEZE_MS = 13_000;
const LATE_MS = 9_000;
const FAILED_MODEL_CALLS = 20;

const SLACK_METHODS = ["chat.postMessage", "chat.update", "chat.delete", "conversations.replies", "upload"];
const SLACK_FAULTS: SlackFault[] = [
  { kind: "rate-limit", seconds: 1 },
  { kind: "http", status: 503 },
  { kind: "error", error: "internal_error" },
  { kind: "drop" },
];

const TEAMS_OPERATIONS = ["send", "update", "remove", "member", "openChat"] as const;
/** With no status, the call takes effect and its reply is lost. */
const TEAMS_FAULTS = [{ status: 429, headers: { "retry-after": "1" } }, { status: 502 }, {}];

interface World {
  readonly site: Site;
  readonly teams: Teams;
  readonly source: Source;
  readonly fleet: Fleet;
  readonly provider: Provider;
  readonly signal: AbortSignal;
}

interface Turn extends World {
  readonly random: Random;
  readonly pause: (ms: number) => Promise<void>;
  /** Waits until no other fault has the store in hand. */
  readonly withStore: (harm: () => Promise<unknown>) => Promise<unknown>;
  readonly withSource: Turn["withStore"];
}

/** Each does its harm, and resolves when it has been undone. */
const FAULTS: Record<string, (turn: Turn) => Promise<unknown>> = {
  "worker killed": (turn) => withMember(turn, "worker", (worker) => turn.fleet.restart(worker, "SIGKILL")),
  "worker stopped": (turn) => withMember(turn, "worker", (worker) => turn.fleet.restart(worker, "SIGTERM")),
  "worker frozen": (turn) =>
    withMember(turn, "worker", async (worker) => {
      // Its posts and updates of the last moment land only after it has been overtaken.
      const slow = { kind: "delay", ms: LATE_MS, times: Infinity } as const;
      await during(turn, 1_000, [
        turn.site.slack.fail("chat.postMessage", slow),
        turn.site.slack.fail("chat.update", slow),
      ]);
      await freeze(turn, worker);
    }),
  "bot killed": (turn) => withMember(turn, "bot", (bot) => turn.fleet.restart(bot, "SIGKILL")),
  "bot frozen": (turn) => withMember(turn, "bot", (bot) => freeze(turn, bot)),
  "queue emptied": ({ site, withStore }) => withStore(site.emptyQueue),
  "Postgres restarted": ({ site: { postgres }, random, pause, withStore }) =>
    withStore(async () => {
      await postgres.stop(oneOf(["shutdown", "crash"], random));
      await pause(random.between(500, (LEASE_SECONDS + 2) * 1_000));
      await postgres.start();
    }),
  "Redis restarted": ({ site, random, pause, withStore }) =>
    withStore(async () => {
      await site.stopRedis();
      await pause(random.between(500, 3_000));
      await site.startRedis();
    }),
  "source restarted": ({ source, random, pause, withSource }) =>
    withSource(() => source.restart(oneOf(["shutdown", "crash"], random), () => pause(random.between(100, 1_000)))),
  // These three count calls rather than seconds, so that they hit something however quiet the moment.
  "Slack failing": async ({ site: { slack }, random }) => {
    slack.disconnect("drop");
    slack.fail(oneOf(SLACK_METHODS, random), { kind: "hang" });
    for (const method of SLACK_METHODS) {
      // An upload's address answers with a status alone.
      const faults = SLACK_FAULTS.filter(({ kind }) => method !== "upload" || kind !== "error");
      for (const fault of faults) if (random.chance(0.6)) slack.fail(method, { ...fault, times: 2 });
    }
  },
  "Teams failing": async ({ teams, random }) => {
    for (const operation of TEAMS_OPERATIONS)
      for (const fault of TEAMS_FAULTS) if (!fault.status || random.chance(0.4)) teams.fail(operation, fault);
  },
  "model failing": async ({ provider }) => void (provider.state.failuresOwed += FAILED_MODEL_CALLS),
};

async function during({ pause }: Turn, ms: number, remedies: (() => unknown)[]) {
  await pause(ms);
  for (const remedy of remedies) remedy();
}

function freeze(turn: Turn, { process }: Member) {
  process?.child.kill("SIGSTOP");
  return during(turn, FREEZE_MS, [() => process?.child.kill("SIGCONT")]);
}

async function withMember({ fleet, random, pause }: Turn, role: Member["role"], harm: (it: Member) => Promise<void>) {
  const free = () => fleet.members.filter((each) => each.role === role && each.process && !each.taken);
  // One is always spared, or on a slow machine faults would come faster than processes can start.
  while (free().length < 2) await pause(100);
  const member = oneOf(free(), random);
  member.taken = true;
  await harm(member);
  member.taken = false;
}

/** Deals out faults from a shuffled deck, so that each kind occurs and they overlap. Returns how many of each. */
export async function injectFaults(world: World, plan: { spanMs: number; everyMs: number; random: Random }) {
  const { spanMs, everyMs, random } = plan;
  const kinds = Object.keys(FAULTS).filter((kind) => world.site.redis || kind !== "Redis restarted");
  const total = Math.max(kinds.length, Math.round(spanMs / everyMs));
  const counts = Object.fromEntries(kinds.map((kind) => [kind, 0]));
  const pause = (ms: number) => sleep(ms, undefined, { signal: world.signal });
  const [withStore, withSource] = [pLimit(1), pLimit(1)];

  const deck: string[] = [];
  const dealt = Array.from({ length: total }, async (_, index) => {
    if (deck.length === 0) deck.push(...kinds);
    const [kind] = deck.splice(random.between(0, deck.length - 1), 1);
    const own = seededRandom(random.between(0, 2 ** 31));
    await pause((spanMs * (index + random.fraction())) / total);
    await FAULTS[kind]({ ...world, random: own, pause, withStore, withSource });
    counts[kind]++;
  });
  // Even after a failure, none may be left in the middle of starting a server.
  await Promise.allSettled(dealt);
  await Promise.all(dealt);
  return counts;
}
