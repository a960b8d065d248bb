import { refuse } from "../core/refusal.ts";
import type { Outboxes } from "../messages/platform.ts";
import type { Executor } from "../runs/execute-run.ts";

/** Fetches an attachment from the platform that it was posted on. */
export function downloadsThrough(outboxes: Outboxes): Executor["download"] {
  return async ({ platform }, handle, signal) =>
    (await outboxes[platform]?.download?.(handle, signal)) ??
    refuse("REFUSED", `The worker that took the question has no credentials for ${platform}. An admin can add them.`);
}
