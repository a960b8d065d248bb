import { sweepSchedules } from "../../../src/kinds/schedule/run-due.ts";
import { membershipThrough } from "../../../workers/schedule.ts";
import { startFootnote } from "../../support/in-process.ts";
import { GROUPS, POLICED_SHOP } from "../../support/policed-shop.ts";

const REFUNDS = `  refunds:
    key: [id]
    time: Refund Date
    dimensions:
      Refund Date: { sql: day, type: date }
      Reason: { sql: reason, values: true }
    measures:
      Refunds: { agg: count }
      Refunded: { agg: sum, sql: amount, format: currency, currency: USD }
`;

export const MODEL = POLICED_SHOP.files["shop.model.yml"].replace("joins:", `${REFUNDS}joins:`);

/** Refunds, which no policy covers: 30 on 30 March 2025, 45 on the 31st, and 15 on 1 April. */
const SQL = `${POLICED_SHOP.sql}
  create table refunds (id serial primary key, day date not null, reason text not null, amount numeric(10, 2) not null);
  insert into refunds (day, reason, amount) values
    ('2025-03-30', 'Late', 10), ('2025-03-30', 'Broken', 20),
    ('2025-03-31', 'Late', 15), ('2025-03-31', 'Broken', 25), ('2025-03-31', 'Wrong size', 5),
    ('2025-04-01', 'Late', 15);`;

/** The policed shop with refunds, in Slack, under a clock that the test sets. Each test takes a channel of its own. */
export async function startScene(options = {}) {
  const channels = Array.from({ length: 40 }, (_, index) => ({ id: `C0ROOM${index}` }));
  const footnote = await startFootnote({
    ...POLICED_SHOP,
    sql: SQL,
    files: { "shop.model.yml": MODEL },
    settings: { groups: GROUPS, timezone: "UTC" },
    slack: {
      people: [
        { id: "U0ADMIN", name: "Admin" },
        { id: "U0EMEA", name: "Emea", timeZone: "America/New_York" },
        { id: "U0LEAVER", name: "Leaver" },
      ],
      channels,
    },
    ...options,
  });
  const { slack, clock } = footnote;
  const unused = channels.map(({ id }) => id);
  const PATIENT = { timeoutMs: 20_000 };
  const fromBot = (channel: string) =>
    slack.messages.filter((message) => message.channel === channel && message.fromBot);

  /** Sends an event, and returns the private reply that it gets. */
  async function reply(event) {
    slack.ephemerals.length = 0;
    await footnote.send(event, PATIENT);
    return slack.waitFor(() => slack.ephemerals.pop());
  }

  const membership = membershipThrough(footnote.outboxes.slack);
  const scheduler = { services: footnote.services, scope: "slack", queue: "run", membership };
  const scene = {
    ...footnote,
    channel: "",
    nextChannel: () => void (scene.channel = unused.shift()),
    setTime(iso: string) {
      clock.aheadMs = Date.parse(iso) - Date.now();
      // Probes expire by the real clock.
      footnote.services.sources.get("shop")?.probes.clear();
    },
    /** Mentions the bot, and returns its last message in the thread. */
    async say(text: string, writing = {}) {
      const event = slack.mention(text, { channel: scene.channel, ...writing });
      await footnote.send(event, PATIENT);
      await footnote.settled();
      return slack.answers(event.channel, writing["thread"] ?? event.ts).at(-1);
    },
    command: (text: string, user?: string) => reply(slack.mention(text, { channel: scene.channel, user })),
    async press(message, label: string, user?: string) {
      await footnote.send(slack.press(message, label, { user }), PATIENT);
      await footnote.settled();
    },
    pressForReply: (message, label: string, user?: string) => reply(slack.press(message, label, { user })),
    /** Asks for a schedule and confirms it, wherever its proposal went. */
    async schedule(text: string, { label = "Confirm", user = "U0ASKER" } = {}) {
      const inThread = await scene.say(text, { user });
      const proposal = labelsOf(inThread).includes(label) ? inThread : scene.directTo(user).at(-1);
      await scene.press(proposal, label, user);
      return proposal;
    },
    scheduler,
    /** Moves the clock, has two workers look at the ledger at once, and waits for what they start. */
    async passTo(iso: string) {
      scene.setTime(iso);
      await Promise.all([sweepSchedules(scheduler), sweepSchedules(scheduler)]);
      await footnote.settled();
    },
    forgetSchedules: () => footnote.services.ledger.query("delete from footnote.schedules"),
    /** What the bot has posted at the top level of the channel. */
    posts: () => fromBot(scene.channel).filter(({ threadTs, ts }) => !threadTs || threadTs === ts),
    directTo: (user: string) => fromBot(`D${user.slice(1)}`),
    everythingInChannel: () => JSON.stringify(fromBot(scene.channel).map(({ history }) => history)),
  };
  return scene;
}

export function keptToTheRules({ slack }) {
  const broken = [...slack.violations.splice(0), ...slack.pings()];
  if (broken.length > 0) throw new Error(`Slack's rules were broken, or someone was pinged: ${broken.join("\n")}`);
}

export const labelsOf = (message) => message.buttons.map(({ label }) => label);
