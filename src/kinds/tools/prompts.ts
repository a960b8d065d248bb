import { setTimeout as sleep } from "node:timers/promises";
import type { Decision, Prompted } from "../../agent/call-events.ts";
import { openPromptOf, type Prompt, promptsOf } from "../../agent/calls.ts";
import type { Decider } from "../../agent/hand-over-events.ts";
import type { FormContent } from "../../external/form.ts";
import { findDecision, insertDecision } from "../../ledger/decisions.ts";
import { unfinishedRunsIn } from "../../ledger/runs.ts";
import type { RunContext, Wait } from "../../runs/context.ts";

export const PROMPT_LIMITS = {
  consentMs: 86_400_000,
  /** The server's call is open meanwhile. */
  formMs: 600_000,
  inARun: 20,
  /** In characters, as they are shown. Every platform has room for this in its plainest form. */
  arguments: 2_800,
  denialsOfACall: 2,
  denialsInAThread: 5,
};

const POLL_MS = 250;

export interface DecisionBody {
  readonly by?: Decider;
  readonly content?: FormContent;
}

type Settled = DecisionBody & { readonly decision: Decision };

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

export function hasRoomForPrompt({ journal }: RunContext): boolean {
  return promptsOf(journal.state()).length < PROMPT_LIMITS.inARun;
}

export function prompt(subject: Without<Prompted, "type" | "number" | "until">, { journal, services }: RunContext) {
  const number = promptsOf(journal.state()).length + 1;
  const until = services.now() + (subject.about === "form" ? PROMPT_LIMITS.formMs : PROMPT_LIMITS.consentMs);
  return journal.record({ type: "prompted", number, until: new Date(until).toISOString(), ...subject });
}

/** What a run must wait for, once any decision that has been made is on its record. */
export async function waitForConsent(run: RunContext): Promise<Wait | null> {
  const open = openPromptOf(run.journal.state());
  // A form that is found open has lost its call with the worker that held it.
  if (!open || (await settle(open, run, { isOver: open.about === "form" }))) return null;
  return { on: "person", key: String(open.number), until: open.until };
}

/** Waits for the open form in this worker, which has the server's connection. It lapses when `callEnded` aborts. */
export async function waitForForm(run: RunContext, callEnded: AbortSignal): Promise<Settled> {
  for (;;) {
    const open = openPromptOf(run.journal.state());
    const settled = open ? await settle(open, run, { isOver: callEnded.aborted }) : { decision: "lapsed" as const };
    if (settled) return settled;
    await sleep(POLL_MS, null, { signal: run.signal });
  }
}

async function settle(
  { number, until }: Prompt,
  run: RunContext,
  { isOver }: { isOver: boolean },
): Promise<Settled | null> {
  const { session, journal, services } = run;
  const key = { runId: run.id, number };
  if (isOver || services.now() >= Date.parse(until)) await insertDecision(session, key, { decision: "lapsed" });
  else if ((await unfinishedRunsIn(session, run.thread)).length > 1)
    await insertDecision(session, key, { decision: "abandoned" });
  const made = await findDecision<Decision, DecisionBody>(session, key);
  if (!made) return null;
  await journal.record({ type: "decided", number, decision: made.decision, by: made.body.by });
  return { decision: made.decision, ...made.body };
}
