import { shorten } from "../core/text.ts";
import type { ToolDefinition, TranscriptEntry } from "../models/model.ts";
import type { RunEvent } from "./events.ts";
import { eventsOf, since } from "./run-state.ts";

/** How many of the latest tool replies survive a trim whole. */
const KEPT_REPLIES = 2;

/** The conversation as `model` sees it, rebuilt from the ledger. It only grows, except at a trim or a change of model. */
export function transcriptOf(events: readonly RunEvent[], model?: string): TranscriptEntry[] {
  let entries: TranscriptEntry[] = [];
  let shortOpening = "";
  let speaking: string | undefined;
  function passTo(next = speaking): void {
    if (speaking && next !== speaking) entries = forAnotherModel(entries);
    speaking = next;
  }
  for (const event of events) {
    if (event.type === "model-called") passTo(event.model);
    if (event.type === "trimmed") entries = trimmed(entries, shortOpening);
    if (event.type === "tools-shown") entries = entries.map(withoutThinking);
    if (!("content" in event) || !event.content) continue;
    switch (event.type) {
      case "briefed":
        entries = [{ role: "user", text: event.content.opening }];
        shortOpening = event.content.shortOpening;
        break;
      case "model-replied":
        entries.push(event.content.turn);
        break;
      case "tool-replied":
        entries.push({ role: "tool", callId: event.content.callId, text: event.content.text, isError: !!event.code });
        break;
      case "nudged":
      case "warned":
        entries.push({ role: "user", text: event.content.text });
        break;
      case "reader-replied":
      case "recalled":
      case "gathered":
      case "tools-shown":
        break;
    }
  }
  passTo(model);
  return entries;
}

/**
 * Thinking is sealed for the model that did it, and only that model can take up a turn that it paused. Calls get new
 * ids, since some servers use one id in every turn and others refuse that.
 */
function forAnotherModel(entries: readonly TranscriptEntry[]): TranscriptEntry[] {
  let [calls, replies] = [0, 0];
  const idOf = (count: number) => `call${String(count).padStart(5, "0")}`;
  return entries.flatMap((entry): TranscriptEntry[] => {
    if (entry.role === "user") return [entry];
    if (entry.role === "tool") return [{ ...entry, callId: idOf(++replies) }];
    if (entry.stop === "paused" && entry.calls.length === 0) return [];
    return [{ ...entry, raw: undefined, calls: entry.calls.map((call) => ({ ...call, id: idOf(++calls) })) }];
  });
}

/** The tools that the model has been given since its briefing. */
export function shownTools(events: readonly RunEvent[]): ToolDefinition[] {
  return eventsOf(since({ events }, "briefed"), "tools-shown").flatMap(({ content }) => content?.tools ?? []);
}

/** A thinking block is bound to everything before it, the tools included, so none can outlive a change to those. */
function withoutThinking(entry: TranscriptEntry): TranscriptEntry {
  return entry.role === "assistant" ? { ...entry, raw: undefined } : entry;
}

function trimmed(entries: readonly TranscriptEntry[], opening: string): TranscriptEntry[] {
  const kept = entries.filter(({ role }) => role === "tool").slice(-KEPT_REPLIES);
  const rest = entries.slice(1).map((entry): TranscriptEntry => {
    if (entry.role !== "tool" || kept.includes(entry)) return withoutThinking(entry);
    const [headline = ""] = entry.text.split("\n", 1);
    return { ...entry, text: `${shorten(headline, 300)} (The rest was removed to save room.)` };
  });
  return [{ role: "user", text: opening }, ...rest];
}
