import { setTimeout as sleep } from "node:timers/promises";
import type { ModelRequest } from "../models/model.ts";
import { type Allowance, allowanceFor, timeLeftMs } from "./budget.ts";
import type { Candidate } from "./choose-model.ts";
import type { Limit } from "./events.ts";
import { spentBy } from "./meters.ts";
import type { AgentContext } from "./context.ts";

const LONGEST_PAUSE_MS = 500;

/** Records the worst-case cost of the next model call, or names the limit that forbids it. */
export async function reserveCall(
  request: Omit<ModelRequest, "maxOutputTokens">,
  { choice: model, economy }: Candidate,
  run: AgentContext,
): Promise<Allowance | Limit> {
  const { journal, command } = run;
  const { ceilings } = command;
  const dailyRoom = () => (model.prices ? run.dailyRoom() : null);
  const within = (usd = Infinity) =>
    allowanceFor(request, { model, state: journal.state(), budget: { ...ceilings, usd: Math.min(ceilings.usd, usd) } });

  while (timeLeftMs(ceilings, journal.state(), run.now()) > 0) {
    const room = await dailyRoom();
    const allowance = within(room?.usd);
    if (allowance) {
      await journal.record({
        type: "model-called",
        reserved: allowance.reserved,
        model: model.id,
        ...(economy && { economy }),
      });
      // Reserve first and look afterwards: of two runs that reach for the same money, at least one sees the other.
      const after = room && (await dailyRoom());
      if (!after || spentBy(journal.state()).usd <= after.usd) return allowance;
      await journal.record({ type: "reservation-withdrawn" });
    } else if (!room || !within(room.atBestUsd)) {
      return room && room.atBestUsd < ceilings.usd ? room.limit : model.prices ? "cost" : "tokens";
    }
    // Reservations are far above real costs, so most of what other calls hold is about to come back.
    await sleep(Math.random() * LONGEST_PAUSE_MS, null, { signal: run.signal });
  }
  return "deadline";
}
