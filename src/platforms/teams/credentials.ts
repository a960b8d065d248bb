import { readFile } from "node:fs/promises";
import type { TeamsCredential } from "../../config/settings.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { messageOf, shorten } from "../../core/text.ts";
import { within } from "../../queue/within.ts";
import type { Called } from "./faults.ts";
import { LIMITS } from "./limits.ts";

const FEDERATION = "api://AzureADTokenExchange";

/** The fields by which a request for a token proves that it comes from the app. */
export async function proofOf(credential: TeamsCredential): Promise<Called<Record<string, string>>> {
  if ("password" in credential) return accept({ client_secret: credential.password });
  const issued =
    "tokenFile" in credential
      ? await tokenIn(credential.tokenFile)
      : await managedToken(credential.managedIdentity, FEDERATION);
  if (!issued.ok) return issued;
  return accept({
    client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
    client_assertion: issued.value.access_token,
  });
}

/** Azure's library knows where each kind of host serves these. */
export async function managedToken(identity: string, resource: string) {
  try {
    const { ManagedIdentityCredential } = await import("@azure/identity");
    const credential = new ManagedIdentityCredential(identity === "system" ? {} : { clientId: identity });
    const { token, expiresOnTimestamp } = await within(
      LIMITS.callTimeoutMs,
      credential.getToken(`${resource}/.default`),
    );
    return accept({ access_token: token, expires_in: (expiresOnTimestamp - Date.now()) / 1_000 });
  } catch (thrown) {
    const remedy = "Check that Footnote runs on Azure, with the identity that TEAMS_MANAGED_IDENTITY_CLIENT_ID names.";
    return refuse("RETRY", `The managed identity gave no token (${shorten(messageOf(thrown), 240)}). ${remedy}`);
  }
}

/** Read each time, since its issuer replaces it before it expires. */
async function tokenIn(path: string) {
  try {
    return accept({ access_token: (await readFile(path, "utf8")).trim() });
  } catch (thrown) {
    return refuse(
      "RETRY",
      `The federated token cannot be read (${messageOf(thrown)}). Check TEAMS_FEDERATED_TOKEN_FILE.`,
    );
  }
}
