import { setTimeout as sleep } from "node:timers/promises";
import type { Model, ModelRequest } from "../models/model.ts";
import type { ModelChoice } from "../models/profiles.ts";
import { type Reservation, reservationFor, beforeDeadline, chargeFor, timeLeftMs } from "./budget.ts";
import { type Candidate, candidatesFor, type ShareSpent } from "./choose-model.ts";
import type { AgentContext } from "./context.ts";
import type { Limit } from "./events.ts";
import type { Speaker } from "./loop.ts";
import { spentBy } from "./meters.ts";
import { warning } from "./next-step.ts";
import type { Prefix } from "./prefix.ts";
import { retryFor } from "./retry.ts";
import { repeatsAny } from "./few-values.ts";
import { eventsOf } from "./run-state.ts";
import { shownTools, transcriptOf } from "./transcript.ts";

const LONGEST_PAUSE_MS = 500;

interface ModelSetup {
  readonly shareSpent?: ShareSpent;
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
  for (const candidate of await candidatesFor(run.command, journal.state(), setup.shareSpent)) {
    limit = await callWith(candidate, setup, run);
    if (limit === null || limit === "deadline") break;
  }
  return limit;
}

async function callWith(candidate: Candidate, { open, prefix }: ModelSetup, run: AgentContext): Promise<Limit | null> {
  const { journal } = run;
  const { choice } = candidate;
  const model = open(choice);
  const { events } = journal.state();
  const request = {
    ...prefix,
    tools: [...prefix.tools, ...shownTools(events)],
    transcript: transcriptOf(events, choice.id),
  };
  const reservation = await reserveCall(request, candidate, run);
  if (typeof reservation === "string") return reservation;

  const { reserved, maxOutputTokens } = reservation;
  const reply = await beforeDeadline(run, (signal) => model.complete({ ...request, maxOutputTokens }, signal));
  if (reply.ok) {
    const { turn, usage } = reply.value;
    const calls = turn.calls.map(({ name }) => name);
    const charge = chargeFor(usage, choice);
    const { coveredValues = [] } = eventsOf(journal.state(), "briefed").at(-1)?.content ?? {};
    const inputs = turn.calls.map(({ input }) => input);
    const covered = repeatsAny(inputs, coveredValues, run.command.question) || undefined;
    await journal.record({ type: "model-replied", usage, charge, stop: turn.stop, calls, covered, content: { turn } });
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

/** Records the worst-case cost of the next model call, or names the limit that forbids it. */
async function reserveCall(
  request: Omit<ModelRequest, "maxOutputTokens">,
  { choice: model, economy }: Candidate,
  run: AgentContext,
): Promise<Reservation | Limit> {
  const { journal, command } = run;
  const { ceilings } = command;
  const dailyRoom = () => (model.prices ? run.dailyRoom() : null);
  const within = (usd = Infinity) =>
    reservationFor(request, {
      model,
      state: journal.state(),
      budget: { ...ceilings, usd: Math.min(ceilings.usd, usd) },
    });

  while (timeLeftMs(ceilings, journal.state(), run.now()) > 0) {
    const room = await dailyRoom();
    const reservation = within(room?.usd);
    if (reservation) {
      await journal.record({
        type: "model-called",
        reserved: reservation.reserved,
        model: model.id,
        ...(economy && { economy }),
      });
      // Reserve first and look afterwards: of two runs that reach for the same money, at least one sees the other.
      const after = room && (await dailyRoom());
      if (!after || spentBy(journal.state()).usd <= after.usd) return reservation;
      await journal.record({ type: "reservation-withdrawn" });
    } else if (!room || !within(room.atBestUsd)) {
      return room && room.atBestUsd < ceilings.usd ? room.limit : model.prices ? "cost" : "tokens";
    }
    // Reservations are far above real costs, so most of what other calls hold is about to come back.
    await sleep(Math.random() * LONGEST_PAUSE_MS, null, { signal: run.signal });
  }
  return "deadline";
}
