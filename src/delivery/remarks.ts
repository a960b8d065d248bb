import type { Log } from "../config/log.ts";
import type { Command } from "../runs/command.ts";
import type { Remark } from "../runs/place.ts";
import type { Outboxes } from "../messages/platform.ts";

const MOST_REMARKS = 20;

/** Reads what people said in a question's thread. A run goes ahead without it where the platform will not tell. */
export function remarksThrough(outboxes: Outboxes, log: Log) {
  return async ({ place, messageId }: Command): Promise<readonly Remark[]> => {
    // At the top level of a direct chat, all that was said is a question, which the history has.
    if (place.thread === null) return [];
    const remarks = await outboxes[place.platform]?.remarks(place, messageId, MOST_REMARKS);
    if (remarks && !remarks.ok) log.warn({ reason: remarks.message }, "The thread could not be read");
    return remarks?.ok ? remarks.value : [];
  };
}
