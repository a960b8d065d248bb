import { messageOf } from "../../core/text.ts";
import { latestEntries, latestThreads, type ThreadAddress, thumbsIn } from "../../ledger/console.ts";
import type { Session } from "../../ledger/session.ts";
import { LIMITS } from "./limits.ts";
import type { EntryBody, Update } from "./protocol.ts";

/** A function that returns what has changed, in a thread and in the list of threads, since it was last called. */
export function followThread(ledger: Session, address: ThreadAddress, voter = ""): () => Promise<Update[]> {
  let sent: { threads?: string; thumbs?: string; revisions?: string[]; trouble?: string } = {};

  async function look(): Promise<Update[]> {
    const [summaries, thumbs, latest] = await Promise.all([
      latestThreads(ledger, address.room, LIMITS.threadsListed),
      thumbsIn(ledger, address, voter),
      latestEntries<EntryBody>(ledger, address, {
        most: LIMITS.entriesShown + 1,
        knownRevisions: sent.revisions ?? [],
      }),
    ]);
    const threads = summaries.map((thread) => ({
      ...thread,
      askedAt: thread.askedAt.toISOString(),
      postedAt: thread.postedAt?.toISOString(),
    }));
    const rows = latest.slice(0, LIMITS.entriesShown).toReversed();
    const now = {
      threads: JSON.stringify(threads),
      thumbs: JSON.stringify(thumbs),
      revisions: rows.map(({ revision }) => revision),
    };

    const updates: Update[] = [];
    if (sent.trouble) updates.push({ kind: "trouble", message: null });
    if (now.threads !== sent.threads) updates.push({ kind: "threads", threads });
    if (now.revisions.join() !== sent.revisions?.join()) {
      updates.push({
        kind: "entries",
        order: rows.map(({ id }) => id),
        changed: rows.flatMap(({ id, runId, body }) => (body ? [{ ...body, id, runId }] : [])),
        cut: latest.length > rows.length,
      });
    }
    if (now.thumbs !== (sent.thumbs ?? "{}")) updates.push({ kind: "thumbs", thumbs });
    sent = now;
    return updates;
  }

  return () =>
    look().catch((error: unknown) => {
      const trouble = messageOf(error);
      if (trouble === sent.trouble) return [];
      sent = { ...sent, trouble };
      return [{ kind: "trouble", message: trouble }];
    });
}
