import { isAdmin } from "../../access/rights.ts";
import type { Decider } from "../../agent/hand-over-events.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { lockRun } from "../../ledger/annotations.ts";
import { markDeleted } from "../../ledger/deletions.ts";
import { countVerified, deleteVerified, findVerified, type VerifiedRow } from "../../ledger/verified-answers.ts";
import type { Person } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { addingSteps, deciderOf, type StepTransaction } from "../adding-steps.ts";
import { NOT_UNDONE, undelete } from "../undelete.ts";
import { labelOf, type Verification, verifiedAnswerOf } from "./verified-answer.ts";
import { MOST_VERIFIED, NOT_ADMIN } from "./verify.ts";

export async function unverify(id: string, person: Person, services: Services): Promise<Outcome<string>> {
  if (!isAdmin(person, services.settings)) return NOT_ADMIN;
  const row = await addingSteps(services, (transaction) => unverifyIn(transaction, { id, by: person, undoable: true }));
  return row
    ? accept(`${named(row, person)} is no longer verified, so that question is answered afresh.`)
    : refuse("UNKNOWN", "That answer is not verified any more.");
}

export async function reverify(id: string, person: Person, services: Services): Promise<Outcome<string>> {
  if (!isAdmin(person, services.settings)) return NOT_ADMIN;
  return addingSteps(services, (transaction) =>
    undelete(transaction, { table: "verified_answers", id, person }, async () => {
      const row = await findVerified<Verification>(transaction, id);
      if (!row || (await countVerified(transaction, row.source)) > MOST_VERIFIED) return NOT_UNDONE;
      const step = { kind: "verified", id, by: row.body.by } as const;
      await transaction.addStep(row.runId, step, `${person.id} restored the verification`);
      const now = row.setAside === null ? "verified again" : "back on the list, and still set aside";
      return accept(`${named(row, person)} is ${now}.`);
    }),
  );
}

function named(row: VerifiedRow<Verification>, person: Person): string {
  return `“${labelOf(verifiedAnswerOf(row), row.body.by.id === person.id)}”`;
}

/** Null where it was gone already. */
export async function unverifyIn(
  transaction: StepTransaction,
  { id, by, undoable = false }: { id: string; by: Decider; undoable?: boolean },
): Promise<VerifiedRow<Verification> | null> {
  const row = await findVerified<Verification>(transaction, id);
  if (!row) return null;
  await lockRun(transaction, row.runId);
  const deleting = undoable ? markDeleted(transaction, "verified_answers", id, by.id) : deleteVerified(transaction, id);
  if (!(await deleting)) return null;
  const step = { kind: "unverified", id, by: deciderOf(by) } as const;
  await transaction.addStep(row.runId, step, `${by.id} unverified the answer`);
  return row;
}
