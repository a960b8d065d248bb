import { humanise, inSentence } from "../../charts/labels.ts";
import type { Read } from "../agent/events.ts";
import { metersOf } from "../agent/meters.ts";
import { eventsOf, isDataRead, commandNow } from "../agent/run-state.ts";
import { WORKFLOWS } from "../agent/workflows.ts";
import { downloadOf, grantOf } from "../approvals/grant-state.ts";
import { STANDARD_PROFILE } from "../config/profile-schema.ts";
import { countOf, listOf, shorten } from "../core/text.ts";
import { type Answer, answerOf, basisOf, type Shown } from "../runs/answer.ts";
import { admissionTime } from "../runs/command.ts";
import { isShareable, type StoredRun } from "../runs/stored-run.ts";
import { stepsOf } from "../schedules/steps.ts";
import { isSaveable } from "../schedules/tiles/save-answer.ts";
import { button } from "./buttons.ts";
import { verifiedParts, verifyButtons } from "./knowledge/verified-parts.ts";
import type { Button, ChartPart, Message, Part } from "./message.ts";
import { noticesOf } from "./notices.ts";
import { offerParts } from "./offer-parts.ts";
import { resultParts, tableOf } from "./result-parts.ts";
import { dollars, duration, moment, sourceLabel } from "./wording.ts";
import { productParts } from "./work-product.ts";

/** A run's chart, once a platform has it. */
export type Picture = Pick<ChartPart, "image" | "title" | "alt">;

/** All of a run's charts: an answer's under `ANSWER_PICTURE`, and others under their results' names. Null where one failed. */
export type Pictures = Readonly<Record<string, Picture | null>>;

export const ANSWER_PICTURE = "answer";

const BASES = { metrics: "defined metrics", sql: "ad-hoc SQL" };

/** The last word on a run that has ended. Without a picture, a chart's rows are shown as a table. */
export function answerMessage(
  stored: StoredRun,
  picture: Picture | null,
  { sharedCopy = false, pictures = {} }: { sharedCopy?: boolean; pictures?: Pictures } = {},
): Message {
  const answer = answerOf(stored.state);
  const { ending } = stored.state;
  const notices = noticesOf(stored, answer);
  const declined = ending?.status === "declined" ? ending.message : undefined;
  const parts: Part[] = [
    ...(declined ? [{ kind: "text", text: declined } as const] : []),
    ...claimParts(answer),
    ...notices,
    ...verifiedParts(stored),
    ...shownParts(answer.shown, picture),
    ...answer.more.flatMap((shown) => shownParts(shown, pictures[shown.read.name] ?? null)),
    ...productParts(stored, answer, { sharedCopy }),
    ...footnoteParts(stored, answer),
    ...readingParts(stored, answer),
    ...(sharedCopy ? [] : pinOfferParts(stored)),
    ...buttonParts(stored, answer, sharedCopy),
    ...(sharedCopy ? [] : handOverParts(stored)),
    ...footerParts(stored, answer),
  ];
  return { summary: declined ?? answer.claims[0]?.text ?? notices[0]?.text ?? "The run has ended.", parts };
}

function claimParts({ claims, cited }: Answer): Part[] {
  const numberOf = (name: string) => cited.findIndex((read) => read.name === name) + 1;
  const numbered = claims.map(({ text, evidence }) => ({
    text,
    footnotes: evidence.map(numberOf).sort((a, b) => a - b),
  }));
  return claims.length > 0 ? [{ kind: "claims", claims: numbered }] : [];
}

function shownParts(shown: Shown | null, picture: Picture | null): Part[] {
  if (!shown?.result) return [];
  // The rows of a mapped step need not say whose they are.
  const { item } = shown.read;
  const label: Part[] = item && !picture?.title.includes(item) ? [{ kind: "text", text: `${item}:` }] : [];
  if (!picture) return [...label, ...resultParts(shown.result)];
  return [...label, { kind: "chart", ...picture, fallback: tableOf(shown.result) }];
}

export function footnoteParts({ run, state }: StoredRun, { cited }: Answer): Part[] {
  const notes = cited.map((read, index) => {
    const earlier = state.results.get(read.name)?.recalled ? `, read ${moment(read.at, run.command.timeZone)}` : "";
    return { number: index + 1, text: `${describeRead(read)}${earlier}` };
  });
  return notes.length > 0 ? [{ kind: "footnotes", notes }] : [];
}

