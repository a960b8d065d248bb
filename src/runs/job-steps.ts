import type { ChartSpec } from "../../charts/spec.ts";
import type { Claim, EventBody } from "../agent/events.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";
import type { AlertMemory, Schedule, Tile } from "../kinds/schedule/schedule.ts";
import type { Person } from "./place.ts";

/** What one saved query came to in one run. */
export interface Panel {
  readonly title: string;
  /** The name of its result. Null where it has none, and then a warning says why. */
  readonly result: string | null;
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
export type Decision = "confirmed" | "consented" | "cancelled";

export type Signer = Pick<Person, "id" | "name">;

/** What boards, schedules, alerts, notes and verified answers record of a run. This is a released format. */
export type JobStep =
  /** The tiles to show, fixed at the start so that a resumed run shows the same. */
  | { readonly kind: "board"; readonly tiles: readonly Tile[] }
  | { readonly kind: "panel"; readonly panel: Panel }
  /** With no `panel`, the alert has nothing new to say. */
  | { readonly kind: "checked"; readonly memory: AlertMemory; readonly panel: Panel | null }
  | { readonly kind: "proposed"; readonly proposal: Proposal }
  | { readonly kind: "decided"; readonly decision: Decision }
  /** The run's failure was one too many for its schedule. */
  | { readonly kind: "paused" }
  | { readonly kind: "pin-offered" }
  | { readonly kind: "tiles-offered"; readonly tiles: readonly Tile[]; readonly toRemove: boolean }
  // Those below quote no question.
  | { readonly kind: "note-proposed" }
  | { readonly kind: "note-decided"; readonly decision: "confirmed" | "dropped" | "removed"; readonly by: Signer }
  | { readonly kind: "verified" | "unverified"; readonly id: string; readonly by: Signer }
  /** `by` is its verifier, who is owed word of it. */
  | { readonly kind: "set-aside"; readonly id: string; readonly by: Signer };

export function stepEvent(step: JobStep, summary: string, { ends = false } = {}): EventBody {
  return { type: "errand-step", summary, step, ends };
}

export function stepsOf<Kind extends JobStep["kind"]>(state: RunState, ...kinds: Kind[]): (JobStep & { kind: Kind })[] {
  const steps = eventsOf(state, "errand-step").map(({ step }) => step);
  return steps.filter((step): step is JobStep & { kind: Kind } => kinds.some((kind) => kind === step.kind));
}

/** All that a run has to show of saved queries. */
export function panelsOf(state: RunState): Panel[] {
  if (state.ending && state.ending.stopReason !== "errand-done" && state.ending.stopReason !== "source-error")
    return [];
  return [...stepsOf(state, "panel"), ...stepsOf(state, "checked")].flatMap(({ panel }) => panel ?? []);
}
