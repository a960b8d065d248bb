import { isAdmin } from "../../access/rights.ts";
import type { Decider } from "../../agent/hand-over-events.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { lockRun } from "../../ledger/annotations.ts";
import type { Session } from "../../ledger/session.ts";
import { deleteVerified, findVerified } from "../../ledger/verified-answers.ts";
import type { Person } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { addStep, signerOf } from "../note/add-step.ts";
import { NOT_ADMIN } from "./verify.ts";

export async function unverify(id: string, person: Person, services: Services): Promise<Outcome<null>> {
  if (!isAdmin(person, services.settings)) return NOT_ADMIN;
  const announce = await services.ledger.transaction((transaction) =>
    unverifyIn(transaction, { id, by: person }, services),
  );
  announce?.();
  return announce ? accept(null) : refuse("UNKNOWN", "That answer is not verified any more.");
}

/** As part of a larger transaction. Call what it returns once that is committed. Null where it was gone already. */
export async function unverifyIn(
  transaction: Session,
  { id, by }: { id: string; by: Decider },
  services: Services<"enqueue" | "log" | "now">,
): Promise<(() => void) | null> {
  const row = await findVerified(transaction, id);
  if (!row) return null;
  await lockRun(transaction, row.runId);
  if (!(await deleteVerified(transaction, id))) return null;
  const step = { kind: "unverified", id, by: signerOf(by) } as const;
  return addStep(transaction, { runId: row.runId, step, summary: `${by.id} unverified the answer` }, services);
}
