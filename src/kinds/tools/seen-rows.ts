import type { Recorded } from "../../agent/calls.ts";
import { eventsOf, since } from "../../agent/run-state.ts";
import { toolName } from "../../config/mcp-servers.ts";

// Both list what is known to hold no rows, so whatever is added later counts as rows until it is listed here.
const FENCES = new Set([
  "question",
  "asker",
  "thread",
  "schema",
  "values",
  "example",
  "sql",
  "servers",
  "sources",
  "step",
  "reading",
  "column",
]);
const TOOLS = new Set(["inspect_schema", "search_fields", "load_skill", "search_tools", "switch_workflow"]);

/** Whether a briefing held the thread's history, an attachment, another step's finding or values that a policy covers. */
export function wasBriefedWithRows(state: Recorded): boolean {
  return eventsOf(state, "briefed").some(({ speaker, content }) => {
    if (speaker.kind !== "model") return false;
    if (!content || content.coveredValues) return true;
    return [...content.opening.matchAll(/<data kind="([^"]*)">/g)].some(([, kind = ""]) => !FENCES.has(kind));
  });
}

/**
 * Whether the model had seen anything that it could carry to `server` when it wrote its latest turn. A read that failed
 * counts, since an error can quote a cell. So does what another server returned, but not what this one did.
 */
export function hasSeenRows(state: Recorded, server: string): boolean {
  const { events } = since(state, "briefed");
  const before = events.slice(
    0,
    events.findLastIndex(({ type }) => type === "model-replied"),
  );
  return (
    wasBriefedWithRows(state) ||
    eventsOf({ events: before }, "tool-replied").some(
      ({ tool }) => !TOOLS.has(tool) && !tool.startsWith(toolName(server, "")),
    )
  );
}
