import type { ChartSpec } from "../../charts/spec.ts";
import type { Claim, Presentation, Read } from "../agent/events.ts";
import { eventsOf, isDataRead, ownReads, type RunState } from "../agent/run-state.ts";
import type { Draft, Finding, Recommendation } from "../agent/workflow-effects.ts";
import { type ResultSet, sortedBy } from "../core/result-set.ts";
import { withEndsNamed, withPeriodsNamed } from "../facts/name-periods.ts";
import { Writer } from "../facts/writer.ts";

/** What an ended run has to show, on any platform. */
export interface Answer {
  readonly claims: readonly Claim[];
  /** The model's own reading of them, unchecked. */
  readonly comment: string | null;
  /** A BCP 47 tag, for its tables and charts. */
  readonly language: string;
  readonly shown: Shown | null;
  /** What it shows after that. */
  readonly more: readonly Shown[];
  readonly recommendations: readonly Recommendation[];
  readonly draft: Draft | null;
  /** What the server found in an assessment's profiles. Null where there was no such profile. */
  readonly findings: readonly Finding[] | null;
  /** The results behind all of those, in footnote order. */
  readonly cited: readonly Read[];
}

export interface Shown {
  readonly read: Read;
  /** Null once retention has dropped the rows. */
  readonly result: ResultSet | null;
  readonly chart: ChartSpec | null;
  /** Nothing was presented before the run ended, so this is merely the last result that it read. */
  readonly unfinished: boolean;
}

const NOTHING: Answer = {
  claims: [],
  comment: null,
  language: "en",
  shown: null,
  more: [],
  recommendations: [],
  draft: null,
  findings: null,
  cited: [],
};

export function answerOf(state: RunState): Answer {
  const { ending } = state;
  if (!ending || ending.status === "cancelled" || ending.stopReason === "rights-changed") return NOTHING;

  const declined = ending.status === "declined";
  const claims = declined ? [] : (state.report?.claims ?? []);
  // Rows that someone approved and waited for are shown even if the model then fails them.
  const approved = eventsOf(state, "tool-replied").some(({ tool }) => tool === "hand_over");
  const salvage =
    claims.length === 0 && (approved || ((ending.limit || eventsOf(state, "gathered").length > 0) && !declined));
  const shown =
    (declined ? null : (presented(state.presentation, state) ?? citedTable(state))) ??
    (salvage ? lastRead(state) : null);
  const more = declined ? [] : state.morePresented.flatMap((each) => presented(each, state) ?? []);
  // A decline may quote a figure that the run read, and then owes its footnotes.
  const quoted = state.decline && /\d/.test(state.decline.message) ? state.results.keys() : [];
  const { recommendations, draft } = state;
  const assessed = ownReads(state, "profile").filter(({ findings }) => findings);
  const names = new Set([
    ...quoted,
    ...[...claims, ...recommendations].flatMap(({ evidence }) => evidence),
    ...[...(shown ? [shown.read] : []), ...more.map(({ read }) => read), ...assessed].map(({ name }) => name),
  ]);
  const cited = [...names].flatMap((name) => state.results.get(name)?.read ?? []);
  return {
    claims,
    comment: claims.length > 0 ? (state.report?.comment ?? null) : null,
    language: state.report?.language ?? "en",
    shown,
    more,
    recommendations,
    draft,
    findings: assessed.length > 0 ? findingsIn(assessed) : null,
    cited,
  };
}

/** A table that was profiled twice gives each finding once, in its latest words. */
function findingsIn(profiles: readonly Read[]): Finding[] {
  const all = profiles.flatMap(({ findings }) => findings ?? []);
  return [...new Map(all.map((finding) => [`${finding.kind} ${finding.subject}`, finding])).values()];
}

/** A workflow that presents nothing still shows the first comparison or reading that it cites. */
function citedTable({ report, recommendations, results }: RunState): Shown | null {
  const stored = [...(report?.claims ?? []), ...recommendations]
    .flatMap(({ evidence }) => evidence.flatMap((name) => results.get(name) ?? []))
    .find(({ read }) => (read.kind === "comparison" || read.kind === "reading") && read.rowCount > 0);
  return stored ? { read: stored.read, result: stored.result, chart: null, unfinished: false } : null;
}

function presented(presentation: Presentation | null, { results, report }: RunState): Shown | null {
  const stored = presentation && results.get(presentation.result);
  if (!stored) return null;
  const { chart, order } = presentation;
  const { read } = stored;
  const sorted = stored.result && sortedBy(stored.result, order);
  const { shape } = read;
  if (!sorted || !shape || !(shape.change || chart?.type === "waterfall"))
    return { read, result: sorted, chart, unfinished: false };
  const w = new Writer(report?.language);
  const result = shape.change ? withPeriodsNamed(sorted, shape, w) : withEndsNamed(sorted, shape, chart?.y ?? [], w);
  return { read, result, chart, unfinished: false };
}

function lastRead({ results }: RunState): Shown | null {
  const stored = [...results.values()].findLast(
    ({ read, recalled }) => !recalled && !read.staged && isDataRead(read) && read.rowCount > 0,
  );
  return stored ? { read: stored.read, result: stored.result, chart: null, unfinished: true } : null;
}

/** Whether the figures rest on defined metrics alone, or on any statement that the model wrote. */
export function basisOf({ cited }: Answer): "metrics" | "sql" | null {
  if (cited.some(({ kind }) => kind === "sql")) return "sql";
  return cited.some(({ kind }) => kind === "spec") ? "metrics" : null;
}

/** As programs are given them. The wording of a claim that the release stored was a model's. */
export function publicClaims({ claims }: Answer) {
  return claims.map(({ text, evidence, checked = false }) => ({ text, evidence: [...evidence], checked }));
}
