import { setTimeout as sleep } from "node:timers/promises";
import { wrongClock } from "../support/wrong-clock.ts";
import type { Served, Site } from "./site.ts";

const RESTART_MS = 500;
const FAILED_STARTS = 30;
const CLOCKS_OUT_BY_MS = 20 * 60_000;

export interface Member {
  readonly role: "bot" | "worker";
  readonly slackMode: "http" | "socket";
  readonly aheadMs: number;
  /** Null between an exit and the next start. */
  process: Served | null;
  /** A fault has it in hand. */
  taken: boolean;
}

/** Two bots, one for each way of hearing from Slack, and three workers, two with wrong clocks. Whichever exits is started again. */
export async function startFleet(site: Site) {
  const member = (role, slackMode = "http", aheadMs = 0): Member => ({
    role,
    slackMode,
    aheadMs,
    process: null,
    taken: false,
  });
  const workers = [0, CLOCKS_OUT_BY_MS, -CLOCKS_OUT_BY_MS].map((aheadMs) => member("worker", "http", aheadMs));
  const members = [member("bot"), member("bot", "socket"), ...workers];
  /** The last words of each process that ended unasked, or badly when asked. */
  const crashes: string[] = [];
  const ended = new WeakSet<Served>();
  let retired = false;

  async function start(each: Member) {
    for (let attempt = 1; !retired; attempt++) {
      try {
        const env = { ...site.slack.env(each.slackMode), ...(each.aheadMs !== 0 && wrongClock(each.aheadMs)) };
        const started = (each.process = await site.serve(each.role, env));
        return void started.finished.then(({ stderr }) => {
          if (retired || ended.has(started)) return;
          crashes.push(stderr.slice(-2_000));
          each.process = null;
          start(each).catch((error) => crashes.push(String(error)));
        });
      } catch (error) {
        // Footnote refuses to start while a store is away.
        if (attempt === FAILED_STARTS) throw error;
        await sleep(RESTART_MS);
      }
    }
  }

  async function restart(each: Member, signal: "SIGKILL" | "SIGTERM") {
    const { process } = each;
    each.process = null;
    ended.add(process);
    const { status, stderr } = await process.stop(signal);
    if (signal === "SIGTERM" && status !== 0 && !retired) crashes.push(stderr.slice(-2_000));
    await sleep(RESTART_MS);
    await start(each);
  }

  await Promise.all(members.map(start));
  return { members, crashes, restart, retire: () => void (retired = true) };
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;
