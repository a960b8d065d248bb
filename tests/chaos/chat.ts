import { setTimeout as sleep } from "node:timers/promises";
import type { SlackMessage } from "../support/slack-server/workspace.ts";
import type { startTeamsServer } from "../support/teams-server/index.ts";
import { GENERAL, personalChat, type TeamsMessage } from "../support/teams-server/tenant.ts";
import type { Fleet, Member } from "./fleet.ts";
import { type Question, TEAMS_ASKERS } from "./questions.ts";
import type { Site } from "./site.ts";

/** Slack retries at once and then after minutes. Here the faults come faster, and so do the retries. */
const RETRY_MS = 3_000;

export type Teams = Awaited<ReturnType<typeof startTeamsServer>>;
export type Seen = SlackMessage | TeamsMessage;
/** Sends an event to the bots in turn until one acknowledges it. It can be called again, for a duplicate. */
export type Send = (copy?: number) => Promise<void>;

/** What a person can do and see on a platform. */
export interface Chat {
  ask(question: Question): Send;
  press(question: Question, message: Seen, label: string): Send;
  /** Footnote's messages in the question's thread. */
  thread(question: Question): Seen[];
  /** Those at the top of its channel, and in its asker's own chat. */
  elsewhere(question: Question): Seen[];
  /** The text of every file that has been handed over. */
  files(): string[];
}

export function openChats({ slack }: Site, teams: Teams, fleet: Fleet, signal: AbortSignal) {
  const bots = fleet.members.filter(({ role }) => role === "bot");
  const roots = new Map<number, string>();
  const counts = { retries: 0 };
  let turn = 0;

  async function insist(attempt: (bot: Member, retry: number) => Promise<boolean>) {
    for (let retry = 0; !(await attempt(bots[turn++ % bots.length], retry)); retry++) {
      counts.retries++;
      await sleep(retry === 0 ? 0 : RETRY_MS, undefined, { signal });
    }
  }
  const toSlack = (event) =>
    insist(async ({ slackMode, process }, retry) => {
      const to = slackMode === "socket" ? "socket" : process?.events;
      return Boolean(to) && (await slack.deliver(event, to, { retry })).acknowledged;
    });
  const toTeams = (activity: () => object) =>
    insist(async ({ process }) => {
      const reply = process && (await teams.deliver(activity(), process.url).catch(() => null));
      return reply?.status === 200;
    });
  const memberOf = ({ user }: Question) => TEAMS_ASKERS.find(({ id }) => id === user);

  const inSlack: Chat = {
    ask({ number, text, user, channel, thread }) {
      const event = slack.mention(text, { user, channel, thread: roots.get(thread) });
      roots.set(number, event.ts);
      return (copy = 0) => toSlack(copy < 2 ? event : slack.twin(event));
    },
    press({ user }, message: SlackMessage, label) {
      const shown = { ...message };
      return () => toSlack(slack.press(shown, label, { user }));
    },
    thread: ({ channel, thread }) => (roots.has(thread) ? slack.answers(channel, roots.get(thread)) : []),
    elsewhere: ({ channel, user }) => [channel, `D${user.slice(1)}`].flatMap((chat) => slack.answers(chat, null)),
    files: () => slack.messages.flatMap(({ files = [] }) => files.map(({ bytes }) => String(bytes))),
  };
  const inTeams: Chat = {
    ask(question) {
      const activity = teams.mention(question.text, { from: memberOf(question), thread: roots.get(question.thread) });
      roots.set(question.number, activity.id);
      return () => toTeams(() => activity);
    },
    press(question, message: TeamsMessage, label) {
      const shown = { ...message };
      return () => toTeams(() => teams.press(shown, label, { from: memberOf(question) }));
    },
    thread: ({ thread }) => teams.answers(`${GENERAL};messageid=${roots.get(thread)}`),
    elsewhere: (question) => [GENERAL, personalChat(memberOf(question))].flatMap((chat) => teams.answers(chat)),
    files: () => teams.files().map(({ bytes }) => String(bytes)),
  };

  /** The cards in which Teams asks a person to allow a file. `onTry` is told of each attempt to allow one. */
  const fileOffers = () =>
    TEAMS_ASKERS.flatMap((from) => {
      const cards = teams.answers(personalChat(from));
      const nameOf = ({ activity }: TeamsMessage) => activity.attachments[0].name;
      return cards
        .filter(({ kind }) => kind === "consent")
        .map((card) => ({
          name: nameOf(card),
          isShown: () => teams.messages.some((each) => each.kind === "file" && nameOf(each) === nameOf(card)),
          isSaved: () => teams.files().some(({ name }) => name === nameOf(card)),
          allow: (onTry = () => {}) => toTeams(() => (onTry(), teams.accept(card, { from }))),
        }));
    });
  return { slack: inSlack, teams: inTeams, fileOffers, counts };
}

export type Chats = ReturnType<typeof openChats>;
