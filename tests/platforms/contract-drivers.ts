import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { partText } from "../../src/platforms/common/part-text.ts";
import { followThread } from "../../src/platforms/console/follow-thread.ts";
import { addressOf, placeAt } from "../../src/platforms/console/seat.ts";
import { ASKER, COLLEAGUE, personalChat } from "../support/teams-server/tenant.ts";
import { SEAT, type Stage } from "./contract-stage.ts";

/** A message from Footnote, as a person meets it on any platform. */
interface Seen {
  reading: string;
  labels: string[];
  pictures: number;
  /** Pings, links and formatting that would take effect. */
  live: string[];
}

/** A new thread, in which one person acts through the platform's own requests. */
interface Thread {
  /** Writes a message, and returns what sends it. That can be repeated, and says whether it was acknowledged. */
  write(text: string): () => Promise<boolean>;
  /** Presses a button of the latest message that has it. Only Teams' own thumbs take text. */
  press(label: string, typed?: string): Promise<void>;
  /** Presses a button of the latest private reply that has it, after typing into its field. */
  pressPrivately(label: string, typed?: string): Promise<void>;
  /**
   * Returns what presses a button of the latest message that has it now, even once that is gone. `filled` is by the
   * labels of a form's fields, and `forged` changes the button's id. The console has no colleague.
   */
  hold(label: string): Promise<(how?: Pressing) => Promise<void>>;
  /** What everyone there sees, oldest first. */
  messages(): Promise<Seen[]>;
  /** The text of what only this person was shown. */
  privately(): Promise<string>;
  /** The files that this person can get. */
  files(): Promise<Buffer[]>;
  deleteLatest(): Promise<void>;
  /** Deletes what this person wrote last. The console has no way to. */
  deleteQuestion?(): Promise<unknown>;
}

interface Pressing {
  filled?: Record<string, string | string[]>;
  forged?: (id: string) => string;
  byColleague?: boolean;
}

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const offering = (label: string) => (message) => message.buttons.some((button) => button.label === label);
const labelsOf = (buttons) => buttons.map(({ label }) => label);

function inSlack({ slack, url }: Stage): Thread {
  const { channel, ts: thread } = slack.say("A new thread");
  const send = async (event) => (await slack.deliver(event, `${url}/slack/events`, { timeoutMs: 30_000 })).acknowledged;
  const all = () => slack.answers(channel, thread);
  const earlier = slack.ephemerals.length;
  let written;
  return {
    deleteQuestion: () => send(slack.remove(written)),
    write(text) {
      const event = (written = slack.mention(escaped(text), { thread }));
      return () => send(event);
    },
    press: async (label) => expect(await send(slack.press(all().findLast(offering(label)), label))).toBe(true),
    async hold(label) {
      const message = structuredClone(all().findLast(offering(label)));
      return async ({ filled, forged = String, byColleague } = {}) => {
        const event = slack.press(message, label, { filled, user: byColleague ? "U0COLLEAGUE" : undefined });
        event.payload.actions[0].value = forged(event.payload.actions[0].value);
        expect(await send(event)).toBe(true);
      };
    },
    async pressPrivately(label, typed) {
      const reply = await slack.waitFor(() => slack.ephemerals.slice(earlier).findLast(offering(label)));
      expect(await send(slack.press(reply, label, { typed }))).toBe(true);
    },
    messages: async () =>
      all().map(({ reading, buttons, images, pings, markup }) => ({
        reading,
        labels: labelsOf(buttons),
        pictures: images.length,
        live: [...pings, ...markup],
      })),
    privately: async () =>
      slack.ephemerals
        .slice(earlier)
        .map(({ reading }) => reading)
        .join("\n"),
    files: async () => all().flatMap(({ files = [] }) => files.map(({ bytes }) => bytes)),
    deleteLatest: async () => slack.deleteMessage(all().at(-1)),
  };
}

