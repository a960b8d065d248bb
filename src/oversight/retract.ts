import type { RunEvent } from "../agent/events.ts";
import type { Decider } from "../agent/hand-over-events.ts";
import { eventsOf } from "../agent/run-state.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { countOf } from "../core/text.ts";
import { deciderOf } from "../kinds/adding-steps.ts";
import { unverifyIn } from "../kinds/verified/unverify.ts";
import { annotateRun } from "../ledger/annotations.ts";
import { reviseNotifications } from "../ledger/notifications.ts";
import { forgetVerified } from "../ledger/verified-answers.ts";
import { markWithdrawn } from "../ledger/withdrawals.ts";
import type { CoreServices } from "../runs/services.ts";
import { withdraw } from "./withdraw.ts";

export const LONGEST_REASON = 300;

export interface Retraction {
  readonly by: Decider;
  /** Shown in place of the answer. */
  readonly reason?: string;
}

/**
 * Takes an answer back, with its hand-overs and steps. The ledger's part is done when this returns, and delivery then replaces
 * the messages. The value is how many runs had not been retracted before.
 */
export async function retract(
  runId: string,
  { by, reason }: Retraction,
  services: CoreServices,
): Promise<Outcome<number>> {
  if (reason && reason.length > LONGEST_REASON)
    return refuse("TOO_LONG", `The reason is over ${countOf(LONGEST_REASON, "character")}. Shorten it.`);
  let retracted = 0;
  const family = await withdraw(
    runId,
    async ({ run, state }, transaction, at) => {
      if (eventsOf(state, "retracted").length > 0) return;
      const event: RunEvent = { type: "retracted", at, by: deciderOf(by), reason };
      await annotateRun(transaction, run.id, event);
      await markWithdrawn(transaction, run.id, "retracted");
      await forgetVerified(transaction, [run.id]);
      // The next person to ask would get what was just taken back.
      const speaker = state.briefing?.speaker;
      if (speaker?.kind === "verified") await unverifyIn(transaction, { id: speaker.id, by });
      await reviseNotifications(transaction, { runIds: [run.id] });
      retracted++;
    },
    services,
  );
  if (family.length === 0) return refuse("NO_RUN", `There is no run ${runId} on this ledger.`);
  if (retracted > 0) services.log.info({ runId, by: by.id }, "Answer retracted");
  return accept(retracted);
}
