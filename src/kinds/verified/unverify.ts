import { isAdmin } from "../../access/rights.ts";
import type { Decider } from "../../agent/hand-over-events.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { lockRun } from "../../ledger/annotations.ts";
import { markDeleted } from "../../ledger/deletions.ts";
import type { Session } from "../../ledger/session.ts";
import { countVerified, deleteVerified, findVerified, type VerifiedRow } from "../../ledger/verified-answers.ts";
import type { Person } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { addStep, deciderOf } from "../note/add-step.ts";
import { LIMITS } from "../note/limits.ts";
import { NOT_UNDONE, undelete } from "../undelete.ts";
import { labelOf, type Verification, verifiedAnswerOf } from "./verified-answer.ts";
import { NOT_ADMIN } from "./verify.ts";

export async function unverify(id: string, person: Person, services: Services): Promise<Outcome<string>> {
  if (!isAdmin(person, services.settings)) return NOT_ADMIN;
  const row = await findVerified<Verification>(services.ledger, id);
  const announce = await services.ledger.transaction((transaction) =>
    unverifyIn(transaction, { id, by: person, undoable: true }, services),
  );
  announce?.();
  return row && announce
    ? accept(`${named(row, person)} is no longer verified, so that question is answered afresh.`)
    : refuse("UNKNOWN", "That answer is not verified any more.");
}

export async function reverify(id: string, person: Person, services: Services): Promise<Outcome<string>> {
  if (!isAdmin(person, services.settings)) return NOT_ADMIN;
  const restored = await services.ledger.transaction((transaction) =>
    undelete(transaction, { table: "verified_answers", id, person }, async () => {
      const row = await findVerified<Verification>(transaction, id);
      if (!row || (await countVerified(transaction, row.source)) > LIMITS.verifiedOfSource) return NOT_UNDONE;
      const step = { kind: "verified", id, by: row.body.by } as const;
      const summary = `${person.id} restored the verification`;
      return accept({ row, announce: await addStep(transaction, { runId: row.runId, step, summary }, services) });
    }),
  );
  if (!restored.ok) return restored;
  restored.value.announce();
  return accept(`${named(restored.value.row, person)} is verified again.`);
}

function named(row: VerifiedRow<Verification>, person: Person): string {
  return `“${labelOf(verifiedAnswerOf(row), row.body.by.id === person.id)}”`;
}

/** As part of a larger transaction. Call what it returns once that is committed. Null where it was gone already. */
export async function unverifyIn(
  transaction: Session,
  { id, by, undoable = false }: { id: string; by: Decider; undoable?: boolean },
  services: Services<"enqueue" | "log" | "now">,
): Promise<(() => void) | null> {
  const row = await findVerified(transaction, id);
  if (!row) return null;
  await lockRun(transaction, row.runId);
  const deleting = undoable ? markDeleted(transaction, "verified_answers", id, by.id) : deleteVerified(transaction, id);
  if (!(await deleting)) return null;
  const step = { kind: "unverified", id, by: deciderOf(by) } as const;
  return addStep(transaction, { runId: row.runId, step, summary: `${by.id} unverified the answer` }, services);
}
