import type { ProgressToken, ServerNotification } from "@modelcontextprotocol/sdk/types.js";
import { progressOf } from "../../messages/progress-message.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { MCP_LIMITS } from "./limits.ts";

/** Tells a client that asked for it of each new step, and repeats the last while nothing happens. */
export function startProgress(
  progressToken: ProgressToken | undefined,
  send: (notification: ServerNotification) => Promise<void>,
) {
  let progress = 0;
  let message = "";
  function tell(): void {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // The client has gone, which the call learns by its signal.
    send({ method: "notifications/progress", params }).catch(() => {});
  }
  const heartbeat = setInterval(tell, MCP_LIMITS.heartbeatMs);
  return {
    show({ state }: StoredRun): void {
      const { now } = progressOf(state);
      if (now === message) return;
      message = now;
      tell();
    },
    stop: () => clearInterval(heartbeat),
  };
}
