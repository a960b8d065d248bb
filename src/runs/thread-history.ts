import { isOwnRun, type Viewer, type Visibility, visibleHistory } from "../access/history.ts";
import { callName, callsOf } from "../agent/calls.ts";
import type { Read } from "../agent/events.ts";
import type { Exchange } from "../agent/opening.ts";
import { eventsOf, isDataRead, isOwnQuery, type RunState } from "../agent/run-state.ts";
import { endedRunsBy, endedRunsIn } from "../ledger/runs.ts";
import type { Session } from "../ledger/session.ts";
import { isAbout } from "../reader/read-about.ts";
import type { Run } from "./command.ts";
import type { Job, Traits } from "./job.ts";
import { askerKey } from "./place.ts";
import { readRun, runsFrom } from "./stored-command.ts";
import { asPastRun, loadState, type StoredRun } from "./stored-run.ts";

const RUNS_LOOKED_AT = 12;
const RUNS_REMEMBERED = 6;
const RESULTS_OF_A_RUN = 3;
const MOST_HELD = 16;

interface Latest {
  readonly spec: unknown;
  readonly isPrivate: boolean;
  /** What the plain-question reader made of it, and the name of the result that it showed. */
  readonly reading?: unknown;
  readonly result?: string;
}

export interface ThreadHistory {
  /** Oldest first. */
  readonly exchanges: readonly Exchange[];
  /** The results that this asker may use, each with the run that holds it. */
  readonly earlier: Readonly<Record<string, string>>;
  /** Those of them that the exchanges do not show: staged reads, and what an answer did not cite. */
  readonly held: readonly Read[];
  readonly usedPrivate: boolean;
  /** Further sources that the exchanges drew on, and that are open in this channel only. */
  readonly cleared?: readonly string[];
  /** The thread's latest answer, which a follow-up would build on. Its spec is null unless this asker may see it. */
  readonly latest: Latest | null;
  /** The fields that an answer since then has defined. */
  readonly defined: readonly string[];
  /** Names are never used twice in a thread, even those of runs that this asker cannot see. */
  readonly nextResult: number;
}

export async function threadHistory(
  session: Session,
  run: Run & { traitsOf(job: Job): Traits },
  viewer: Viewer,
): Promise<ThreadHistory> {
  const query = { thread: run.thread, withEvent: "briefed", most: RUNS_LOOKED_AT };
  const rows = run.hasThread === false ? [] : await runsFrom(endedRunsIn(session, query));
  const past = await withFacts(session, rows);
  const asked = [...past, ...(await answeredHere(session, run, past))]
    .filter((earlier) => !earlier.run.withdrawn)
    // A schedule that was only proposed, or an alert that kept quiet, is nothing to build on.
    .filter((earlier) => run.traitsOf(earlier.run.command.job).inHistory || earlier.state.report !== null)
    .sort((a, b) => b.run.admittedAt.getTime() - a.run.admittedAt.getTime());
  const onThisSource = asked
    .filter((earlier) => earlier.run.command.source === run.command.source)
    .map((earlier) => ({ ...asPastRun(earlier), run: earlier.run, status: statusOf(earlier) }));
  // A group chat is one endless thread, in which each private answer would make the next one private too.
  const isGroupChat = run.command.place.thread === null && !run.command.place.direct;
  const usable = onThisSource.filter(({ audience }) => !isGroupChat || audience === "thread");
  const visible = visibleHistory(viewer, usable).slice(0, RUNS_REMEMBERED).toReversed();

  const remembered = await Promise.all(
    visible.map(async (earlier) => {
      const { id, command, thread } = earlier.run;
      const state = await loadState(session, id, "all");
      // A slot names its results from r1, which is safe only where it opened the thread.
      const citable = thread === run.thread && (!command.unattended || id === past.at(-1)?.run.id);
      const exchange = { ...exchangeOf(command.question, state, earlier.visibility), citable };
      const isOwn = earlier.visibility === "all" && isOwnRun(viewer, earlier);
      return { id, exchange, held: citable && isOwn ? unshownOf(state, exchange) : [] };
    }),
  );
  const answers = asked.filter((earlier) => earlier.run.status !== "declined");
  const latest = answers.find((earlier) => !isAbout(readingOf(earlier)));
  const read = remembered.find(({ id }) => id === latest?.run.id)?.exchange.results[0]?.read;
  const last = answers[0] && readingOf(answers[0]);
  return {
    latest: latest
      ? {
          spec: (read && isOwnQuery(read) ? read.spec : null) ?? null,
          isPrivate: asPastRun(latest).audience === "asker",
          ...(read && { reading: readingOf(latest), result: read.name }),
        }
      : null,
    defined: isAbout(last) && !last.follows ? last.about : [],
    exchanges: remembered.map(({ exchange }) => exchange),
    earlier: Object.fromEntries(
      remembered.flatMap(({ id, exchange, held }) =>
        exchange.citable ? [...exchange.results.map(({ read }) => read), ...held].map(({ name }) => [name, id]) : [],
      ),
    ),
    held: remembered.flatMap(({ held }) => held).slice(-MOST_HELD),
    cleared: visible.flatMap(({ otherSources = [] }) => otherSources.flatMap((use) => (use.cleared ? use.source : []))),
    usedPrivate: visible.some(({ audience }) => audience === "asker"),
    nextResult: Math.max(1, ...past.map(({ state }) => state.nextResult)),
  };
}

