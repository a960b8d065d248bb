import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import type { McpServerSettings } from "../config/mcp-servers.ts";

/** Why a call must ask: the operator says so, the tool may change something, or its arguments may carry rows out. */
export type ConsentReason = "confirm" | "changes" | "data";

/** Null where the call may be made unasked. A hint that is missing counts against the tool. */
export function consentReason(
  server: Pick<McpServerSettings, "confirm" | "trusted">,
  { name, annotations: hints = {} }: { readonly name: string; readonly annotations?: ToolAnnotations },
  hasSeenRows: boolean,
): ConsentReason | null {
  if (server.confirm.includes(name)) return "confirm";
  const isHarmless = hints.destructiveHint === false && hints.idempotentHint === true && hints.openWorldHint === false;
  if (hints.readOnlyHint !== true && !isHarmless) return "changes";
  return hasSeenRows && !server.trusted.includes(name) ? "data" : null;
}
