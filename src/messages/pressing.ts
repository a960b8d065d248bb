import type { Services } from "../runs/services.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import type { Action } from "./buttons.ts";
import type { Pressed } from "./platform.ts";

/** A press of a run's button, found to be in a place where that button could be. */
export interface Press extends Pressed {
  readonly action: Action;
  readonly stored: StoredRun;
  readonly services: Services;
  /** Where any run that it starts is queued. */
  readonly queue: string;
}