export function describeRead({ kind, tables, rowCount, operations, item }: Read): string {
  if (kind === "schema") return `The database's catalogue${tables.length > 0 ? `, on ${listOf(tables)}` : ""}`;
  if (operations) {
    return `The ${operations.kind} reading: ${operations.available ? countOf(rowCount, "row") : "not available"}`;
  }
  const from = tables.length > 0 ? listOf(tables) : "a query";
  if (kind === "plan") return `The engine's estimates for reading ${from}`;
  if (kind === "comparison") return `The engine's estimates for two ways of reading ${from}`;
  if (kind === "profile") return `Counts of the columns of ${from}`;
  return `${rowCount === 0 ? "No rows" : countOf(rowCount, "row")} from ${from}${item ? `, on ${shorten(item, 60)}` : ""}`;
}

function readingParts({ state }: StoredRun, { shown, cited }: Answer): Part[] {
  const read = shown?.read ?? cited[0];
  if (!read) return [];
  const lines = [...read.reading, ...(state.report?.assumptions ?? [])];
  if (lines.length === 0 && !isDataRead(read)) return [];
  const columns = listOf(read.columns.slice(0, 8).map((column) => inSentence(humanise(column))));
  return [{ kind: "reading", lines: lines.length > 0 ? lines : [`A query for ${columns}.`] }];
}

function buttonParts({ run, state }: StoredRun, { cited, shown }: Answer, sharedCopy: boolean): Part[] {
  const when = (condition: unknown, offered: Button) => (condition ? [offered] : []);
  const work = when(cited.length > 0, button("work", run.id, "Show work"));
  const speaker = state.briefing?.speaker.kind;
  const buttons = sharedCopy
    ? work
    : [
        ...(state.ending?.choices ?? []).map(({ label }, index) => button("choose", run.id, label, index)),
        ...work,
        ...when(shown?.result?.rows.length, button("download", run.id, "Download CSV")),
        ...when(isSaveable({ run, state }), button("pin", run.id, "Pin")),
        ...when(isSaveable({ run, state }), button("schedule", run.id, "Schedule")),
        ...verifyButtons({ run, state }, run.command.rights.admin),
        ...when(isShareable({ run, state }) && cited.length > 0, button("share", run.id, "Share to thread")),
        ...when(
          (speaker === "reader" || speaker === "verified") && run.command.model,
          button("ask-model", run.id, "Ask the model"),
        ),
      ];
  return buttons.length > 0 ? [{ kind: "buttons", buttons }] : [];
}

function pinOfferParts(stored: StoredRun): Part[] {
  const isOffered = isSaveable(stored) && stepsOf(stored.state, "pin-offered").length > 0;
  return isOffered ? [{ kind: "text", text: "Press “Pin” to put this on the board." }] : [];
}

/** What has been done with the answer since, and what else can be. */
function handOverParts(stored: StoredRun): Part[] {
  const { run, state } = stored;
  const failure = downloadOf(state)?.outcome;
  // Someone whom a policy binds may be reading the thread, and is never shown stored SQL.
  const showSql = !grantOf(state)?.offer.policed || state.ending?.audience === "asker" || run.command.place.direct;
  return [
    ...(failure && !failure.done ? [{ kind: "notice", tone: "warning", text: failure.outcome } as const] : []),
    ...(eventsOf(state, "shared").length > 0
      ? [{ kind: "notice", tone: "info", text: "Shared to the thread." } as const]
      : []),
    ...offerParts(stored, { showSql }),
  ];
}

export function footerParts({ run: { command }, state }: StoredRun, answer: Answer): Part[] {
  const [end] = eventsOf(state, "ended");
  if (!end || !command.source) return [];
  const { spent } = metersOf(state);
  const cost = command.model?.prices ? dollars(spent.usd) : countOf(spent.tokens, "token");
  const profile = command.profile?.name ?? STANDARD_PROFILE;
  const basis = basisOf(answer);
  const facts = [
    sourceLabel(command),
    ...(basis ? [basis === "sql" && state.briefing?.speaker.kind === "verified" ? "verified SQL" : BASES[basis]] : []),
    WORKFLOWS[commandNow(command, state).workflow].title,
    ...(spent.tokens > 0 && profile !== STANDARD_PROFILE ? [`${profile} profile`] : []),
    duration(Date.parse(end.at) - admissionTime(command)),
    ...(spent.tokens > 0 ? [cost] : []),
  ];
  return [{ kind: "footer", text: facts.join(" · ") }];
}
