import type { Inbox, Outbox } from "../../messages/platform.ts";
import type { TeamsSettings } from "../../config/settings.ts";
import { SetupError } from "../../core/setup-error.ts";
import { readSigningKey } from "../../ledger/signing-key.ts";
import { createApi } from "./api.ts";
import type { Connection } from "./connection.ts";
import { createDispatch } from "./dispatch.ts";
import { createLogin } from "./login.ts";
import { createOutbox } from "./outbox.ts";
import { type Listener, receive } from "./receive.ts";

export interface Teams {
  readonly outbox: Outbox;
  readonly listen: (inbox: Inbox) => Listener;
}

/** Signs the bot in, and throws a `SetupError` if it is refused or Microsoft cannot be reached. */
export async function openTeams(settings: TeamsSettings, given: Omit<Connection, "api" | "settings">): Promise<Teams> {
  const login = createLogin(settings);
  const [token, { openSdk }] = await Promise.all([login.token(), import("./bot-framework.ts")]);
  if (!token.ok) throw new SetupError(`Cannot sign in to Teams. ${token.message}`);
  const sdk = openSdk(settings, login);
  const signingKey = "password" in settings ? settings.password : await readSigningKey(given.ledger);
  const connection = { ...given, settings: { ...settings, signingKey }, api: createApi(sdk, settings) };
  return {
    outbox: createOutbox(connection),
    listen: (inbox) => receive(connection, sdk, createDispatch(connection, inbox)),
  };
}
