import { labelFor } from "../../../charts/labels.ts";
import { waitedMs } from "../../agent/calls.ts";
import { capitalised, nameKey } from "../../facts/names.ts";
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
const SCOPE =
  /^(?:Only|From .+, only|Leaving out|Before is|By the fiscal calendar,|These are calendar|This shows where) /;
/** Show work lists what an account of a change looked across. The caution after the list stays. */
const DIMENSIONS_TRIED = /^Looked across .*\. (?=This shows where )/;
const LOOKS_LIKE_SQL = /[a-z]\(|[a-z]_[a-z]|[=`]/i;

/** What an answer rests on, in one line: its footnote, how the question was read, and the source, time and cost. */
export function quietLine(stored: StoredRun, answer: Answer, reading: readonly string[]): Part[] {
  const facts = runFacts(stored, answer);
  if (facts.length === 0) return [];
  const marks = answer.claims.some(({ checked }) => checked === false) ? ["unchecked wording"] : [];
  const pieces = [...notes(stored, answer), ...marks, ...howItWasRead(stored, answer, reading), ...facts];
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
function howItWasRead({ state }: StoredRun, answer: Answer, reading: readonly string[]): string[] {
  const filters = reading.map((line) => line.replace(DIMENSIONS_TRIED, "")).filter((line) => SCOPE.test(line));
  const scope = [...computations(answer, reading), ...filters];
  const assumptions = state.report?.assumptions ?? [];
  const shown: string[] = [];
  const lead = state.briefing?.speaker.kind === "model" ? "Assumed: " : "";
  for (const line of [...scope, ...assumptions.flatMap((each) => (LOOKS_LIKE_SQL.test(each) ? [] : lead + each))]) {
    if (shown.join("").length + line.length <= ROOM) shown.push(line.replace(/\.$/, ""));
  }
  const left = scope.length + assumptions.length - shown.length;
  const more = shown.length > 0 ? "more " : "";
  return [...shown, ...(left > 0 ? [`${countOf(left, `${more}assumption`)} in Show work`] : [])];
}

/** A model names the columns of its own SQL, so the reader is told what those in the facts really are. */
function computations({ shown, claims }: Answer, reading: readonly string[]): string[] {
  if (shown?.read.kind !== "sql" || !shown.result) return [];
  const { columns, labels, types } = shown.result;
  const cited = claims.flatMap(({ fact }) => (fact ? [fact.column, fact.against?.column ?? []].flat() : []));
  const isCited = (name: string, at: number) =>
    cited.some((each) => (each === undefined ? types[at] === "number" : nameKey(each) === nameKey(name)));
  const leads = columns.flatMap((name, at) =>
    isCited(name, at) ? `${capitalised(labels?.[at] ?? labelFor(name))}: ` : [],
  );
  return reading.filter((line) => line.length <= ROOM / 2 && leads.some((lead) => line.startsWith(lead)));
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
    duration(Date.parse(end.at) - admissionTime(command) - waitedMs(state, Date.parse(end.at))),
    ...(spent.tokens > 0 ? [cost] : []),
  ];
}
