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
import type { Workbench } from "./context.ts";

interface Engagement extends Staging {
  readonly open: (choice: ModelChoice) => Model;
  readonly prefix: Prefix;
}

export function modelSpeaker(engagement: Engagement): Speaker {
  return async (bench) => {
    const limit = await callModel(engagement, bench);
    if (!limit) return null;
    if (limit === "deadline" || bench.journal.state().warnedOf) return { reason: limit };
    // The warning frees the reserve, so the next attempt may be affordable.
    await bench.journal.record(warning(limit, bench.task));
    return null;
  };
}

/** Makes one attempt at the model's next turn and records it, or names the limit that forbids the call. */
async function callModel(engagement: Engagement, bench: Workbench): Promise<Limit | null> {
  const { journal } = bench;
  const retry = retryFor(journal.state());
  if (retry?.kind === "trim") await journal.record({ type: "trimmed" });
  if (retry?.kind === "wait") await sleep(Math.max(0, retry.until - bench.now()), null, { signal: bench.signal });

  let limit: Limit | null = null;
  for (const candidate of await candidatesFor(bench.task, journal.state(), engagement)) {
    limit = await callWith(candidate, engagement, bench);
    if (limit === null || limit === "deadline") break;
  }
  return limit;
}

async function callWith(candidate: Candidate, { open, prefix }: Engagement, bench: Workbench): Promise<Limit | null> {
  const { journal } = bench;
  const { choice } = candidate;
  const model = open(choice);
  const request = { ...prefix, transcript: transcriptOf(journal.state().events, choice.id) };
  const allowance = await reserveCall(request, candidate, bench);
  if (typeof allowance === "string") return allowance;

  const { reserved, maxOutputTokens } = allowance;
  const reply = await beforeDeadline(bench, (signal) => model.complete({ ...request, maxOutputTokens }, signal));
  if (reply.ok) {
    const { turn, usage } = reply.value;
    const calls = turn.calls.map(({ name }) => name);
    const charge = chargeFor(usage, choice);
    await journal.record({ type: "model-replied", usage, charge, stop: turn.stop, calls, content: { turn } });
    return null;
  }
  bench.signal.throwIfAborted();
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
