import { admissionTime, type Run } from "../runs/command.ts";
import { HEARD_AFTER_MS } from "../runs/enqueue.ts";
import type { Attendance } from "../runs/execute-run.ts";
import { withLoaded } from "../runs/services.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { deliverEnded, type Sender } from "./deliver-run.ts";

export interface Attendant {
  attend(run: Run): Attendance;
  /** Waits for all that is being sent. */
  close(): Promise<void>;
}

/**
 * Lets the worker that owns a run mark it as heard and send its answer, from memory. It takes the same lease as a job
 * would, and leaves to the queue whatever it cannot settle in one round, and all answers beyond `most` at once.
 */
export function createAttendant(sender: Sender, most: number): Attendant {
  const { services, outbox } = sender;
  const sending = new Set<Promise<void>>();
  function track(runId: string, work: Promise<unknown>): void {
    const sent = work
      .catch((err: unknown) => services.log.error({ runId, err }, "Delivery failed; the sweeper will try again"))
      .then(() => void sending.delete(sent));
    sending.add(sent);
  }

  function attend({ id, command, lastSeq }: Run): Attendance {
    const { place, messageId } = command;
    const isResumed = lastSeq > 0;
    const marks = !isResumed && sender.kindOf(command.job).traits.progress && !command.unattended;
    let marking: Promise<void> | undefined;
    function mark(): void {
      marking = outbox.markHeard?.(place, messageId).catch((err: unknown) => services.log.debug({ runId: id, err }));
    }
    const pauseMs = Math.min(HEARD_AFTER_MS, admissionTime(command) + HEARD_AFTER_MS - services.now());
    const timer = marks ? setTimeout(mark, Math.max(0, pauseMs)) : undefined;
    // The job that would have marked it.
    if (marks) services.enqueue.dropProgress(id);

    async function send(ended: StoredRun): Promise<void> {
      // A mark that arrived after it was cleared would stay.
      await marking;
      const heard = isResumed ? undefined : marking !== undefined;
      const dueInMs = await withLoaded(services, (own) => deliverEnded(ended, heard, { ...sender, services: own }));
      if (dueInMs !== null) services.enqueue.redelivery(id, place, dueInMs);
    }
    const enqueue = () => services.enqueue.delivery(id, place, "final");
    const clear = () => outbox.clearHeard?.(place, messageId);

    return {
      deliver(ended) {
        clearTimeout(timer);
        services.enqueue.dropProgress(id);
        track(id, sending.size < most ? send(ended) : Promise.resolve(marking).then(enqueue));
      },
      leave(wasLost) {
        clearTimeout(timer);
        // Whoever stopped it may have cleared the mark before it was made.
        if (wasLost && marking) track(id, marking.then(clear));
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
