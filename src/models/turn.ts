import type { Provider } from "../config/model-providers.ts";
import { isDeeper, isRecord, parseJson } from "../core/json.ts";
import type { AssistantTurn, StopReason, ToolCall, TranscriptEntry } from "./model.ts";

/** JSON that is nested far deeper overflows the stack of whatever writes it out again. */
export const MOST_INPUT_LEVELS = 64;

/** A call as it came off the wire. */
export interface WireCall {
  readonly id: string;
  readonly name: string;
  readonly json: string;
}

/**
 * A defective call's input is `{}`, which every provider accepts on replay. The last call of a truncated turn is
 * distrusted even when it parses, because servers close the braces of what they cut.
 */
export function readCalls(calls: readonly WireCall[], stop: StopReason): ToolCall[] {
  return calls.map(({ id, name, json }, index) => {
    if (stop === "truncated" && index === calls.length - 1) return { id, name, input: {}, defect: "truncated" };
    const input = json.trim() === "" ? {} : parseJson(json);
    const isSound = isRecord(input) && !isDeeper(input, MOST_INPUT_LEVELS);
    return isSound ? { id, name, input } : { id, name, input: {}, defect: "malformed" };
  });
}

/** A turn of which nothing may be run or sent back as it came. */
export function voidTurn(stop: "refused" | "discarded", text: string): AssistantTurn {
  return { role: "assistant", text, calls: [], stop };
}

/** Who can read a raw turn. `anthropic` is `messages` as version 0.1 wrote it. */
type RawForm = Provider | "messages";

/** Kept as JSON text, which a store cannot disturb by reordering keys or refusing a NUL. */
export function keepRaw(driver: RawForm, content: unknown): AssistantTurn["raw"] {
  return { driver, content: JSON.stringify(content) };
}

export function rawOf({ raw }: AssistantTurn, driver: RawForm): unknown {
  return raw?.driver === driver && typeof raw.content === "string" ? parseJson(raw.content) : undefined;
}

/** The entries to send. Providers refuse blank messages, so those get a word in their place. */
export function replayable(transcript: readonly TranscriptEntry[]): TranscriptEntry[] {
  return transcript.flatMap((entry) => {
    if (entry.role === "assistant" && entry.stop === "discarded") return [];
    if (entry.text.trim() !== "") return [entry];
    return [{ ...entry, text: entry.role === "assistant" && entry.calls.length > 0 ? "" : "(empty)" }];
  });
}
