import type { Decider, Offer } from "../agent/hand-over-events.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";

const LIVE_MS = 24 * 3_600_000;

export type GrantStatus =
  | { readonly is: "open" }
  | { readonly is: "dismissed"; readonly by: Decider }
  /** `by` is null for auto-run, and `outcome` until the hand-over has been delivered. */
  | {
      readonly is: "approved";
      readonly by: Decider | null;
      readonly handOver: string;
      readonly outcome: Outcome | null;
    };

interface Outcome {
  readonly done: boolean;
  readonly outcome: string;
}

export interface Grant {
  readonly offer: Offer;
  /** Milliseconds since 1970. Nothing can be decided after it. */
  readonly expiresAt: number;
  readonly status: GrantStatus;
}

/** A run's offer and what has been decided about it. An offer of a run that was stopped or lost its rights is void. */
export function grantOf(state: RunState): Grant | null {
  const [offered] = eventsOf(state, "offered");
  const { ending } = state;
  if (!offered || !ending || ending.status === "cancelled" || ending.stopReason === "rights-changed") return null;
  let status: GrantStatus = { is: "open" };
  for (const event of state.events) {
    if (event.type === "dismissed") status = { is: "dismissed", by: event.by };
    if (event.type === "restored") status = { is: "open" };
    if (event.type === "approved") {
      status = { is: "approved", by: event.by, handOver: event.handOver, outcome: outcomeOf(state, event.handOver) };
    }
  }
  return { offer: offered.offer, expiresAt: Date.parse(offered.at) + LIVE_MS, status };
}

/** The gate let it through, and it has yet to be started. */
export function awaitsAutoRun(grant: Grant | null): boolean {
  return grant?.status.is === "open" && grant.offer.gate?.reasons.length === 0;
}

/** The latest request for the rows already read, by anyone or by one person, unless there was none. */
export function downloadOf(state: RunState, personId?: string): { readonly outcome: Outcome | null } | null {
  const asked = eventsOf(state, "download-asked").findLast(({ by }) => by.id === (personId ?? by.id));
  return asked ? { outcome: outcomeOf(state, asked.handOver) } : null;
}

export function outcomeOf(state: RunState, handOver: string): Outcome | null {
  return eventsOf(state, "handed-over").find((event) => event.handOver === handOver) ?? null;
}
