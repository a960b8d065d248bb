import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { startModelServer } from "../support/model-server/index.ts";
import { createDatabase } from "../support/postgres.ts";
import { startSlackServer } from "../support/slack-server/index.ts";
import { readMessage } from "../support/slack-server/read-message.ts";

const DAY_MS = 24 * 3_600_000;
const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");

const pathOf = (name: string) => fileURLToPath(new URL(`0.1.0/${name}`, import.meta.url));
const recording = JSON.parse(readFileSync(pathOf("recording.json"), "utf8"));
const recordedMs = Date.parse(recording.recordedAt);

/** The ids of the recorded runs, by name. */
export const RUNS: Record<string, string> = recording.runs;

/**
 * Moves every stored time on by `shiftMs`, so that leases, deadlines, approvals and retention stand as they did when
 * the release stopped. Times inside prose stay: a model's signed thinking is bound to those bytes.
 */
function shifted(text: string, shiftMs: number): string {
  const later = (ms: number) => new Date(ms + shiftMs).toISOString();
  const counted = (digits: string, unitMs: number) =>
    Math.abs(Number(digits) * unitMs - recordedMs) < DAY_MS ? String(Number(digits) + shiftMs / unitMs) : digits;
  return (
    text
      .replace(/(?<=["'])\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|\+00)(?=["'])/g, (time) => later(Date.parse(time)))
      .replace(/\b\d{13}\b/g, (milliseconds) => counted(milliseconds, 1))
      .replace(/\b\d{10}(?=\.\d{6}\b)/g, (slackSeconds) => counted(slackSeconds, 1_000))
      // The days that an alert remembers move one day less, which leaves it a new day to judge.
      .replace(/(?<="(?:after|judged)":")[\d-]{10}(?=")/g, (day) =>
        later(Date.parse(day) + (recordedMs % DAY_MS) - DAY_MS).slice(0, 10),
      )
  );
}

/** Brings back the installation that the release left, as if it had stopped a moment ago. Nothing is migrated yet. */
export async function restoreRelease() {
  const shiftMs = Math.floor(Date.now() / 1_000) * 1_000 - recordedMs;
  const read = (name: string) => shifted(readFileSync(pathOf(name), "utf8"), shiftMs);
  const linesOf = (name: string) =>
    read(name)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  const home = mkdtempSync(join(tmpdir(), "footnote-release-"));
  const [ledger, shop, model, slack] = await Promise.all([
    createDatabase(),
    createDatabase(),
    startModelServer(),
    startSlackServer({ rateLimits: false, people: recording.people, channels: recording.channels }),
  ]);
  await shop.query(read("shop.sql"));
  // A dump changes its session's settings, so it gets a connection of its own.
  const loader = new pg.Client(ledger.url);
  await loader.connect();
  await loader.query(read("ledger.sql")).finally(() => loader.end());

  slack.scopes.clear();
  for (const scope of recording.scopes) slack.scopes.add(scope);
  for (const file of recording.files) slack.uploads.set(file.id, { ...file, bytes: PNG_SIGNATURE, completedAt: 1 });
  /** As they were posted, whatever becomes of them. */
  const posted = linesOf("slack-messages.jsonl").map((sent) => ({
    ...readMessage(sent.text, sent.blocks),
    history: [],
    ...sent,
  }));
  for (const message of posted.filter(({ ephemeral }) => !ephemeral))
    slack.messages.push({ ...message, history: [readMessage(message.text, message.blocks)] });

  const env = {
    FOOTNOTE_CONFIG: pathOf("footnote.yml"),
    FOOTNOTE_HOME: home,
    FOOTNOTE_LEDGER_URL: ledger.url,
    SHOP_URL: await shop.readerUrl(),
    ...model.env("anthropic"),
    ...slack.env("http"),
    HOST: "127.0.0.1",
    PORT: "0",
  };
  async function remove() {
    await Promise.all([model.close(), slack.close(), ledger.drop(), shop.drop()]);
    rmSync(home, { recursive: true, force: true });
  }
  return { env, ledger, shop, model, slack, posted, linesOf, remove };
}
