import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { SourceSettings } from "../../config/settings.ts";
import type { Session } from "../../ledger/session.ts";
import { freeSlot, renewSlot, takeSlot } from "../../ledger/statement-slots.ts";
import { createTurns } from "../../sources/turns.ts";

const LONGEST_PAUSE_MS = 60;
/** Far less than a statement may take, so that a dead worker's slots are free by the time that its runs resume. */
const SLOT_LEASE_MS = 6_000;
/** Time to connect, on top of the statement's own limit. A read that is stuck for longer loses its slot. */
const SLOT_MARGIN_MS = 10_000;

interface Waiter {
  readonly session: Session;
  readonly signal: AbortSignal;
  /** The time limit of the statement. */
  readonly longestMs: number;
}

/** Bounds the statements that run on one source at once, across all workers. */
export interface StatementGate {
  /** Null if the signal aborts before there is room. */
  inTurn<Value>(waiter: Waiter, read: () => Promise<Value>): Promise<Value | null>;
}

export function statementGate({
  name,
  concurrentStatements,
}: Pick<SourceSettings, "name" | "concurrentStatements">): StatementGate {
  // Runs queue in this process first, in order, so that only a few of them ever poll the ledger.
  const turns = createTurns(concurrentStatements);
  return {
    inTurn: ({ session, signal, longestMs }, read) =>
      turns.take(signal, async () => {
        const slot = {
          source: name,
          slots: concurrentStatements,
          holder: randomUUID(),
          forMs: SLOT_LEASE_MS,
        };
        while (!(await takeSlot(session, slot))) {
          await sleep(Math.random() * LONGEST_PAUSE_MS);
          if (signal.aborted) return null;
        }
        const until = performance.now() + longestMs + SLOT_MARGIN_MS;
        let renewal: Promise<unknown> | null = null;
        const heartbeat = setInterval(() => {
          if (performance.now() > until) return;
          renewal ??= Promise.allSettled([renewSlot(session, slot)]).then(() => (renewal = null));
        }, SLOT_LEASE_MS / 4);
        try {
          return await read();
        } finally {
          clearInterval(heartbeat);
          await freeSlot(session, slot);
        }
      }),
  };
}
