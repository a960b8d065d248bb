import { isOpenQuestion, type Publication } from "../access/audience.ts";
import { callName, openPromptOf } from "../agent/calls.ts";
import type { RunState } from "../agent/run-state.ts";
import { groupBy } from "../core/group-by.ts";
import { countOf, listOf, shorten } from "../core/text.ts";
import { noteParts } from "../kinds/note/note-messages.ts";
import { openChannels } from "../kinds/open-channels.ts";
import { questionsGoneWrong, runsOffering, runsPrompting } from "../ledger/activity.ts";
import { notesOn } from "../ledger/notes.ts";
import { LISTINGS } from "../messages/buttons.ts";
import { info, type Part } from "../messages/message.ts";
import { heading } from "../messages/plain-message.ts";
import type { Visit } from "../messages/platform.ts";
import { moment, nameOf } from "../messages/wording.ts";
import type { Run } from "../runs/command.ts";
import { grantOf } from "../runs/grant-state.ts";
import { workspaceKey } from "../runs/place.ts";
import { keepsKnowledge } from "../runs/reading/business-note.ts";
import type { CheckUp, Services } from "../runs/services.ts";
import { readRun, type StoredCommand } from "../runs/stored-command.ts";
import { loadState } from "../runs/stored-run.ts";
import { lastDays, usageInWords, usageReport, USUAL_DAYS } from "./usage.ts";

const QUESTION_DAYS = 7;
/** An offer is open for a day after its run ends, which may be the day after it began. */
const OFFER_DAYS = 3;
const MOST = { read: 200, questions: 10, people: 10, notes: 3, approvals: 3, problems: 6 };
const LONGEST = { quote: 160, problem: 300 };

const OUTCOMES: Readonly<Record<string, string>> = {
  declined: "declined",
  failed: "failed",
  unanswered: "not fully answered",
};

type Asked = Publication & { readonly command: Pick<StoredCommand, "place" | "asker"> };
type MayQuote = (run: Asked) => Promise<boolean>;

/** What an admin would otherwise need a shell to learn. */
export async function adminParts(
  visit: Visit,
  services: Services,
  checking?: Promise<CheckUp | null>,
): Promise<Part[]> {
  const mayQuote = quotingRule(visit, services);
  const [questions, notes, approvals, spend, checkUp] = await Promise.all([
    questionParts(visit, services, mayQuote),
    waitingNoteParts(visit, services),
    approvalParts(visit, services, mayQuote),
    spendParts(visit, services),
    checking,
  ]);
  const waiting = [...notes, ...approvals];
  return [
    heading("For admins"),
    ...(checkUp === undefined ? [] : [checkUpPart(checkUp, services.settings.timeZone)]),
    ...questions,
    ...spend,
    ...(waiting.length > 0 ? waiting : [{ kind: "text", text: "No note or approval is waiting." } as const]),
  ];
}

/** Being an admin opens no private question: it is quoted as it would be to the data team, or if it is their own. */
function quotingRule({ person }: Visit, services: Services): MayQuote {
  const isOpen = openChannels(services);
  return async (run) => {
    const { place, asker } = run.command;
    return asker.id === person.id || (isOpenQuestion(place, run) && isOpen(place));
  };
}

const quoted = (text: string) => `“${shorten(text.replace(/\s+/g, " "), LONGEST.quote)}”`;

async function questionParts({ place }: Visit, services: Services, mayQuote: MayQuote): Promise<Part[]> {
  const query = { workspace: workspaceKey(place), from: lastDays(QUESTION_DAYS, services).from, most: MOST.read };
  const runs = await questionsGoneWrong<Publication & { command: StoredCommand }>(services.ledger, query);
  const verdicts = await Promise.all(runs.map(mayQuote));
  const open = runs.filter((_, index) => verdicts[index]);
  const alike = [...groupBy(open, ({ command }) => quoted(command.question).toLowerCase()).values()];
  const lines = alike
    .toSorted((a, b) => b.length - a.length)
    .map((same) => {
      const outcomes = new Set(
        same.map(({ status, comments }) => (comments ? "thumbs down" : (OUTCOMES[status] ?? status))),
      );
      const [comment] = same.flatMap(({ comments }) => comments?.filter((text) => text !== null) ?? []);
      const times = same.length > 1 ? `, ${same.length} times` : "";
      return `${quoted(same[0]?.command.question ?? "")}: ${listOf([...outcomes])}${times}${comment ? `. ${quoted(comment)}` : ""}`;
    });
  const [unlisted, hidden] = [lines.length - MOST.questions, runs.length - open.length];
  const items = [
    ...lines.slice(0, MOST.questions),
    ...(unlisted > 0 ? [`${countOf(unlisted, "other")}, which “footnote runs --status” lists.`] : []),
    ...(hidden > 0 ? [`${countOf(hidden, "question")} that I may not quote here.`] : []),
  ];
  const title = `Declined, failed or voted down in the last ${QUESTION_DAYS} days`;
  return [{ kind: "list", title, items: items.length > 0 ? items : ["None."] }];
}

