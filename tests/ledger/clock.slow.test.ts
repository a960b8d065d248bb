import { expect, it, onTestFinished, vi } from "vitest";
import { createLog } from "../../src/config/log.ts";
import { clockWarning } from "../../src/ledger/clock.ts";
import { openLedger } from "../../src/ledger/ledger.ts";
import { runCommand, startServe } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";
import { createDatabase } from "../support/postgres.ts";
import { answerRevenue } from "../support/shop.ts";
import { wrongClock } from "../support/wrong-clock.ts";

const OUT_BY_MS = 20 * 60_000;

it("answers a fresh question with the bot's clock behind and the worker's ahead, and warns of it", async () => {
  const { env, slack, ledger, remove } = await createInstallation({ script: answerRevenue(null) });
  onTestFinished(remove);
  const [bot, worker, doctor] = await Promise.all([
    startServe({ ...env, ...wrongClock(-OUT_BY_MS) }, "bot"),
    startServe({ ...env, ...wrongClock(OUT_BY_MS) }, "worker"),
    runCommand(["doctor"], { env: { FOOTNOTE_LEDGER_URL: ledger.url, ...wrongClock(OUT_BY_MS) } }),
  ]);
  onTestFinished(async () => {
    await Promise.all([bot.stop("SIGKILL"), worker.stop("SIGKILL")]);
  });

  const event = slack.mention("Which countries bring in the most revenue?");
  await expect.poll(async () => (await slack.deliver(event, bot.events)).acknowledged).toBe(true);
  await expect.poll(() => slack.answers(event.channel, event.ts).at(-1)?.reading).toContain("USA led with 523.06");
  const { rows } = await ledger.query(
    "select max(abs(extract(epoch from now() - at)))::int as off from footnote.events",
  );
  expect(rows[0].off).toBeLessThan(300);
  expect(doctor.stdout).toMatch(/warn +clock: This machine's clock is 20 minutes ahead of the ledger's/);
  expect(bot.output.stderr).toContain("20 minutes behind the ledger's");
});

it("keeps the ledger's time when this machine's clock is changed under it", async () => {
  const database = await createDatabase();
  onTestFinished(() => database.drop());
  const ledger = await openLedger(database.url, createLog({ level: "silent", secrets: [] }));
  onTestFinished(() => ledger.close());
  expect(clockWarning(ledger)).toBeNull();

  const realNow = Date.now.bind(Date);
  vi.spyOn(Date, "now").mockImplementation(() => realNow() + OUT_BY_MS);
  expect(Math.abs(ledger.now() - realNow())).toBeLessThan(10_000);
  expect(clockWarning(ledger)).toContain("20 minutes ahead");
  vi.restoreAllMocks();

  // After a sleep it is the count of elapsed time that is wrong.
  const realElapsed = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => realElapsed() - OUT_BY_MS);
  while (Math.abs(ledger.now() - realNow()) > 10_000) await ledger.query("select");
  expect(clockWarning(ledger)).toBeNull();
});
