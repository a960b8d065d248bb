import { allSchedules, lockSchedule, saveBody } from "../ledger/schedules.ts";
import type { Services } from "../runs/services.ts";
import type { StoredSchedule } from "../kinds/schedule/schedule.ts";

/** Leaves only the user ids of these people on the schedules that were taken over from them. */
export async function unnameFormerOwners(people: readonly string[], { ledger }: Services): Promise<void> {
  for (const { id, body } of await allSchedules<StoredSchedule>(ledger)) {
    if (!body.takeOvers?.some(({ from }) => people.includes(from.id))) continue;
    await ledger.transaction(async (transaction) => {
      const row = await lockSchedule<StoredSchedule>(transaction, id);
      if (!row) return;
      const takeOvers = row.body.takeOvers?.map((record) =>
        people.includes(record.from.id) ? { ...record, from: { id: record.from.id } } : record,
      );
      await saveBody(transaction, id, { ...row.body, takeOvers });
    });
  }
}
