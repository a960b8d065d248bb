import type { ChartSpec } from "../../charts/spec.ts";
import type { RowOrder } from "../core/result-set.ts";
import type { AlertMemory, Schedule, ScheduleRequest, Tile } from "../kinds/schedule/schedule.ts";
import type { Claim } from "./event-parts.ts";
import type { Decider } from "./hand-over-events.ts";

/** What one saved query came to in one run. */
export interface Panel {
  readonly title: string;
  /** The name of its result. Null where it has none, and then a warning says why. */
  readonly result: string | null;
  readonly order?: RowOrder;
  /** The same query for the period before, with the columns that identify a row and those that are compared. */
  readonly previous?: {
    readonly result: string;
    readonly label: string;
    readonly keys: readonly string[];
    readonly figures: readonly string[];
    /** No row was held back from the result, so one that it lacks has nothing recorded. */
    readonly hasEveryRow?: boolean;
    /** A part of a day stands against a whole one, so a change would mislead. */
    readonly isUneven?: boolean;
  };
  /** Written by the server, from the results. */
  readonly claims: readonly Claim[];
  /** The claims hold all that its rows do. */
  readonly saidInFull?: boolean;
  readonly chart: ChartSpec | null;
  readonly warnings: readonly string[];
  readonly notes: readonly string[];
}

/** A schedule as it was read, waiting for its creator. */
export interface Proposal {
  readonly schedule: Omit<Schedule, "consent">;
  /** What will run, in the server's words. */
  readonly reading: readonly string[];
  readonly warnings: readonly string[];
  /** The runs behind the tiles that `reading` names, with which it is erased. */
  readonly quotes?: readonly Pick<Tile, "from">[];
  /** What its creator may consent to. Null where nothing in it is restricted. */
  readonly consent: Schedule["consent"];
}

/** `consented` also agrees to posting restricted data to the channel. */
export type ProposalDecision = "confirmed" | "consented" | "cancelled";

/** What boards, schedules, alerts, notes and verified answers record of a run. This is a released format. */
export type JobStep =
  /** The tiles to show, fixed at the start so that a resumed run shows the same. */
  | { readonly kind: "board"; readonly tiles: readonly Tile[] }
  | { readonly kind: "panel"; readonly panel: Panel }
  /** With no `panel`, the alert has nothing new to say. */
  | { readonly kind: "checked"; readonly memory: AlertMemory; readonly panel: Panel | null }
  /** The model has put a request into words that the server reads. */
  | { readonly kind: "schedule-asked"; readonly request: ScheduleRequest }
  | { readonly kind: "proposed"; readonly proposal: Proposal }
  | { readonly kind: "decided"; readonly decision: ProposalDecision }
  /** What has since been done to the schedule that the run proposed. */
  | { readonly kind: "changed"; readonly to: "active" | "paused" | "deleted"; readonly by: Decider }
  /** The run's failure was one too many for its schedule. */
  | { readonly kind: "paused" }
  | { readonly kind: "pin-offered" }
  | { readonly kind: "tiles-offered"; readonly tiles: readonly Tile[]; readonly toRemove: boolean }
  // Those below quote no question.
  | { readonly kind: "note-proposed" }
  | { readonly kind: "note-decided"; readonly decision: "confirmed" | "dropped" | "removed"; readonly by: Decider }
  /** Undoes the decision before it. */
  | { readonly kind: "note-restored"; readonly by: Decider }
  | { readonly kind: "verified" | "unverified"; readonly id: string; readonly by: Decider }
  /** `by` is its verifier, who is owed word of it. */
  | { readonly kind: "set-aside"; readonly id: string; readonly by: Decider };
