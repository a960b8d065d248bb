import { type Outcome, refuse } from "../core/refusal.ts";
import { type Deletable, markDeleted, unmarkDeleted } from "../ledger/deletions.ts";
import type { Session } from "../ledger/session.ts";
import type { Person } from "../runs/place.ts";

export const NOT_UNDONE = refuse(
  "NOT_UNDONE",
  "There is nothing here to undo. Only whoever deleted something can bring it back, within a day.",
);

/** Brings back what a person deleted, for as long as `check` finds that it may stay. Call it in a transaction. */
export async function undelete<Value>(
  transaction: Session,
  { table, id, person }: { table: Deletable; id: string; person: Person },
  check: () => Promise<Outcome<Value>>,
): Promise<Outcome<Value>> {
  if (!(await unmarkDeleted(transaction, table, id, person.id))) return NOT_UNDONE;
  const checked = await check();
  if (!checked.ok) await markDeleted(transaction, table, id, person.id);
  return checked;
}
