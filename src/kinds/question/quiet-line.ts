import { waitedMs } from "../../agent/calls.ts";
import { metersOf } from "../../agent/meters.ts";
import { commandNow, eventsOf } from "../../agent/run-state.ts";
import { DEFAULT_WORKFLOW, WORKFLOWS } from "../../agent/workflows.ts";
import { STANDARD_PROFILE } from "../../config/profile-schema.ts";
import type { GistLine } from "../../core/account.ts";
import { countOf } from "../../core/text.ts";
import { nameKey } from "../../facts/names.ts";
import { footnotesOf, sourcesLabel } from "../../messages/footnotes.ts";
import type { Part } from "../../messages/message.ts";
import { dollars, duration } from "../../messages/wording.ts";
import { restatements } from "../../reader/finding/assumptions.ts";
import type { Reading } from "../../reader/reading.ts";
import { type Answer, basisOf } from "../../runs/answer.ts";
import { admissionTime } from "../../runs/command.ts";
import type { StoredRun } from "../../runs/stored-run.ts";

const BASES = { metrics: "defined metrics", sql: "ad-hoc SQL" };
/** In characters, for how the question was read. */
const ROOM = 220;
const LOOKS_LIKE_SQL = /[a-z]\(|[a-z]_[a-z]|[=`]/i;

/**
 * What an answer rests on, in one line: its footnote, how the question was read, and the source, time and cost. Under
 * work that is shown, the first two would be said twice.
 */
export function quietLine(
  stored: StoredRun,
  answer: Answer,
  gist: readonly GistLine[] = [],
  { showsWork = false } = {},
): Part[] {
  const facts = runFacts(stored, answer);
  if (facts.length === 0) return [];
  const marks = answer.claims.some(({ checked }) => checked === false) ? ["unchecked wording"] : [];
  const pieces = showsWork
    ? [...marks, ...facts]
    : [...notes(stored, answer), ...marks, ...howItWasRead(stored, answer, gist), ...facts];
  return [{ kind: "footer", text: pieces.join(" · ") }];
}

/** Among several footnotes, only those are spelled out that a reader would take to be newer than they are. */
function notes(stored: StoredRun, answer: Answer): string[] {
  const all = footnotesOf(stored, answer);
  const spelled = all.filter(({ recalled }) => recalled || all.length === 1);
  return [
    ...spelled.map(({ number, text }) => `[${number}] ${text}`),
    ...(spelled.length < all.length ? [`${countOf(all.length, "footnote")} in Show work`] : []),
  ];
}

/** Whole sentences only, and a count of those that had to wait for "Show work". */
function howItWasRead({ state }: StoredRun, answer: Answer, gist: readonly GistLine[]): string[] {
  const scope = [...computations(answer, gist), ...gist.filter(({ column }) => column === undefined)].map(
    ({ text }) => text,
  );
  const assumptions = state.report?.assumptions ?? [];
  const speaker = state.briefing?.speaker;
  // What was taken from the thread or the calendar never has to wait.
  const shown = assumptions.slice(0, speaker?.kind === "reader" ? restatements(speaker.reading as Reading) : 0);
  const lead = speaker?.kind === "model" ? "Assumed: " : "";
  const others = assumptions.slice(shown.length).flatMap((each) => (LOOKS_LIKE_SQL.test(each) ? [] : lead + each));
  for (const line of [...scope, ...others]) {
    if (shown.join("").length + line.length <= ROOM) shown.push(line);
  }
  const left = scope.length + assumptions.length - shown.length;
  const more = shown.length > 0 ? "more " : "";
  return [
    ...shown.map((line) => line.replace(/\.$/, "")),
    ...(left > 0 ? [`${countOf(left, `${more}assumption`)} in Show work`] : []),
  ];
}

/** A model names the columns of its own SQL, so the reader is told what those in the facts really are. */
function computations({ shown, claims }: Answer, gist: readonly GistLine[]): GistLine[] {
  if (!shown?.result) return [];
  const { columns, types } = shown.result;
  const cited = claims.flatMap(({ fact }) => (fact ? [fact.column, fact.against?.column ?? []].flat() : []));
  const isCited = (name: string) =>
    cited.some((each) =>
      each === undefined ? types[columns.indexOf(name)] === "number" : nameKey(each) === nameKey(name),
    );
  return gist.filter(({ column, text }) => column !== undefined && text.length <= ROOM / 2 && isCited(column));
}

function runFacts({ run: { command }, state }: StoredRun, answer: Answer): string[] {
  const [end] = eventsOf(state, "ended");
  if (!end || !command.source) return [];
  const { spent } = metersOf(state);
  const cost = command.model?.prices ? dollars(spent.usd) : countOf(spent.tokens, "token");
  const profile = command.profile?.name ?? STANDARD_PROFILE;
  const { workflow } = commandNow(command, state);
  const basis = basisOf(answer);
  return [
    sourcesLabel(command, answer),
    ...(basis ? [basis === "sql" && state.briefing?.speaker.kind === "verified" ? "verified SQL" : BASES[basis]] : []),
    ...(workflow === DEFAULT_WORKFLOW ? [] : [WORKFLOWS[workflow].title]),
    ...(spent.tokens > 0 && profile !== STANDARD_PROFILE ? [`${profile} profile`] : []),
    duration(Date.parse(end.at) - admissionTime(command) - waitedMs(state, Date.parse(end.at))),
    ...(spent.tokens > 0 ? [cost] : []),
  ];
}
