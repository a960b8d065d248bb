import { expect, onTestFinished } from "vitest";
import { startFootnote, startInProcess } from "../../support/in-process.ts";
import { claim, firstResultOf, read, report } from "../../support/shop.ts";

export const ALL_EVENTS = "select id, note from events order by id";
const EVENTS = `create table events as select n as id, '=note ' || n as note from generate_series(1, 6000) n;
  alter table events add primary key (id); analyze events;`;

/** Presents the first rows of `sql`, and gives `fullSql` beside them. */
export const summarise =
  (fullSql: string | null = ALL_EVENTS, sql = `${ALL_EVENTS} limit 3`) =>
  (request) => {
    const result = firstResultOf(request);
    return [
      [read(sql)],
      [{ name: "present_answer", input: { result, fullSql } }, report(claim("Here are the first rows.", result))],
    ][request.turn];
  };

/** A Footnote in Slack, with 6,000 events to export, driven by mentions and real button payloads. */
export async function startScene(options = {}) {
  const footnote = await startFootnote({
    ...options,
    sql: EVENTS + (options.sql ?? ""),
    slack: {
      people: ["ADMIN", "LEAD", "OTHER"].map((who) => ({ id: `U0${who}`, name: who.toLowerCase() })),
      channels: [{ id: "C0CLEARED" }],
    },
    settings: {
      groups: { admins: { admin: true, members: ["U0ADMIN"] }, leads: { members: ["U0LEAD", "U0ASKER"] } },
      ...options.settings,
    },
  });
  return sceneOf(footnote);
}

/** A scene for one test alone. */
export async function ownScene(options = {}) {
  const scene = await startScene(options);
  onTestFinished(scene.close);
  return scene;
}

/** The same installation, restarted with other settings. */
export async function restart(scene, options) {
  await scene.stop();
  scene.configure(options);
  const next = sceneOf(await startInProcess(scene));
  onTestFinished(next.stop);
  return next;
}

export function sceneOf(footnote) {
  const { slack } = footnote;
  const send = async (event) => expect((await footnote.send(event, { timeoutMs: 30_000 })).acknowledged).toBe(true);
  const inChat = (channel, thread) => {
    const all = () => slack.answers(channel, thread);
    return {
      messages: () => all().filter(({ files }) => !files),
      files: () => all().flatMap(({ files = [] }) => files),
    };
  };

  async function privately() {
    await slack.waitFor(() => slack.ephemerals.length > 0);
    return slack.ephemerals.pop();
  }
  return {
    ...footnote,
    send,
    privately,
    directChat: (user = "U0ASKER") => inChat(`D${user.slice(1)}`, null),
    async asks(text: string, script, writing = {}) {
      footnote.model.setScript(script);
      const event = slack.mention(text, writing);
      await send(event);
      await footnote.settled();
      const thread = inChat(event.channel, writing.thread ?? event.ts);
      return { ...thread, event, message: thread.messages().at(-1) };
    },
    async presses(message, label: string, user?: string) {
      await send(slack.press(message, label, { user }));
      await footnote.settled();
    },
    /** Presses a button that is refused, and gives the private explanation. */
    async isRefused(message, label: string, user?: string) {
      await send(slack.press(message, label, { user }));
      return (await privately()).reading;
    },
    async says(text: string, writing = {}) {
      await send(slack.mention(text, writing));
      return (await privately()).reading;
    },
    eventsOfLatest: async (type: string) =>
      (
        await footnote.ledger.query("select facts from footnote.events where type = $1 order by at desc limit 1", [
          type,
        ])
      ).rows[0]?.facts,
  };
}

/** Without the row that every answer has. */
export const labelsOf = (message) =>
  message.buttons.map(({ label }) => label).filter((label) => !["👍", "👎", "More"].includes(label));
export const linesOf = (file) => file.bytes.toString().split("\r\n").slice(0, -1);
/** A message as it is now, whose buttons can still be pressed after it has changed. */
export const snapshot = (message) => ({ ...message });
