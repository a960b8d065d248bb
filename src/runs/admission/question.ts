import type { Rights } from "../../access/rights.ts";
import type { WorkflowName } from "../../agent/command.ts";
import type { GivenAttachment } from "../attachments/attachment.ts";
import type { Job } from "../job.ts";
import type { Person, Place } from "../place.ts";

/** What set a question off. Two with the same origin are the same question. */
type Origin =
  | { readonly kind: "message"; readonly messageId: string }
  | { readonly kind: "press"; readonly runId: string; readonly button: string }
  /** `slot` is the ISO instant that it is for. `readers` overrides who would usually get the answer. */
  | {
      readonly kind: "slot";
      readonly scheduleId: string;
      readonly slot: string;
      readonly readers: "usual" | "channel" | "creator";
    }
  | { readonly kind: "request"; readonly id: string };

export interface Question {
  readonly origin: Origin;
  readonly text: string;
  readonly attachments?: readonly GivenAttachment[];
  readonly place: Place;
  readonly asker: Person;
  /** Keeps the run to these rights, where its asker has more. */
  readonly cap?: Rights;
  readonly source?: string;
  readonly workflow?: WorkflowName;
  /** The name of a model profile. */
  readonly profile?: string;
  /** Absent where its words tell: a note, or else a question. */
  readonly job?: Job;
  /** Skips the plain-question reader. */
  readonly forModel?: boolean;
  /** Verified answers are neither replayed nor shown as examples. */
  readonly withoutVerified?: boolean;
  /** The queue of the workers that are to answer it, where that is not the shared one. */
  readonly queue?: string;
}

/** Its message is the first of its thread. */
export function opensThread({ origin, place }: Question): boolean {
  return origin.kind === "message" && origin.messageId === place.thread;
}
