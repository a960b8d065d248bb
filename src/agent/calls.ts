// What a run's record says of its calls to other systems.
import type { CallEvent, Decided, Prompted } from "./call-events.ts";
import type { ExternalCall } from "./event-parts.ts";
import type { RunEvent, ToolReplied } from "./events.ts";

export type Prompt = Prompted & { readonly at: string; readonly decided?: Decided & { readonly at: string } };

export interface Recorded {
  readonly events: readonly RunEvent[];
}

export function promptsOf({ events }: Recorded): Prompt[] {
  const decisions = events.filter((event) => event.type === "decided");
  return events
    .filter((event) => event.type === "prompted")
    .map((prompt) => ({ ...prompt, decided: decisions.find(({ number }) => number === prompt.number) }));
}

export function openPromptOf(state: Recorded): Prompt | undefined {
  return promptsOf(state).find(({ decided }) => !decided);
}

/** How long a run has waited for its asker, which does not count against its deadline. */
export function waitedMs(state: Recorded, now: number): number {
  return promptsOf(state).reduce(
    (total, { at, decided }) => total + (decided ? Date.parse(decided.at) : now) - Date.parse(at),
    0,
  );
}

/** All that is on the record of one call that was proposed or made. */
export interface CallRecord {
  readonly call: ExternalCall;
  readonly prompts: readonly Prompt[];
  readonly started?: Extract<CallEvent, { type: "call-started" }>;
  readonly replied?: ToolReplied;
}

/** In order. Only the last can be without its reply. */
export function callsOf({ events }: Recorded): CallRecord[] {
  const stretches: RunEvent[][] = [[]];
  for (const event of events) {
    stretches.at(-1)?.push(event);
    if (event.type === "tool-replied") stretches.push([]);
  }
  return stretches.flatMap((own) => {
    const prompts = promptsOf({ events: own });
    const started = own.find((event) => event.type === "call-started");
    const call = (started ?? prompts[0])?.call;
    return call ? [{ call, prompts, started, replied: own.find((event) => event.type === "tool-replied") }] : [];
  });
}

export function callName({ server, tool }: Pick<ExternalCall, "server" | "tool">): string {
  return `${tool} on ${server}`;
}
