import type { RunEvent } from "../agent/events.ts";
import type { Decider } from "../agent/hand-over-events.ts";
import { eventsOf } from "../agent/run-state.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import type { StoredSchedule } from "../kinds/schedule/schedule.ts";
import { annotateRun, appendToEnded, lockRun } from "../ledger/annotations.ts";
import {
  type Belongings,
  dropPrefixesQuoting,
  eraseBelongings,
  rewriteCommand,
  rewriteDelivery,
  rewriteEvents,
  runsCopying,
  runsFollowing,
  runsOf,
  threadsNamed,
} from "../ledger/erasure.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { commandsByAddress } from "../ledger/people.ts";
import { allSchedules, lockSchedule, saveBody } from "../ledger/schedules.ts";
import type { Session } from "../ledger/session.ts";
import { markWithdrawn } from "../ledger/withdrawals.ts";
import type { Run } from "../runs/command.ts";
import { endRun } from "../runs/end-run.ts";
import { parentOf } from "../runs/job.ts";
import type { CoreServices } from "../runs/services.ts";
import { readRun, runsFrom, type StoredCommand, toStored } from "../runs/stored-command.ts";
import { loadState, type StoredRun } from "../runs/stored-run.ts";
import { commandFacts, deliveryFacts, eventFacts, withoutQuotes } from "./audit-facts.ts";
import { retract } from "./retract.ts";
import { reviseNotificationsOf } from "./tell-data-team.ts";
import { childRunsOf, withdraw } from "./withdraw.ts";

/** A thread by its own id or that of any run in it, or a person by id or e-mail address. */
export type Target = { readonly thread: string } | { readonly person: string };

export interface ErasureOptions {
  readonly by: Decider;
  readonly dryRun: boolean;
  /** Also takes back what was posted in chat. */
  readonly retract: boolean;
}

/** What an erasure did or, in a dry run, would do. */
export interface Erasure {
  readonly erased: readonly string[];
  readonly erasedBefore: readonly string[];
  readonly stopped: readonly string[];
  /** Other runs, which lose the prompts that quoted these. */
  readonly trimmed: readonly string[];
  readonly deleted: Belongings;
}

const QUOTED = {
  reason: "stopped",
  message: "An admin erased something that this question built on, so I stopped. Please ask again.",
} as const;

/** Removes content from the ledger, and leaves what it cost and who did what. After a crash, running it again finishes it. */
export async function erase(
  target: Target,
  options: ErasureOptions,
  services: CoreServices,
): Promise<Outcome<Erasure>> {
  const { ledger } = services;
  const found = await resolve(target, ledger);
  if (!found.ok) return found;
  const own = await runsFrom(runsOf(ledger, found.value));
  const runs = await withDerived(own, ledger);
  const owners = { ...found.value, runs: runs.map(({ id }) => id), asked: own.map(({ id }) => id) };
  // Schedules go first, so that none starts a run meanwhile.
  const deleted = await eraseBelongings(ledger, owners, options.dryRun);

  if (!options.dryRun) {
    await unnameFormerOwners(owners.people, services.ledger);
    // Newest first, so that stopping a run lets none that waits behind it start.
    for (const { id } of runs.toReversed()) {
      await withdraw(id, (stored, transaction, at) => blank(stored, transaction, { by: options.by, at }), services);
      if (options.retract) await retract(id, options, services);
    }
    // Nothing can be added from here on, but something may have been until now.
    await eraseBelongings(ledger, owners, false);
    await reviseNotificationsOf(ledger, owners);
  }
  const followers = await runsFrom(runsFollowing(ledger, owners.runs));
  if (!options.dryRun) {
    const erased = new Set(owners.runs);
    for (const run of followers) await trim(run, erased, services);
    await dropPrefixesQuoting(ledger, owners.runs);
  }

  const idsOf = (some: readonly Run[]) => some.map(({ id }) => id);
  return accept({
    erased: idsOf(runs.filter(({ withdrawn }) => withdrawn !== "erased")),
    erasedBefore: idsOf(runs.filter(({ withdrawn }) => withdrawn === "erased")),
    stopped: idsOf([...runs, ...followers].filter(({ state }) => state !== "ended")),
    trimmed: idsOf(followers),
    deleted,
  });
}

