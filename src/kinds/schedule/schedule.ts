import type { ChartSpec } from "../../../charts/spec.ts";
import type { Rights } from "../../access/rights.ts";
import type { RowOrder, ValueFormat } from "../../core/result-set.ts";
import type { ScheduleRow } from "../../ledger/schedules.ts";
import type { Person, Place } from "../../runs/place.ts";
import type { QuerySpec } from "../../semantic/spec/query-spec.ts";

// All of these are stored on the ledger, so they are a released format: add to them, but keep what is here.

/** A query kept for later. It holds no rows, and a spec is planned again at each use. */
export interface SavedQuery {
  readonly title: string;
  /** Exactly one of `spec`, `sql` and `recipe`. */
  readonly spec?: QuerySpec;
  readonly sql?: string;
  /** For a combined result, or one of another source. The last step gives the result. */
  readonly recipe?: readonly RecipeStep[];
  /** The labels and formats of the columns of `sql`. */
  readonly columns?: readonly {
    readonly name: string;
    readonly label?: string | undefined;
    readonly format?: "currency" | "percent" | "duration" | undefined;
    readonly currency?: string | undefined;
  }[];
  /** Without its caption, which may name a period or a figure. `auto` is chosen from each result. */
  readonly chart: Omit<ChartSpec, "caption"> | "auto" | null;
  readonly order?: RowOrder;
  /** It came from a private answer and may quote it, so it is shown to whoever saved it alone. */
  readonly personal: boolean;
  /** The run that it was saved from, with which it is erased. */
  readonly from?: string;
}

/** A read of a source or, with `uses`, a statement for `combine`. */
export interface RecipeStep extends Pick<SavedQuery, "spec" | "sql" | "columns"> {
  /** Where that is not the saved query's own. */
  readonly source?: string;
  readonly staged?: true;
  /** For each table that `sql` names, the index of the step that gives it. */
  readonly uses?: Readonly<Record<string, number>>;
}

export interface Tile extends SavedQuery {
  readonly id: string;
  readonly source: string;
  readonly by: Pick<Person, "id" | "name">;
}

export interface Timing {
  /** Weekdays from 1 (Monday) to 7, or one day of each month. */
  readonly days: { readonly weekdays: readonly number[] } | { readonly monthDay: number | "last" };
  /** Minutes after midnight on the zone's clocks, in rising order. */
  readonly times: readonly number[];
  readonly zone: string;
}

export interface Condition {
  /** `rises`, `drops` and `changes` are against the period before, by a fraction. `unusual` has no use for an amount. */
  readonly test: "above" | "at-least" | "below" | "at-most" | "rises" | "drops" | "changes" | "unusual";
  /** An exact decimal. */
  readonly amount: string;
}

export interface Watch extends Condition {
  /** The figure by period, with no filter on `date`. Its columns are the period and the figure. */
  readonly spec: QuerySpec;
  readonly date: string;
  readonly grain: "day" | "week" | "month";
  /** The figure, in words. */
  readonly label: string;
  readonly format: ValueFormat | null;
  /** The first day of the last period that was over when the alert was asked for. */
  readonly after?: string;
}

export type Content =
  | { readonly kind: "board" }
  /** Whenever an answer is verified for `words`, its query runs in place of this one. */
  | { readonly kind: "query"; readonly query: SavedQuery; readonly words?: string }
  /** For the model or, if it is `plain`, for the reader: why something changed is no one query. */
  | { readonly kind: "question"; readonly text: string; readonly plain: boolean }
  | { readonly kind: "alert"; readonly watch: Watch };

export function nounOf({ kind }: Content): "alert" | "digest" {
  return kind === "alert" ? "alert" : "digest";
}

/** What a creator agreed to post to a channel. It does not stretch to more rights, more readers, more tiles or other settings. */
export interface Consent {
  readonly rights: Rights;
  readonly shared: boolean;
  readonly tileIds: readonly string[];
  /** The hash of the source's policies, and its `private` setting, at the time. */
  readonly policies?: string;
  readonly private?: boolean;
  /** The same of each further source that its saved queries read. */
  readonly others?: readonly { readonly source: string; readonly policies: string; readonly private: boolean }[];
}

export interface Schedule {
  readonly title: string;
  /** Whom it runs as: the person who set it up, or the admin who last took it over. */
  readonly creator: Person;
  /** Where it is posted. */
  readonly place: Place;
  readonly source: string;
  readonly timing: Timing;
  readonly content: Content;
  readonly consent: Consent | null;
  /** Its creator chose to get it alone, whatever it reads. */
  readonly alone?: boolean;
  /** The rights of the owner who left. Its readers get no more than these show, whoever owns it. */
  readonly cap?: Rights;
  /** Oldest first. */
  readonly takeOvers?: readonly {
    readonly from: Pick<Person, "id" | "name">;
    readonly by: string;
    readonly at: string;
  }[];
}

/** Why a schedule is paused, when a slot finds that. */
export const OWNER_LEFT = "its creator has left";

/** What an alert last told its readers. It names periods by their first day, and holds no figures. */
export interface AlertMemory {
  readonly holds: boolean;
  readonly missing: boolean;
  /** The last period that could be judged. */
  readonly judged?: string;
  /** The period before a change that set the alert off, until the figure has come back to it. */
  readonly baseline?: string;
  /** Since when, as an instant, its data has been late or of unknown age, and whether its readers know. */
  readonly waiting?: { readonly since: string; readonly told: boolean };
  /** Its last check was for its creator alone. */
  readonly diverted?: boolean;
}

export type StoredSchedule = ScheduleRow<Schedule, AlertMemory>;

/** A request for a schedule, split into its parts. Neither has been found readable yet. */
export type ScheduleRequest =
  | { readonly kind: "digest"; readonly timing: string; readonly subject: string }
  | { readonly kind: "alert"; readonly timing: string | null; readonly subject: string };
