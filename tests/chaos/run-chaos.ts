import { setMaxListeners } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withLifetime } from "../../src/cli/lifetime.ts";
import { seededRandom } from "../../src/sample/random.ts";
import { startTeamsServer } from "../support/teams-server/index.ts";
import { startTracker } from "../support/tracker-server.ts";
import { openChats } from "./chat.ts";
import { injectFaults, LEASE_SECONDS } from "./faults.ts";
import { startFleet } from "./fleet.ts";
import { judge, LEDGER_RUNS } from "./judge.ts";
import { judgeSequels } from "./judge-sequels.ts";
import { startPeople } from "./people.ts";
import { createProvider, PRICES } from "./provider.ts";
import { ASKERS, CHANNELS, planQuestions, takingsSql } from "./questions.ts";
import { createSite, type Site } from "./site.ts";
import { startSource } from "./source.ts";

const QUESTION_EVERY_MS = 250;
const FAULT_EVERY_MS = 3_000;
const SHORTEST_SPAN_MS = 20_000;
/** After the last question. What is unfinished by then counts against Footnote. */
const SETTLE_MS = 420_000;

const OWED = `
  select from footnote.deliveries where not settled
  union all select from footnote.schedules where paused is null and next_at < now() limit 1`;

const UNFINISHED = `
  select id, state, runs.epoch, last_seq, progress,
    array(select type || ' ' || date_trunc('second', now() - at) || ' ago' from footnote.events
          where run_id = id order by seq desc limit 3) as latest
  from footnote.runs join footnote.deliveries on run_id = id where not settled order by number limit 10`;

export interface ChaosOptions {
  readonly backend: "postgres" | "redis";
  /** Fixes the questions and the faults. What a fault hits also depends on timing. */
  readonly seed: number;
  readonly count: number;
  /** A folder for the log of every process. */
  readonly logs?: string;
  readonly signal?: AbortSignal;
}

export type ChaosReport = Awaited<ReturnType<typeof runChaos>>;

export function runChaos({ backend, seed, count, logs, signal: interrupted }: ChaosOptions) {
  const random = seededRandom(seed);
  const spanMs = Math.max(SHORTEST_SPAN_MS, count * QUESTION_EVERY_MS);
  const questions = planQuestions(count, spanMs, random);
  const provider = createProvider(questions, seededRandom(seed + 1));
  const budget = { runUsd: 2, userDailyUsd: Math.max(8, count / 20) };

  return withLifetime(async (lifetime) => {
    const [source, teams, tracker] = await Promise.all([
      startSource(takingsSql(count)),
      startTeamsServer(),
      startTracker(),
    ]);
    for (const end of [source.remove, () => teams.close(), () => tracker.close()]) lifetime.onEnd(end);
    const calls = [];
    tracker.intercept = (body) => {
      if (body?.method === "tools/call") calls.push({ input: body.params.arguments, at: Date.now() });
    };
    const timeZone = zoneAtNoon();
    const site = await createSite({
      backend,
      ownLedger: true,
      script: provider.script,
      shop: { url: source.url },
      env: teams.env,
      slack: { people: ASKERS.map((id) => ({ id, name: id, timeZone })), channels: CHANNELS.map((id) => ({ id })) },
      settings: {
        timezone: timeZone,
        mcpServers: { tracker: { url: tracker.url, tools: ["create_issue"] } },
        budget,
        model: { prices: PRICES },
        worker: { leaseSeconds: LEASE_SECONDS, drainSeconds: 1 },
      },
    });
    lifetime.onEnd(site.remove);
    if (logs) lifetime.onEnd(() => saveLogs(site, join(logs, backend)));
    const fleet = await startFleet(site);
    lifetime.onEnd(fleet.retire);

    const startedAt = Date.now();
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), spanMs + SETTLE_MS);
    lifetime.onEnd(() => clearTimeout(timer));
    const signal = AbortSignal.any([limit.signal, ...(interrupted ? [interrupted] : [])]);
    setMaxListeners(0, signal);
    const chats = openChats(site, teams, fleet, signal);
    const people = startPeople(questions, site, chats, seededRandom(seed + 2), signal);
    lifetime.onEnd(people.leave);
    const injecting = injectFaults(
      { site, teams, source, fleet, provider, signal },
      { spanMs, everyMs: FAULT_EVERY_MS, random },
    );
    await Promise.allSettled([injecting, people.asked]);
    const faults = await injecting;
    await settle(site, () => (people.isBusy() ? Date.now() : teams.calls.length), signal);
    interrupted?.throwIfAborted();

    const firsts = questions.filter(({ number, thread }) => number === thread);
    const threads = new Map(firsts.map((first) => [first.number, chats[first.platform].thread(first)]));
    // Copied before the ledger is read, since a run that is still going would seem to have made unrecorded calls.
    const bills = structuredClone(provider.bills);
    const { outages } = source;
    const verdict = judge({ questions, threads, outages, budget, bills, runs: await site.query(LEDGER_RUNS) });
    const sequels = judgeSequels({ questions, chats, calls, ...people });
    const unfinished = await site.query(UNFINISHED);
    const refused = [...site.slack.violations, ...teams.violations, ...site.model.violations];
    return {
      ...verdict,
      breaches: {
        ...verdict.breaches,
        ...sequels.breaches,
        "processes crashed": fleet.crashes.length,
        "invalid requests": refused.length,
      },
      completed: sequels.completed,
      details: [
        ...verdict.details,
        ...sequels.details,
        ...unfinished.map((row) => `Unfinished: ${JSON.stringify(row)}`),
        ...fleet.crashes,
        ...new Set(refused),
      ],
      sent: {
        questions: count,
        "in Teams": questions.filter(({ platform }) => platform === "teams").length,
        threads: threads.size,
        ...people.counts,
        ...chats.counts,
      },
      faults,
      failedModelCalls: provider.state.failedCalls,
      failedSlackCalls: site.slack.calls.filter(({ outcome }) => outcome !== "ok").length,
      budget,
      seconds: Math.round((Date.now() - startedAt) / 1_000),
    };
  });
}

/** Waits until nothing has been owed, Slack has heard nothing and `activity` has not changed, for a whole lease. */
async function settle({ query, slack }: Site, activity: () => number, signal: AbortSignal) {
  let [busyAt, seen] = [Date.now(), activity()];
  while (!signal.aborted && Date.now() - Math.max(busyAt, slack.calls.at(-1).at) < LEASE_SECONDS * 1_000) {
    if ((await query(OWED)).length > 0 || activity() !== seen) busyAt = Date.now();
    seen = activity();
    await sleep(500);
  }
}

/** Keeps midnight, when daily caps start afresh, out of the run. */
function zoneAtNoon(): string {
  const hoursBehind = new Date().getUTCHours() - 12;
  return `Etc/GMT${hoursBehind < 0 ? "" : "+"}${hoursBehind}`;
}

async function saveLogs({ commands }: Site, folder: string) {
  await mkdir(folder, { recursive: true });
  for (const { child, output } of commands) await writeFile(join(folder, `${child.pid}.log`), output.stderr);
}
