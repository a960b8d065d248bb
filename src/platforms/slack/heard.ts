import type { Sent } from "../../messages/platform.ts";
import { accept } from "../../core/refusal.ts";
import type { Place } from "../../runs/place.ts";
import type { Connection } from "./connection.ts";

const REACTION = "eyes";

/** By the agent status in Footnote's own chat and a reaction elsewhere, or by whichever of them the app may use. */
export async function markHeard(connection: Connection, place: Place, ts: string | null): Promise<void> {
  const isMarked = usesStatus(connection, place, ts) && (await setStatus(connection, place, "processing")).ok;
  if (!isMarked) await react(connection, place, ts, "add");
}

/** A status that stays says that work goes on. A reaction that stays is still true, so it is not worth a retry. */
export async function clearHeard(connection: Connection, place: Place, ts: string | null): Promise<Sent<null>> {
  const set = usesStatus(connection, place, ts) ? await setStatus(connection, place, "active") : null;
  if (set && (set.ok || set.code !== "REFUSED")) return set.ok ? accept(null) : set;
  await react(connection, place, ts, "remove");
  return accept(null);
}

function usesStatus({ self }: Connection, { direct, thread }: Place, ts: string | null): boolean {
  const canReact = ts !== null && self.scopes.includes("reactions:write");
  return thread !== null && self.scopes.includes("assistant:write") && (direct || !canReact);
}

function setStatus({ api }: Connection, { channel, thread }: Place, status: "processing" | "active") {
  return api.read("agents.sessions.setStatus", (client) =>
    client.agents.sessions.setStatus({ channel_id: channel, thread_ts: thread ?? undefined, status }),
  );
}

async function react({ api, self }: Connection, { channel }: Place, ts: string | null, how: "add" | "remove") {
  if (ts === null || !self.scopes.includes("reactions:write")) return;
  await api.read(`reactions.${how}`, (client) => client.reactions[how]({ channel, timestamp: ts, name: REACTION }));
}
