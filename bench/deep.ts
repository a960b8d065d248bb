// How long a deep run with eight mapped steps takes against one with a single mapped step, when a model call takes 1 s.
// Run with `npx tsx bench/deep.ts [ROUNDS]`.
import { cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { withLifetime } from "../src/cli/lifetime.ts";
import { prepareSites } from "../tests/chaos/prepare-sites.ts";
import { createSite, type Site } from "../tests/chaos/site.ts";
import { deepScript, EACH, plan, QUESTION, RANK } from "../tests/kinds/deep/script.ts";

const MODEL_MS = 1_000;
const MOST_RATIO = 1.5;
const PATIENCE_MS = 120_000;
const ROUNDS = Number(process.argv[2] ?? 5);
const FIVE_MORE_COUNTRIES = `
  insert into customers select 4 + n, 'Shop ' || name, name, null
  from unnest(array['Chile', 'Ghana', 'Japan', 'Kenya', 'Nepal']) with ordinality as country (name, n);
  insert into orders select 6 + id, id, '2025-01-01', id from customers where id > 4;`;

async function measure({ slack, model, serve, query }: Site) {
  const [bot] = await Promise.all([serve("bot"), serve("worker"), serve("worker")]);

  /** From the question reaching the bot to the answer standing in its thread. */
  async function secondsFor(items: number): Promise<number> {
    const script = deepScript({ plan: () => plan(RANK, { ...EACH, forEach: { ...EACH.forEach, most: items } }) });
    model.setScript((request) => sleep(MODEL_MS).then(() => script(request)));
    const event = slack.mention(QUESTION);
    const start = performance.now();
    await slack.deliver(event, bot.events, { timeoutMs: PATIENCE_MS });
    await slack.waitFor(() => slack.answers(event.channel, event.ts)[0]?.reading.includes("USA led"), PATIENCE_MS);
    const seconds = (performance.now() - start) / 1_000;
    const answered = await query(
      "select from footnote.runs where status = 'answered' and parent = (select id from footnote.runs where admission_key ~ $1)",
      [event.ts],
    );
    if (answered.length !== items + 1) throw new Error(`${answered.length} of ${items + 1} steps were answered.`);
    return seconds;
  }

  await secondsFor(8);
  const [one, eight]: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    one.push(await secondsFor(1));
    eight.push(await secondsFor(8));
  }
  return [one, eight].map((times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)]);
}

if (!Number.isInteger(ROUNDS) || ROUNDS < 1) throw new Error("ROUNDS must be a whole number, at least 1.");
await withLifetime(async (lifetime) => {
  await prepareSites(lifetime);
  for (const backend of ["postgres", "redis"] as const) {
    const site = await createSite({ backend, sql: FIVE_MORE_COUNTRIES });
    const [one, eight] = await measure(site).finally(site.remove);
    const times = `one mapped step ${one.toFixed(2)} s, eight ${eight.toFixed(2)} s`;
    console.log(
      `${backend} queue: ${times}, ratio ${(eight / one).toFixed(2)} (medians of ${ROUNDS}, after a warm-up)`,
    );
    if (eight / one > MOST_RATIO) process.exitCode = 1;
  }
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`);
});