async function spendParts({ place }: Visit, services: Services): Promise<Part[]> {
  const report = await usageReport(services.ledger, lastDays(USUAL_DAYS, services), { workspace: workspaceKey(place) });
  const left = report.people.length - MOST.people;
  const items = [
    ...report.people.slice(0, MOST.people).map((person) => `${nameOf(person)}: ${usageInWords(person)}`),
    ...(left > 0 ? [`${countOf(left, "other")}, whom “footnote usage” lists.`] : []),
  ];
  return items.length > 0
    ? [{ kind: "list", title: `Spend in the last ${USUAL_DAYS} days: ${usageInWords(report)}`, items }]
    : [];
}

async function waitingNoteParts(visit: Visit, { ledger, settings }: Services): Promise<Part[]> {
  const sources = Object.values(settings.sources).filter(keepsKnowledge);
  const notes = await Promise.all(sources.map(({ name }) => notesOn(ledger, name)));
  const waiting = notes.flat().filter(({ confirmedAt }) => !confirmedAt);
  return [
    ...waiting.slice(0, MOST.notes).flatMap((note) => noteParts(note, visit, settings, LISTINGS.home)),
    ...more(waiting.length - MOST.notes, "more note"),
  ];
}

interface Pending {
  readonly title: string;
  /** The ISO instant at which it lapses. */
  readonly until: string;
}

/** The full run or the call to another system that a run wants someone to allow. A call's arguments may hold rows. */
function awaitedBy({ command }: Run, state: RunState): Pending | null {
  const [grant, prompt, asker] = [grantOf(state), openPromptOf(state), nameOf(command.asker)];
  if (prompt && !state.ending)
    return {
      title: `Waiting for ${asker}'s ${prompt.about === "consent" ? "consent" : "input"}: a call of ${callName(prompt.call)}`,
      until: prompt.until,
    };
  if (grant?.status.is !== "open") return null;
  return {
    title: `Waiting for a member of ${grant.offer.approvers}: a full run on ${command.source}, for ${asker}`,
    until: new Date(grant.expiresAt).toISOString(),
  };
}

/** Their buttons work only where they were asked for, so these link there. */
async function approvalParts({ place }: Visit, services: Services, mayQuote: MayQuote): Promise<Part[]> {
  const { ledger, surroundings, settings } = services;
  const ids = await Promise.all([
    runsOffering(ledger, workspaceKey(place), lastDays(OFFER_DAYS, services).from),
    runsPrompting(ledger, workspaceKey(place)),
  ]);
  const waiting = [];
  for (const id of new Set(ids.flat())) {
    const [run, state] = await Promise.all([readRun(ledger, id), loadState(ledger, id, "facts")]);
    const awaited = run && awaitedBy(run, state);
    if (awaited && Date.parse(awaited.until) > services.now()) waiting.push({ run, state, ...awaited });
  }
  const shown = waiting
    .slice(0, MOST.approvals)
    .map(async ({ run: { id, command }, state, title, until }): Promise<Part[]> => {
      const isQuotable = await mayQuote({ ...state, command });
      const url = isQuotable && (await surroundings?.locate(command.place, command.place.thread))?.url;
      const question = isQuotable ? quoted(command.question) : `A private question, ${id}`;
      return [
        { kind: "list", title, items: [`${question}. Open until ${moment(until, settings.timeZone)}.`] },
        ...(url ? [{ kind: "link", label: "Open the thread", url } as const] : []),
      ];
    });
  return [...(await Promise.all(shown)).flat(), ...more(waiting.length - MOST.approvals, "more approval")];
}

function more(count: number, noun: string): Part[] {
  return count > 0 ? [{ kind: "text", text: `Waiting after those: ${countOf(count, noun)}.` }] : [];
}

function checkUpPart(checkUp: CheckUp | null, zone: string): Part {
  if (!checkUp) return info("The checks of “footnote doctor” are running. Look again in a minute.");
  const { at, problems } = checkUp;
  const worstFirst = problems.toSorted((a, b) => Number(b.failed) - Number(a.failed));
  const left = problems.length - MOST.problems;
  const items = [
    ...worstFirst
      .slice(0, MOST.problems)
      .map(
        ({ name, failed, message }) =>
          `${failed ? "Broken" : "Warning"}, ${name}: ${shorten(message.replace(/\s+/g, " "), LONGEST.problem)}`,
      ),
    ...(left > 0 ? [`${countOf(left, "other")}, which “footnote doctor” lists.`] : []),
  ];
  return {
    kind: "list",
    title: `Checks at ${moment(at, zone)}`,
    items: items.length > 0 ? items : ["Nothing is broken. Only “footnote doctor” tries the language model."],
  };
}
