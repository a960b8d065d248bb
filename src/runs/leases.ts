import type { Log } from "../config/log.ts";
import { type Lease, renewLeases } from "../ledger/ownership.ts";
import type { Session } from "../ledger/session.ts";

/** Also how soon a worker learns that its run was stopped. */
const HEARTBEAT_MS = 1_000;

/** The reason for aborting a run that was stopped, or that another worker now owns. */
export class RunLost extends Error {
  override readonly name = "RunLost";
}

/** The reason for aborting a run because its worker is shutting down. */
export class HandBack extends Error {
  override readonly name = "HandBack";
}

/** The runs that one process owns. Their leases are renewed together, on a timer, whatever the runs are doing. */
export interface Leases {
  readonly leaseMs: number;
  keep(lease: Lease, work: (signal: AbortSignal) => Promise<void>): Promise<void>;
  /** Aborts every run, now and from now on, so that other workers can have them. */
  handBack(): void;
  close(): void;
}

export function startLeases(ledger: Session, leaseMs: number, log: Log): Leases {
  const held = new Map<Lease, AbortController>();
  let handingBack = false;
  let renewing = false;

  async function renew(): Promise<void> {
    if (renewing || held.size === 0) return;
    renewing = true;
    const asked = [...held.keys()];
    try {
      const kept = new Set((await renewLeases(ledger, asked, leaseMs)).map(({ id, epoch }) => `${id} ${epoch}`));
      for (const lease of asked) if (!kept.has(`${lease.id} ${lease.epoch}`)) held.get(lease)?.abort(new RunLost());
    } catch (err) {
      log.warn({ err }, "Leases could not be renewed");
    } finally {
      renewing = false;
    }
  }
  const timer = setInterval(() => void renew(), Math.min(HEARTBEAT_MS, leaseMs / 3));

  return {
    leaseMs,
    async keep(lease, work) {
      const controller = new AbortController();
      if (handingBack) controller.abort(new HandBack());
      held.set(lease, controller);
      try {
        await work(controller.signal);
      } finally {
        held.delete(lease);
      }
    },
    handBack() {
      handingBack = true;
      for (const controller of held.values()) controller.abort(new HandBack());
    },
    close: () => clearInterval(timer),
  };
}
