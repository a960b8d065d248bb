import type { Decider } from "../agent/hand-over-events.ts";

/** What a notification is about. It is stored on the ledger, so this is a released format. */
export type Notification = Escalation | WeeklyNotification | ReloadNotification;

/** Someone has put their thumb down on a run, or asked the data team about it. */
export interface Escalation {
  readonly kind: "down" | "help";
  readonly runId: string;
  readonly channel: string;
  readonly from: Pick<Decider, "id">;
}

export interface WeeklyNotification {
  readonly kind: "week";
  /** The week's first day, as `YYYY-MM-DD`. */
  readonly week: string;
  readonly admin: string;
}

/** The files were changed, and do not load. The problems quote no value of a setting. */
export interface ReloadNotification {
  readonly kind: "reload";
  readonly admin: string;
  readonly problems: readonly string[];
  readonly more: number;
}

/** Told apart by their form: Slack's ids are capitals and digits, and Teams' never are. */
export function platformOfId(id: string): "slack" | "teams" {
  return /^[A-Z0-9]+$/.test(id) ? "slack" : "teams";
}
