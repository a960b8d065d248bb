import { setTimeout as sleep } from "node:timers/promises";
import type { Model } from "../models/model.ts";
import type { ModelChoice } from "../models/profiles.ts";
import { chargeFor } from "./budget.ts";
import { type Candidate, candidatesFor, type Staging } from "./choose-model.ts";
import { beforeDeadline } from "./deadline.ts";
import type { Limit } from "./events.ts";
import type { Speaker } from "./loop.ts";
import { warning } from "./next-step.ts";
import type { Prefix } from "./prefix.ts";
import { reserveCall } from "./reserve-call.ts";
import { retryFor } from "./retry.ts";
import { transcriptOf } from "./transcript.ts";
import type { AgentContext } from "./context.ts";

interface ModelSetup extends Staging {
  readonly open: (choice: ModelChoice) => Model;
  readonly prefix: Prefix;
}

export function modelSpeaker(setup: ModelSetup): Speaker {
  return async (run) => {
    const limit = await callModel(setup, run);
    if (!limit) return null;
    if (limit === "deadline" || run.journal.state().warnedOf) return { reason: limit };
    // The warning frees the reserve, so the next attempt may be affordable.
    await run.journal.record(warning(limit, run.command));
    return null;
  };
}

/** Makes one attempt at the model's next turn and records it, or names the limit that forbids the call. */
async function callModel(setup: ModelSetup, run: AgentContext): Promise<Limit | null> {
  const { journal } = run;
  const retry = retryFor(journal.state());
  if (retry?.kind === "trim") await journal.record({ type: "trimmed" });
  if (retry?.kind === "wait") await sleep(Math.max(0, retry.until - run.now()), null, { signal: run.signal });

  let limit: Limit | null = null;
  for (const candidate of await candidatesFor(run.command, journal.state(), setup)) {
    limit = await callWith(candidate, setup, run);
    if (limit === null || limit === "deadline") break;
  }
  return limit;
}

async function callWith(candidate: Candidate, { open, prefix }: ModelSetup, run: AgentContext): Promise<Limit | null> {
  const { journal } = run;
  const { choice } = candidate;
  const model = open(choice);
  const request = { ...prefix, transcript: transcriptOf(journal.state().events, choice.id) };
  const allowance = await reserveCall(request, candidate, run);
  if (typeof allowance === "string") return allowance;

  const { reserved, maxOutputTokens } = allowance;
  const reply = await beforeDeadline(run, (signal) => model.complete({ ...request, maxOutputTokens }, signal));
  if (reply.ok) {
    const { turn, usage } = reply.value;
    const calls = turn.calls.map(({ name }) => name);
    const charge = chargeFor(usage, choice);
    await journal.record({ type: "model-replied", usage, charge, stop: turn.stop, calls, content: { turn } });
    return null;
  }
  run.signal.throwIfAborted();
  const { code, message, retryAfterMs, usage } = reply;
  const unknown = code === "CANCELLED" ? reserved : { usd: 0, tokens: 0 };
  await journal.record({
    type: "model-failed",
    code,
    message,
    retryAfterMs,
    charge: usage ? chargeFor(usage, choice) : unknown,
  });
  return code === "CANCELLED" ? "deadline" : null;
}
