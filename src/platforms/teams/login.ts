import { z } from "zod";
import type { TeamsSettings } from "../../config/settings.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { noAnswer } from "../common/no-answer.ts";
import { tokenUrl } from "./addresses.ts";
import { managedToken, proofOf } from "./credentials.ts";
import type { Called } from "./faults.ts";
import { LIMITS } from "./limits.ts";

/** The bot's own token, which is fetched once for all callers and renewed before it expires. */
export interface Login {
  token(): Promise<Called<string>>;
  forget(): void;
}

const SERVICE = "Microsoft's login service";
const RESOURCE = "https://api.botframework.com";
const RENEW_EARLY_MS = 300_000;
const GRANT = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.coerce.number() });

const NOT_FEDERATED =
  "The app does not trust this identity. Under its Certificates & secrets, add a federated credential with the " +
  "identity's issuer and subject, and the audience api://AzureADTokenExchange.";
const NO_SUCH_TENANT = "There is no such tenant. Set TEAMS_TENANT_ID to the app's Directory (tenant) ID.";
/** By Entra's AADSTS number. */
const REMEDIES: Readonly<Partial<Record<string, string>>> = {
  7000215: "TEAMS_APP_PASSWORD is wrong. Set it to the Value of a client secret, not to its Secret ID.",
  7000222: "TEAMS_APP_PASSWORD has expired. Make a new client secret under the app's Certificates & secrets.",
  700016: "The tenant has no such app. Check TEAMS_APP_ID and TEAMS_TENANT_ID against the app's Overview in Entra.",
  70021: NOT_FEDERATED,
  70025: NOT_FEDERATED,
  700211: NOT_FEDERATED,
  700212: NOT_FEDERATED,
  700213: NOT_FEDERATED,
  700024: "The federated token has expired. Check that whatever writes its file still renews it.",
  90002: NO_SUCH_TENANT,
  900021: NO_SUCH_TENANT,
};

export function createLogin(settings: TeamsSettings): Login {
  let pending: Promise<Called<string>> | null = null;
  let renewAt = 0;

  async function renew(): Promise<Called<string>> {
    renewAt = Infinity;
    const granted = await requestToken(settings);
    renewAt = granted.ok ? Date.now() + granted.value.expires_in * 1_000 - RENEW_EARLY_MS : 0;
    return granted.ok ? accept(granted.value.access_token) : granted;
  }

  return {
    token() {
      if (!pending || Date.now() >= renewAt) pending = renew();
      return pending;
    },
    forget: () => void (pending = null),
  };
}

async function requestToken(settings: TeamsSettings): Promise<Called<z.infer<typeof GRANT>>> {
  if ("managedIdentity" in settings && settings.managedIdentity === settings.appId) {
    return managedToken(settings.managedIdentity, RESOURCE);
  }
  const proof = await proofOf(settings);
  if (!proof.ok) return proof;
  try {
    const response = await fetch(tokenUrl(settings), {
      method: "POST",
      body: new URLSearchParams({
        grant_type: "client_credentials",
        client_id: settings.appId,
        scope: `${RESOURCE}/.default`,
        ...proof.value,
      }),
      redirect: "manual",
      signal: AbortSignal.timeout(LIMITS.callTimeoutMs),
    });
    const body = await response.text();
    const [error, number = ""] = /AADSTS(\d+)/.exec(body) ?? [];
    if (error && (response.status === 400 || response.status === 401)) {
      const credential = "password" in settings ? "TEAMS_APP_PASSWORD" : "the app's federated credential";
      const remedy = REMEDIES[number] ?? `Check TEAMS_APP_ID, ${credential} and TEAMS_TENANT_ID.`;
      return refuse("REFUSED", `${SERVICE} refused the bot (${error}). ${remedy}`);
    }
    const grant = response.ok ? GRANT.safeParse(JSON.parse(body)).data : undefined;
    return grant ? accept(grant) : refuse("RETRY", `${SERVICE} gave no token (HTTP ${response.status}).`);
  } catch (thrown) {
    return { ...noAnswer(SERVICE, thrown), code: "RETRY" };
  }
}