async function resolve(target: Target, ledger: Session): Promise<Outcome<{ threads: string[]; people: string[] }>> {
  if ("person" in target) {
    const known = target.person.includes("@") ? await commandsByAddress<StoredCommand>(ledger, target.person) : [];
    return accept({ threads: [], people: [target.person, ...known.map(({ asker }) => asker.id)] });
  }
  const threads = await threadsNamed(ledger, await rootOf(target.thread, ledger));
  if (threads.length === 1) return accept({ threads, people: [] });
  const problem = threads.length === 0 ? "No thread or run on this ledger has" : "Several threads have";
  return refuse("NO_THREAD", `${problem} the id ${target.thread}. Give that of a run in it, from "footnote runs".`);
}

/** A hand-over or a step has a thread to itself, and the one that is meant is that of the run which started it. */
async function rootOf(id: string, ledger: Session): Promise<string> {
  const run = await readRun(ledger, id);
  const parent = run && parentOf(run.command.job);
  return parent === null ? id : rootOf(parent, ledger);
}

/** With their hand-overs and steps, and the boards and digests that show something saved from them. */
async function withDerived(own: readonly Run[], ledger: Session): Promise<Run[]> {
  const runs = new Map(own.map((run) => [run.id, run]));
  const add = async (id: string) => {
    const run = runs.has(id) ? null : await readRun(ledger, id);
    if (run) runs.set(id, run);
  };
  for (const id of await runsCopying(ledger, [...runs.keys()])) await add(id);
  for (const id of runs.keys()) for (const each of childRunsOf(await loadState(ledger, id, "facts"))) await add(each);
  return [...runs.values()];
}

async function blank({ run, state }: StoredRun, transaction: Session, stamp: { by: Decider; at: string }) {
  await rewriteCommand(transaction, run.id, commandFacts(toStored(run.command)));
  await rewriteEvents(transaction, run.id, state.events.map(eventFacts));
  if (run.withdrawn === "erased") return;
  const wasDelivered = await rewriteDelivery(transaction, run.id, deliveryFacts);
  const event: RunEvent = { type: "erased", ...stamp };
  await (wasDelivered ? appendToEnded : annotateRun)(transaction, run.id, event);
  await markWithdrawn(transaction, run.id, "erased");
}

async function trim(run: Run, erased: ReadonlySet<string>, services: CoreServices): Promise<void> {
  if (run.state !== "ended") await endRun(run, QUOTED, services);
  await services.ledger.transaction(async (transaction) => {
    await lockRun(transaction, run.id);
    const state = await loadState(transaction, run.id, "all");
    const earlier = eventsOf(state, "briefed").flatMap((briefing) => Object.entries(briefing.earlier));
    const names = new Set(earlier.flatMap(([name, from]) => (erased.has(from) ? [name] : [])));
    await rewriteEvents(
      transaction,
      run.id,
      state.events.map((event) => withoutQuotes(event, names)),
    );
  });
}

/** Leaves only the user ids of these people on the schedules that were taken over from them. */
async function unnameFormerOwners(people: readonly string[], ledger: Ledger): Promise<void> {
  for (const { id, body } of await allSchedules<StoredSchedule>(ledger)) {
    if (!body.takeOvers?.some(({ from }) => people.includes(from.id))) continue;
    await ledger.transaction(async (transaction) => {
      const row = await lockSchedule<StoredSchedule>(transaction, id);
      if (!row) return;
      const takeOvers = row.body.takeOvers?.map((record) =>
        people.includes(record.from.id) ? { ...record, from: { id: record.from.id } } : record,
      );
      await saveBody(transaction, id, { ...row.body, takeOvers });
    });
  }
}
