import type { SourceUse } from "../access/audience.ts";
import type { ResultSet } from "../core/result-set.ts";
import type { ToolCall } from "../models/model.ts";
import type { Briefing, Decline, Effect, Ending, Limit, Presentation, Read, Report, RunEvent } from "./events.ts";
import { isNoCheaper } from "./plan-results.ts";
import type { AgentCommand } from "./command.ts";
import type { Draft, Recommendation, Switch } from "./workflow-effects.ts";

export interface StoredResult {
  readonly read: Read;
  /** Null when only the facts were loaded, and after retention. */
  readonly result: ResultSet | null;
  /** The rows of a staged read. Its `result` is null, so that nothing shows them by mistake. */
  readonly stagedRows?: ResultSet | null;
  /** An earlier run in the thread read it. */
  readonly recalled: boolean;
}

/** What a run has established: a pure fold over its events. */
export interface RunState {
  readonly events: readonly RunEvent[];
  readonly briefing: Briefing | null;
  /** Calls of the latest turn that have no reply yet. */
  readonly pendingCalls: readonly ToolCall[];
  readonly results: ReadonlyMap<string, StoredResult>;
  /** Those besides its own that it or its steps used, each once. */
  readonly otherSources: readonly SourceUse[];
  /** The number in the name of the next result. */
  readonly nextResult: number;
  readonly presentation: Presentation | null;
  /** What a deep run presents after the first. */
  readonly morePresented: readonly Presentation[];
  readonly report: Report | null;
  /** The report was accepted, rather than kept from a refused attempt. */
  readonly reportAccepted: boolean;
  /** A stage that writes no report has given what it was for. */
  readonly handedIn: boolean;
  readonly recommendations: readonly Recommendation[];
  readonly draft: Draft | null;
  readonly switched: Switch | null;
  /** The run has switched workflow, and the model has yet to be briefed for the new one. */
  readonly awaitsBriefing: boolean;
  readonly decline: Decline | null;
  readonly sourceFault: string | null;
  readonly warnedOf: Limit | null;
  readonly ending: Ending | null;
}

const NOTHING_YET: RunState = {
  events: [],
  briefing: null,
  pendingCalls: [],
  results: new Map(),
  otherSources: [],
  nextResult: 1,
  presentation: null,
  morePresented: [],
  report: null,
  reportAccepted: false,
  handedIn: false,
  recommendations: [],
  draft: null,
  switched: null,
  awaitsBriefing: false,
  decline: null,
  sourceFault: null,
  warnedOf: null,
  ending: null,
};

export function foldRun(events: readonly RunEvent[]): RunState {
  return events.reduce(applyEvent, NOTHING_YET);
}

export function applyEvent(state: RunState, event: RunEvent): RunState {
  return { ...state, ...changesOf(state, event), events: [...state.events, event] };
}

function changesOf(state: RunState, event: RunEvent): Partial<RunState> {
  switch (event.type) {
    case "briefed":
      return { briefing: event, nextResult: event.firstResult, awaitsBriefing: false };
    case "model-replied":
      return { pendingCalls: event.content?.turn.calls ?? [] };
    case "reader-replied":
      return { pendingCalls: event.content?.calls ?? [] };
    case "tool-replied":
      return {
        pendingCalls: state.pendingCalls.slice(1),
        nextResult: state.nextResult + (event.name ? 1 : 0),
        ...(event.effect && effectOf(state, event.effect, event.code === null, event.content?.result)),
      };
    case "recalled":
      return withResult(state, { read: event.read, result: event.content?.result ?? null, recalled: true });
    case "consulted":
      return withResult(state, { read: event.read, result: null, recalled: false });
    case "source-used":
      return withSource(state, event);
    case "stage-began":
      return { warnedOf: null, handedIn: false, pendingCalls: [] };
    case "gathered":
      return withResult(state, { read: event.read, result: event.content?.result ?? null, recalled: false });
    case "step-settled":
      return { nextResult: Math.max(state.nextResult, event.nextResult) };
    case "assembled":
      return { report: event.report };
    case "warned":
      return { warnedOf: event.limit };
    case "ended":
      return { ending: event };
    default:
      return {};
  }
}

