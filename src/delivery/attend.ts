import type { RunState } from "../agent/run-state.ts";
import { abilitiesOf } from "../core/abilities.ts";
import { admissionTime, type Run } from "../runs/command.ts";
import { HEARD_AFTER_MS, PROGRESS_PAUSE_MS } from "../runs/enqueue.ts";
import type { Attendance } from "../runs/execute-run.ts";
import { withLoaded } from "../runs/services.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { createTurns } from "../sources/turns.ts";
import { deliverEnded, deliverLive, type Sender } from "./deliver-run.ts";

/** Each holds its rows in memory while it waits for its turn, so further answers go to the queue. */
const MOST_IN_HAND = 100;

export interface Attendant {
  attend(run: Run, committed: () => RunState): Attendance;
  /** Waits for all that is being sent. */
  close(): Promise<void>;
}

/**
 * Lets the worker that owns a run mark it as heard, show its progress and send its answer, from memory. It takes the same
 * lease as a job would, and leaves to the queue an answer that it cannot settle in one round. It sends `most` answers at
 * once, and progress waits while that many are in hand.
 */
export function createAttendant(sender: Sender, most: number): Attendant {
  const { services, outbox } = sender;
  const sending = new Set<Promise<void>>();
  const turns = createTurns(most);
  function track(runId: string, work: Promise<unknown>): Promise<void> {
    const sent = work
      .catch((err: unknown) => services.log.error({ runId, err }, "Delivery failed; the sweeper will try again"))
      .then(() => void sending.delete(sent));
    sending.add(sent);
    return sent;
  }

  function attend(run: Run, committed: () => RunState): Attendance {
    const { id, command } = run;
    const { place, messageId } = command;
    const isResumed = run.lastSeq > 0;
    const marks = !isResumed && sender.kindOf(command.job).traits.progress && !command.unattended;
    let marking: Promise<void> | undefined;
    function mark(): void {
      marking = outbox.markHeard?.(place, messageId).catch((err: unknown) => services.log.debug({ runId: id, err }));
    }
    const heardInMs = Math.min(HEARD_AFTER_MS, admissionTime(command) + HEARD_AFTER_MS - services.now());
    const timer = marks ? setTimeout(mark, Math.max(0, heardInMs)) : undefined;
    // The job that would have marked it.
    if (marks) services.enqueue.dropProgress(id);

    let stage: "working" | "ended" | "left" = "working";
    let pause: NodeJS.Timeout | undefined;
    let showing: Promise<void> | undefined;
    function progress(pauseMs: number): void {
      if (stage === "ended") return;
      if (stage === "left" || abilitiesOf(place).answersInPlace) services.enqueue.progress(id, place, pauseMs);
      else pause ??= setTimeout(afterPause, pauseMs);
    }
    function afterPause(): void {
      pause = undefined;
      if (showing || sending.size >= most) return progress(PROGRESS_PAUSE_MS);
      showing = track(id, show()).then(() => (showing = undefined));
    }
    async function show(): Promise<void> {
      const state = committed();
      const stored = { run: { ...run, lastSeq: state.events.length }, state };
      const dueInMs = await withLoaded(services, (own) => deliverLive(stored, { ...sender, services: own }));
      if (dueInMs !== null) progress(dueInMs || PROGRESS_PAUSE_MS);
    }

    async function send(ended: StoredRun): Promise<void> {
      const heard = isResumed ? undefined : marking !== undefined;
      const dueInMs = await turns.take(new AbortController().signal, () =>
        withLoaded(services, (own) => deliverEnded(ended, heard, { ...sender, services: own })),
      );
      if (dueInMs !== null) services.enqueue.redelivery(id, place, dueInMs);
    }
    const enqueue = () => services.enqueue.delivery(id, place, "final");
    const clear = () => outbox.clearHeard?.(place, messageId);
    function stopTimers(): void {
      clearTimeout(timer);
      clearTimeout(pause);
    }

    return {
      progress,
      deliver(ended) {
        stage = "ended";
        stopTimers();
        services.enqueue.dropProgress(id);
        const hasRoom = sending.size < MOST_IN_HAND;
        // A mark that arrived after it was cleared would stay, and progress holds the lease.
        void track(
          id,
          Promise.all([marking, showing]).then(() => (hasRoom ? send(ended) : enqueue())),
        );
      },
      leave(wasLost) {
        stopTimers();
        if (stage === "working") stage = "left";
        if (pause) progress(PROGRESS_PAUSE_MS);
        // Whoever stopped it may have cleared the mark before it was made.
        if (wasLost && marking) void track(id, marking.then(clear));
      },
    };
  }

  return {
    attend,
    async close() {
      await Promise.all(sending);
    },
  };
}
