import { backOffMs } from "../core/back-off.ts";
import { eventsOf, type RunState, since } from "./run-state.ts";

const BACK_OFF = { firstMs: 500, longestMs: Infinity };
/** With doubling waits, about 15 s of trying. A reader is better served by the bad news than by a long silence. */
const ATTEMPTS_UNADVISED = 6;
/** A provider that says when to come back is believed for longer, within the deadline. */
const ATTEMPTS_ADVISED = 20;

export type Retry =
  | { readonly kind: "wait"; readonly until: number; readonly message: string }
  | { readonly kind: "trim" }
  | { readonly kind: "give-up"; readonly message: string };

/** What to do about the latest model call, if it failed. */
export function retryFor(state: RunState): Retry | null {
  const failures = eventsOf(since(state, "model-replied"), "model-failed");
  const last = failures.at(-1);
  if (!last) return null;
  const giveUp = { kind: "give-up", message: last.message } as const;
  switch (last.code) {
    case "MODEL_CONTEXT_OVERFLOW": {
      const overflows = eventsOf(state, "model-failed").filter(({ code }) => code === last.code);
      if (overflows.length > 1) return giveUp;
      return eventsOf(state, "trimmed").length === 0 ? { kind: "trim" } : null;
    }
    case "MODEL_RATE_LIMITED":
    case "MODEL_UNAVAILABLE": {
      if (failures.length >= (last.retryAfterMs === undefined ? ATTEMPTS_UNADVISED : ATTEMPTS_ADVISED)) return giveUp;
      const waitMs = backOffMs(BACK_OFF, failures.length - 1, last.retryAfterMs);
      return { kind: "wait", until: Date.parse(last.at) + waitMs, message: last.message };
    }
    case "CANCELLED":
      return null;
    case "MODEL_BAD_KEY":
    case "MODEL_NOT_FOUND":
    case "MODEL_SPEND_CAP":
    case "MODEL_BAD_REQUEST":
      return giveUp;
  }
}