function inTeams({ teams, url }: Stage): Thread {
  const root = teams.say("A new thread");
  const earlier = new Set([...teams.messages, ...teams.files()]);
  const personal = () => teams.answers(personalChat(ASKER)).filter((message) => !earlier.has(message));
  const toasts: string[] = [];
  let written;
  return {
    deleteQuestion: () => teams.deliver(teams.remove(written), url),
    write(text) {
      const activity = (written = teams.mention(escaped(text), { thread: root.id }));
      return async () => (await teams.deliver(activity, url)).status === 200;
    },
    async press(label, typed) {
      const message = teams.answers(root).findLast(offering(label));
      const { body } = await teams.deliver(teams.press(message, label, { typed }), url);
      if (body) toasts.push(body.value);
    },
    async hold(label) {
      const message = { ...teams.answers(root).findLast(offering(label)) };
      return async ({ filled, forged = String, byColleague } = {}) => {
        const activity = teams.press(message, label, { filled, from: byColleague ? COLLEAGUE : ASKER });
        activity.value.action.data.button = forged(activity.value.action.data.button);
        const { body } = await teams.deliver(activity, url);
        if (body) toasts.push(body.value);
      };
    },
    async pressPrivately(label, typed) {
      await expect.poll(() => personal().some(offering(label))).toBe(true);
      const { body } = await teams.deliver(teams.press(personal().findLast(offering(label)), label, { typed }), url);
      toasts.push(body.value);
    },
    messages: async () =>
      teams.answers(root).map(({ reading, buttons, images, markup }) => ({
        reading,
        labels: labelsOf(buttons),
        pictures: images.length,
        live: markup,
      })),
    privately: async () => [...toasts, ...personal().map(({ reading }) => reading)].join("\n"),
    async files() {
      const offers = () => personal().filter(({ kind }) => kind === "consent");
      for (const offer of offers()) await teams.deliver(teams.accept(offer), url);
      await expect.poll(offers).toEqual([]);
      return teams.files().flatMap((file) => (earlier.has(file) ? [] : [file.bytes]));
    },
    deleteLatest: async () => teams.deleteMessage(teams.answers(root).at(-1)),
  };
}

/** One person reads a console, so the stored reply to a command is private. Its page sets all text as text. */
function inConsole({ services: { ledger }, url }: Stage): Thread {
  const thread = randomUUID();
  const post = (path: string, body: object) =>
    fetch(url + path, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ thread, ...body }),
    });
  const entries = async () =>
    (await followThread(ledger, addressOf(placeAt(SEAT, thread)))()).find(({ kind }) => kind === "entries").changed;
  const said = async (ofRuns: boolean) =>
    (await entries()).filter(({ message, runId }) => message && Boolean(runId) === ofRuns);
  const buttonsOf = ({ message }) => message.parts.flatMap(({ buttons = [] }) => buttons);
  // The page writes its own note under a table, from the size that the part carries.
  const sizeOf = ({ rows, totalRows }) => (rows ? `\n${rows.length} of ${totalRows} rows` : "");
  const textOf = ({ message }) => message.parts.map((part) => partText(part) + sizeOf(part)).join("\n");
  const replies = [];
  async function pressAmong(shown, label: string, text?: string) {
    const isMeant = (button) => button.label === label;
    const entry = shown.findLast((each) => buttonsOf(each).some(isMeant));
    const button = buttonsOf(entry).findLast(isMeant).id;
    const { reply } = await (await post("/api/press", { button, text, entry: entry.id })).json();
    if (reply && !(reply.replaces && entry.id)) replies.push({ message: reply });
  }
  return {
    write(text) {
      const id = randomUUID();
      return async () => (await post("/api/questions", { id, text })).ok;
    },
    press: async (label) => pressAmong(await said(true), label),
    async hold(label) {
      const part = (await said(true))
        .flatMap(({ message }) => message.parts)
        .findLast((each) => each.buttons && offering(label)(each));
      const { id } = part.buttons.find((each) => each.label === label);
      return async ({ filled = {}, forged = String } = {}) => {
        const held = (part.form ?? []).map(({ label: name, options, initial = "" }, at) => {
          const chosen = options && [filled[name]].flat().map((each) => options.indexOf(each));
          return [`form${at}`, name in filled ? (chosen?.join() ?? filled[name]) : initial];
        });
        const { reply } = await (
          await post("/api/press", { button: forged(id), values: Object.fromEntries(held) })
        ).json();
        if (reply) replies.push({ message: reply });
      };
    },
    pressPrivately: async (label, typed) => pressAmong([...(await said(false)), ...replies], label, typed),
    messages: async () =>
      (await said(true)).map((entry) => ({
        reading: textOf(entry),
        labels: labelsOf(buttonsOf(entry)),
        pictures: entry.message.parts.filter(({ kind }) => kind === "chart").length,
        live: [],
      })),
    privately: async () => [...replies, ...(await said(false))].map(textOf).join("\n"),
    async files() {
      const download = async ({ file }) =>
        Buffer.from(await (await fetch(`${url}/api/file?id=${file.id}`)).arrayBuffer());
      return Promise.all((await entries()).filter(({ file }) => file).map(download));
    },
    async deleteLatest() {
      await ledger.query("delete from footnote.console_entries where id = $1", [(await said(true)).at(-1).id]);
    },
  };
}

export const DRIVERS = { slack: inSlack, teams: inTeams, console: inConsole };
