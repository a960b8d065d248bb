import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createSite } from "../../tests/chaos/site.ts";
import { builtMain } from "../../tests/support/build.ts";
import type { InstallationOptions } from "../../tests/support/installation.ts";

export type Backend = "postgres" | "redis";
export type Stage = Awaited<ReturnType<typeof openStage>>;
/** Footnote or the baseline: whatever takes Slack's events at a URL. */
export type Side = { readonly events: string };

const PATIENCE_MS = 90_000;
/** An answer is followed by calls that clear up in its thread. */
const THREADS_KEPT = 20;
const PEOPLE = Array.from({ length: 250 }, (_, n) => ({ id: `U0BENCH${n}`, name: `Person ${n}` }));
const PROBE = `--expose-gc --import=${new URL("probe.mjs", import.meta.url).href}`;

/** One Slack stand-in without rate limits, one scripted model and one shop, for Footnote and the baseline to share. */
async function openStage(options: InstallationOptions) {
  const site = await createSite({ ...options, slack: { people: PEOPLE }, recordRequests: false });
  const { slack } = site;
  const awaited = new Map<string, { says: RegExp; done(reading: string): void }>();
  const baselines: ReturnType<typeof spawn>[] = [];
  const answeredThreads: string[] = [];
  let asked = 0;

  slack.onCall(({ method, args }) => {
    if (method !== "chat.postMessage" && method !== "chat.update") return;
    const message = slack.messages.findLast((each) =>
      args.ts ? each.ts === args.ts : each.threadTs === args.thread_ts,
    );
    const waiter = message && awaited.get(message.threadTs);
    if (waiter?.says.test(message.reading)) waiter.done(message.reading);
  });

  /** The stand-in searches all that it holds on every call, and must not get slower as a benchmark goes on. */
  function forget(latest: string) {
    answeredThreads.push(latest);
    if (answeredThreads.length <= THREADS_KEPT) return;
    const thread = answeredThreads.shift();
    const kept = slack.messages.filter(({ ts, threadTs }) => ts !== thread && threadTs !== thread);
    slack.messages.splice(0, Infinity, ...kept);
    slack.calls.length = 0;
  }

  /** Mentions the bot in a new thread, and waits until its message there `says` the answer. */
  async function ask(
    side: Side,
    {
      text = "Which country brings the most revenue?",
      says = /^USA .*523\.06/,
      user = PEOPLE[asked++ % PEOPLE.length].id,
    } = {},
  ) {
    const event = slack.mention(text, { user });
    const start = performance.now();
    let timer: NodeJS.Timeout;
    const answered = new Promise<number>((resolve, reject) => {
      awaited.set(event.ts, { says, done: () => resolve(performance.now() - start) });
      const seen = () => slack.answers(event.channel, event.ts).map(({ reading }) => reading);
      timer = setTimeout(() => reject(new Error(`“${text}” got ${JSON.stringify(seen())}`)), PATIENCE_MS).unref();
    });
    const { acknowledged, ms: ackMs } = await slack.deliver(event, side.events, { timeoutMs: PATIENCE_MS });
    if (!acknowledged) throw new Error(`“${text}” was not acknowledged.`);
    const ms = await answered.finally(() => clearTimeout(timer));
    // A progress message goes only after the answer has come.
    const messages = slack.answers(event.channel, event.ts).filter(({ reading }) => says.test(reading));
    awaited.delete(event.ts);
    forget(event.ts);
    return { ms, ackMs, messages: messages.length, pictures: messages[0].images.length };
  }

  async function footnote(role = "all", env = {}) {
    const served = await site.serve(role, {
      NODE_OPTIONS: `${PROBE} ${process.env["BENCH_NODE_OPTIONS"] ?? ""}`,
      ...env,
    });
    let probes = 0;
    async function memory(): Promise<NodeJS.MemoryUsage & { peakRss: number }> {
      served.child.kill("SIGUSR2");
      return JSON.parse((await served.printed(new RegExp(`memory ${++probes} (.*)\\n`)))[1]);
    }
    return { ...served, memory };
  }

  async function baseline(): Promise<Side> {
    const child = spawn(process.execPath, [fileURLToPath(new URL("baseline.mjs", import.meta.url)), builtMain()], {
      env: { ...site.env, SHOP_URL: site.shop.readerUrl },
      stdio: ["ignore", "pipe", "inherit"],
    });
    baselines.push(child);
    const [port] = await once(child.stdout, "data");
    return { events: `http://127.0.0.1:${Number(port)}/slack/events` };
  }

  async function remove() {
    for (const child of baselines) child.kill();
    await Promise.all(site.commands.map((command) => command.stop()));
    await site.remove();
  }
  return { ...site, ask, footnote, baseline, remove };
}

/** A figure counts only if neither stand-in had anything to refuse. */
export async function onStage<Value>(options: InstallationOptions, measure: (stage: Stage) => Promise<Value>) {
  const stage = await openStage(options);
  try {
    const value = await measure(stage);
    const [violation] = [...stage.slack.violations, ...stage.model.violations];
    if (violation) throw new Error(`A stand-in refused a call: ${violation}`);
    return value;
  } finally {
    await stage.remove();
  }
}

/** Does `work` `count` times, `atOnce` at a time. */
export async function repeat<Value>(count: number, atOnce: number, work: (n: number) => Promise<Value>) {
  const values: Value[] = [];
  let next = 0;
  async function lane() {
    for (let n = next++; n < count; n = next++) values[n] = await work(n);
  }
  await Promise.all(Array.from({ length: atOnce }, lane));
  return values;
}
