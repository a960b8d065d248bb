import { unfinishedRunsOf } from "../ledger/runs.ts";
import type { Command } from "../runs/command.ts";
import { workspaceKey } from "../runs/place.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { button } from "../messages/buttons.ts";
import type { Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import type { Inbox, Visit } from "../messages/platform.ts";

/** A platform's own stop button names a thread and no run. It counts as a press of Stop on each run that is under it. */
export async function stopThread(visit: Visit, ledger: Ledger, press: Inbox["pressed"]): Promise<Message | null> {
  const { channel, thread } = visit.place;
  const unfinished = await unfinishedRunsOf<Command>(ledger, workspaceKey(visit.place));
  const here = unfinished.filter(
    ({ command: { place, messageId } }) => place.channel === channel && (place.thread ?? messageId) === thread,
  );
  if (here.length === 0) return plainMessage("Nothing is running in this thread.");
  const refusals: (Message | null)[] = [];
  for (const { id } of here) refusals.push(await press({ ...visit, buttonId: button("stop", id, "Stop").id }));
  return refusals.includes(null) ? null : (refusals[0] ?? null);
}