function effectOf(state: RunState, effect: Effect, accepted: boolean, result?: ResultSet): Partial<RunState> {
  switch (effect.kind) {
    case "read":
      return {
        ...withResult(state, { read: effect.read, result: result ?? null, recalled: false }),
        // A rewrite may be recommended before it is compared.
        recommendations: state.recommendations.filter(({ statement }) => !isNoCheaper(statement, effect.read)),
      };
    case "presented":
      if (state.presentation && !effect.anew) return { morePresented: [...state.morePresented, effect.presentation] };
      return { presentation: effect.presentation, morePresented: [] };
    case "planned":
      return { handedIn: true };
    case "judged":
      return { handedIn: true, ...(!effect.met && { report: null, reportAccepted: false, decline: null }) };
    case "reported":
      // A second attempt that is refused too must not cost the reader what the first got right.
      if (!accepted && effect.report.claims.length < (state.report?.claims.length ?? 0)) return {};
      return { report: effect.report, reportAccepted: accepted };
    case "recommended":
      return { recommendations: [...state.recommendations, effect.recommendation] };
    case "drafted":
      return { draft: effect.draft };
    case "switched": {
      const switched = { workflow: effect.workflow, ceilings: effect.ceilings };
      return { switched, awaitsBriefing: true, pendingCalls: [], results: new Map(), presentation: null, report: null };
    }
    case "declined":
      return { decline: effect.decline };
    case "source-failed":
      return { sourceFault: effect.message };
  }
}

function withResult(state: RunState, stored: StoredResult): Partial<RunState> {
  const kept = stored.read.staged ? { ...stored, result: null, stagedRows: stored.result } : stored;
  return { results: new Map(state.results).set(stored.read.name, kept) };
}

/** Whatever was once strict about a source stays so. */
function withSource({ otherSources }: RunState, use: SourceUse): Partial<RunState> {
  const { source, policies, ...before } = otherSources.find((each) => each.source === use.source) ?? use;
  const merged = {
    source,
    policies,
    covered: before.covered || use.covered,
    confidential: before.confidential || use.confidential,
    cleared: before.cleared && use.cleared,
  };
  return { otherSources: [...otherSources.filter((each) => each.source !== source), merged] };
}

export function eventsOf<Type extends RunEvent["type"]>(
  state: Pick<RunState, "events">,
  type: Type,
): Extract<RunEvent, { type: Type }>[] {
  return state.events.filter((event): event is Extract<RunEvent, { type: Type }> => event.type === type);
}

/** The events after the last one of a type, or all of them where there is none. */
export function since(state: Pick<RunState, "events">, type: RunEvent["type"]): Pick<RunState, "events"> {
  return { events: state.events.slice(state.events.findLastIndex((event) => event.type === type) + 1) };
}

/** The command as it now stands: after a switch, with the new workflow and its ceilings. */
export function commandNow<Command extends AgentCommand>(admitted: Command, { switched }: RunState): Command {
  return switched ? { ...admitted, ...switched } : admitted;
}

/** The reads of one kind that this run made itself, in order. */
export function ownReads({ results }: RunState, kind: Read["kind"]): Read[] {
  return [...results.values()].flatMap(({ read, recalled }) => (read.kind === kind && !recalled ? [read] : []));
}

/** A step's results carry its id, as in `s2.r1`, because steps read side by side. */
export function resultName({ job: { stepId } }: AgentCommand, number: number): string {
  return stepId ? `${stepId}.r${number}` : `r${number}`;
}

export function isDataRead(read: Pick<Read, "kind">): boolean {
  return read.kind === "sql" || read.kind === "spec" || read.kind === "external";
}

/** Whether its statement or spec is all there is to it, so that the run's source can give it again. */
export function isOwnQuery({
  source,
  uses,
  staged,
  call,
  shape,
}: Pick<Read, "source" | "uses" | "staged" | "call" | "shape">): boolean {
  return !source && !uses && !staged && !call && !shape?.forecast;
}

/** When the first worker took it, in milliseconds since 1970. Its deadline counts from then. */
export function firstStartOf(state: RunState): number | null {
  const [started] = eventsOf(state, "started");
  return started ? Date.parse(started.at) : null;
}
