import { z } from "zod";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { listOf } from "../core/text.ts";
import type { Variables } from "./environment.ts";
import type { TeamsCredential, TeamsSettings } from "./settings.ts";

const CREDENTIALS = ["TEAMS_APP_PASSWORD", "TEAMS_MANAGED_IDENTITY_CLIENT_ID", "TEAMS_FEDERATED_TOKEN_FILE"];
/** A stand-in supplies the keys that requests are checked against, so it must not be another machine. */
const LOOPBACK_ORIGIN = /^http:\/\/127\.0\.0\.1:\d{1,5}$/;

export function isGuid(text: string): boolean {
  return z.guid().safeParse(text).success;
}

export function teamsSettings(variables: Variables): Outcome<TeamsSettings | null> {
  const [appId, tenantId] = [variables.get("TEAMS_APP_ID"), variables.get("TEAMS_TENANT_ID")];
  const given = CREDENTIALS.filter((name) => variables.has(name));
  const credential = credentialOf(variables);
  const standIn = variables.get("TEAMS_STAND_IN_URL");
  const wrong = (message: string): Outcome<never> => refuse("TEAMS_SETTINGS", message);

  if (!appId && !tenantId && given.length === 0) return accept(null);
  if (!appId || !credential || !tenantId) {
    const needed = { TEAMS_APP_ID: appId, TEAMS_APP_PASSWORD: credential, TEAMS_TENANT_ID: tenantId };
    const missing = Object.entries(needed).flatMap(([name, value]) => (value ? [] : name));
    const instead = credential ? "" : ` In place of a password, set ${listOf(CREDENTIALS.slice(1), "or")}.`;
    return wrong(`Teams also needs ${listOf(missing)}.${instead} docs/teams.md says where to find each value.`);
  }
  if (given.length > 1) return wrong(`${listOf(given)} are different ways to sign in to Teams. Keep one.`);
  if (
    "managedIdentity" in credential &&
    credential.managedIdentity !== "system" &&
    !isGuid(credential.managedIdentity)
  ) {
    return wrong("TEAMS_MANAGED_IDENTITY_CLIENT_ID must be the Client ID of a managed identity, or the word system.");
  }
  if (!isGuid(appId)) return wrong("TEAMS_APP_ID must be a GUID: the Application (client) ID of the app in Entra.");
  if (!isGuid(tenantId)) return wrong("TEAMS_TENANT_ID must be a GUID: the Directory (tenant) ID of the app in Entra.");
  if (standIn !== undefined && !LOOPBACK_ORIGIN.test(standIn)) {
    return wrong("TEAMS_STAND_IN_URL is for tests, and must look like http://127.0.0.1:PORT. Unset it to use Teams.");
  }
  return accept({ appId: appId.toLowerCase(), tenantId: tenantId.toLowerCase(), ...credential, standIn });
}

function credentialOf(variables: Variables): TeamsCredential | undefined {
  const [password, identity, ownFile] = CREDENTIALS.map((name) => variables.get(name));
  // Azure Kubernetes Service sets this one in a pod that has a workload identity.
  const tokenFile = ownFile ?? variables.get("AZURE_FEDERATED_TOKEN_FILE");
  if (password) return { password };
  if (identity) return { managedIdentity: identity.toLowerCase() };
  return tokenFile ? { tokenFile } : undefined;
}
