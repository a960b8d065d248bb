import type { ConsentReason } from "../external/consent-rule.ts";
import type { Form } from "../external/form.ts";
import type { ToolDefinition } from "../models/model.ts";
import type { ExternalCall } from "./event-parts.ts";
import type { Decider } from "./hand-over-events.ts";

/** The events of calling another system's tool. A released format. */
export type CallEvent =
  /** The model is offered these from here on, besides those of its prefix. */
  | {
      readonly type: "tools-shown";
      readonly names: readonly string[];
      readonly content?: { readonly tools: readonly ToolDefinition[] };
    }
  | { readonly type: "server-failed"; readonly server: string; readonly code: string; readonly message: string }
  | Prompted
  | Decided
  /** Intent: the call is being sent. Whoever finds this with no reply after it must not send it again. */
  | { readonly type: "call-started"; readonly call: ExternalCall; readonly readOnly: boolean };

/** The asker must decide: on consent for a call that has not been made, or on a form from one that is under way. */
export type Prompted = {
  readonly type: "prompted";
  /** From 1 in each run. */
  readonly number: number;
  readonly call: ExternalCall;
  /** The ISO instant at which it lapses. */
  readonly until: string;
} & (
  | { readonly about: "consent"; readonly reason: ConsentReason; readonly hash: string }
  | { readonly about: "form"; readonly form: Form }
);

export type Decision = "approved" | "denied" | "submitted" | "declined" | "lapsed" | "abandoned";

export interface Decided {
  readonly type: "decided";
  readonly number: number;
  readonly decision: Decision;
  readonly by?: Decider;
}
