import { rejectionOf } from "../../agent/tools/run-statement.ts";
import { lockRun } from "../../ledger/annotations.ts";
import { setVerifiedAside } from "../../ledger/verified-answers.ts";
import type { RunWithSource } from "../../runs/context.ts";
import type { CoreServices } from "../../runs/services.ts";
import { addingSteps } from "../adding-steps.ts";
import { breakageOf } from "./breakage.ts";
import type { VerifiedAnswer } from "./verified-answer.ts";

type Named = Pick<VerifiedAnswer, "id" | "runId" | "by">;

/** Of any number of runs that find it broken, one records that. Its verifier is told by the delivery that this reopens. */
export function setAside({ id, runId, by }: Named, why: string, services: CoreServices): Promise<void> {
  return addingSteps(services, async (transaction) => {
    await lockRun(transaction, runId);
    if (await setVerifiedAside(transaction, id, why))
      await transaction.addStep(runId, { kind: "set-aside", id, by }, "The verified query was set aside");
  });
}

/** Has the query planned, and says whether that showed it to be broken. */
export async function setAsideIfBroken(
  answer: Named & Pick<VerifiedAnswer, "spec" | "sql" | "recipe">,
  run: RunWithSource,
): Promise<boolean> {
  const { semantics, services } = run;
  const why = await breakageOf(answer, { semantics, rejectionOf: (sql) => rejectionOf(sql, run) });
  if (why) await setAside(answer, why, services);
  return why !== null;
}
