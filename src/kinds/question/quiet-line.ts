import { metersOf } from "../../agent/meters.ts";
import { eventsOf, commandNow } from "../../agent/run-state.ts";
import { DEFAULT_WORKFLOW, WORKFLOWS } from "../../agent/workflows.ts";
import { STANDARD_PROFILE } from "../../config/profile-schema.ts";
import { countOf } from "../../core/text.ts";
import { type Answer, basisOf } from "../../runs/answer.ts";
import { admissionTime } from "../../runs/command.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { footnotesOf } from "../../messages/footnotes.ts";
import type { Part } from "../../messages/message.ts";
import { dollars, duration, sourceLabel } from "../../messages/wording.ts";

const BASES = { metrics: "defined metrics", sql: "ad-hoc SQL" };
/** In characters, for how the question was read. */
const ROOM = 220;
/** The lines of a stored reading that say which rows count. The others define measures, often in SQL. */
const SCOPE = /^(?:Only|Leaving out|Before is|By the fiscal calendar,|These are calendar|This shows where) /;
/** Show work lists what an account of a change looked across. The caution after the list stays. */
const DIMENSIONS_TRIED = /^Looked across .*\. (?=This shows where )/;
const LOOKS_LIKE_SQL = /[a-z]\(|[a-z]_[a-z]|[=`]/i;

/** What an answer rests on, in one line: its footnote, how the question was read, and the source, time and cost. */
export function quietLine(stored: StoredRun, answer: Answer, reading: readonly string[]): Part[] {
  const facts = runFacts(stored, answer);
  if (facts.length === 0) return [];
  const marks = answer.claims.some(({ checked }) => checked === false) ? ["unchecked wording"] : [];
  const pieces = [...notes(stored, answer), ...marks, ...howItWasRead(stored, reading), ...facts];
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
function howItWasRead({ state }: StoredRun, reading: readonly string[]): string[] {
  const scope = reading.map((line) => line.replace(DIMENSIONS_TRIED, "")).filter((line) => SCOPE.test(line));
  const assumptions = state.report?.assumptions ?? [];
  const shown: string[] = [];
  for (const line of [...scope, ...assumptions.filter((each) => !LOOKS_LIKE_SQL.test(each))]) {
    if (shown.join("").length + line.length <= ROOM) shown.push(line.replace(/\.$/, ""));
  }
  const left = scope.length + assumptions.length - shown.length;
  const more = shown.length > 0 ? "more " : "";
  return [...shown, ...(left > 0 ? [`${countOf(left, `${more}assumption`)} in Show work`] : [])];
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
    sourceLabel(command),
    ...(basis ? [basis === "sql" && state.briefing?.speaker.kind === "verified" ? "verified SQL" : BASES[basis]] : []),
    ...(workflow === DEFAULT_WORKFLOW ? [] : [WORKFLOWS[workflow].title]),
    ...(spent.tokens > 0 && profile !== STANDARD_PROFILE ? [`${profile} profile`] : []),
    duration(Date.parse(end.at) - admissionTime(command)),
    ...(spent.tokens > 0 ? [cost] : []),
  ];
}