/** That nothing was found is an answer to build on, as with "what about last year?". */
function statusOf({ run, state: { ending } }: StoredRun): string {
  const foundNothing = ending?.stopReason === "reported" && ending.shortfalls.join() === "empty-evidence";
  return foundNothing ? "answered" : (run.status ?? "");
}

function readingOf({ state }: StoredRun): unknown {
  const speaker = state.briefing?.speaker;
  return speaker && "reading" in speaker ? speaker.reading : undefined;
}

function withFacts(session: Session, runs: readonly Run[]): Promise<StoredRun[]> {
  return Promise.all(runs.map(async (run) => ({ run, state: await loadState(session, run.id, "facts") })));
}

/**
 * Runs of other threads whose answers were posted in this conversation, so that a follow-up beneath one builds on it:
 * hand-overs that became answers and, in a direct chat, the asker's private answers to what they asked in channels.
 */
async function answeredHere(
  session: Session,
  { command, thread }: Run,
  past: readonly StoredRun[],
): Promise<StoredRun[]> {
  const { place, asker } = command;
  const approved = past.flatMap(({ state }) =>
    eventsOf(state, "approved").map(({ handOver }) => readRun(session, handOver)),
  );
  const candidates = place.direct
    ? await runsFrom(endedRunsBy(session, askerKey(place, asker), RUNS_LOOKED_AT))
    : (await Promise.all(approved)).filter((run) => run !== null);
  const others = await withFacts(
    session,
    candidates.filter((run) => run.thread !== thread && run.state === "ended"),
  );
  const cameHere = ({ run, state }: StoredRun) =>
    !place.direct || run.command.place.direct || state.ending?.audience === "asker";
  return others.filter(
    (other) => other.state.briefing && other.state.ending?.stopReason !== "handed-over" && cameHere(other),
  );
}

/** What a run read and never published is its asker's alone. */
function unshownOf({ results }: RunState, shown: Exchange): Read[] {
  return [...results.values()]
    .filter(({ read, result, stagedRows, recalled }) => isDataRead(read) && !recalled && (result ?? stagedRows))
    .map(({ read }) => read)
    .filter((read) => !shown.results.some((each) => each.read === read));
}

function exchangeOf(question: string, state: RunState, visibility: Visibility): Omit<Exchange, "citable"> {
  const { report, ending, presentation, results } = state;
  const claims = report?.claims ?? [];
  const reply =
    ending?.status === "declined"
      ? [ending.message ?? "", ...(ending.choices ?? []).map(({ label }) => `Option: ${label}`)]
      : [
          ...claims.map(({ text }) => text),
          ...(report?.comment ? [report.comment] : []),
          ...(report?.assumptions ?? []).map((text) => `Assumed: ${text}`),
        ];
  const proposed = [
    ...state.recommendations.map(({ statement }) => statement),
    ...(state.draft ? [state.draft.sql] : []),
  ];
  if (visibility === "all") reply.push(...proposed.map((sql) => `Proposed, and not run: ${sql}`));
  for (const { call, started } of visibility === "all"
    ? callsOf(state).filter(({ prompts }) => prompts.length > 0)
    : [])
    reply.push(
      `${started ? "Called" : "Proposed, and did not call,"} ${callName(call)}: ${JSON.stringify(JSON.parse(call.arguments))}`,
    );
  const names = new Set([
    ...(presentation ? [presentation.result] : []),
    ...claims.flatMap(({ evidence }) => evidence),
  ]);
  const shown = [...names].flatMap((name) => {
    const { read, result } = results.get(name) ?? {};
    // A server may answer each asker differently, so only what the thread was shown is passed on.
    const isUnshown = read?.call && name !== presentation?.result;
    return read && result && isDataRead(read) && !isUnshown && visibility !== "message"
      ? [{ read, result, showSql: visibility === "all" && !read.call }]
      : [];
  });
  return { question, reply: reply.join("\n"), results: shown.slice(0, RESULTS_OF_A_RUN) };
}
