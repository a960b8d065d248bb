import type { TeamsSettings } from "../../config/settings.ts";
import { refuse } from "../../core/refusal.ts";
import type { Place } from "../../runs/place.ts";
import { isServiceUrl } from "./addresses.ts";
import type { Connector, Sdk } from "./connector.ts";
import { type Called, repeatable } from "./faults.ts";
import { LIMITS } from "./limits.ts";

/** `conversation` is Teams' id for the place, thread included. */
type Request<Value> = (connector: Connector, conversation: string) => Promise<Called<Value>>;

/** Calls Teams once, and never throws or waits. After a 429, calls about that chat are turned back until it is over. */
export interface Api {
  write<Value>(place: Place, request: Request<Value>): Promise<Called<Value>>;
  /** For a call that is harmless to repeat, and that a person may be waiting for. */
  read<Value>(place: Place, request: Request<Value>): Promise<Called<Value>>;
}

export function createApi(sdk: Sdk, settings: TeamsSettings): Api {
  const pausedUntil = new Map<string, number>();

  async function call<Value>(kind: keyof Api, place: Place, request: Request<Value>): Promise<Called<Value>> {
    const { reference = "", workspace, channel } = place;
    if (workspace !== settings.tenantId || !isServiceUrl(reference, settings)) {
      return refuse("REFUSED", "That conversation is not one that this tenant's Teams has told Footnote about.");
    }
    const bucket = `${kind} ${channel}`;
    const retryAfterMs = (pausedUntil.get(bucket) ?? 0) - Date.now();
    if (retryAfterMs > 0) return { ...refuse("RETRY", "Teams has asked for a pause."), retryAfterMs };
    pausedUntil.delete(bucket);

    const connector = sdk.connector(reference, kind === "read" ? LIMITS.lookUpTimeoutMs : LIMITS.callTimeoutMs);
    const called = await addressed(request, connector, place);
    if (!called.ok && called.retryAfterMs !== undefined) pausedUntil.set(bucket, Date.now() + called.retryAfterMs);
    return called;
  }

  return {
    write: (place, request) => call("write", place, request),
    read: async (place, request) => repeatable(await call("read", place, request)),
  };
}

/** A channel's thread is part of its conversation's id. A personal chat's thread has a route of its own to post on. */
function addressed<Value>(request: Request<Value>, connector: Connector, { channel, thread, direct, chatId }: Place) {
  if (thread === null) return request(connector, channel);
  if (!direct || chatId === undefined) return request(connector, `${channel};messageid=${thread}`);
  return request({ ...connector, send: (chat, activity) => connector.sendInChain(chat, thread, activity) }, chatId);
}
