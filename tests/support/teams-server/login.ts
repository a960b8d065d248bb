import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { APP_ID, PASSWORD, TENANT } from "./tenant.ts";

const newKeys = () => generateKeyPairSync("rsa", { modulusLength: 2_048 });
const KEYS = newKeys();
const ISSUER = "https://api.botframework.com";

export interface TokenOptions {
  /** Replace the usual ones. */
  claims?: object;
  header?: object;
  /** Signs with a key that was never published. */
  wrongKey?: boolean;
}

const entraError = (status: number, error: string, number: number) => ({
  status,
  body: { error, error_description: `AADSTS${number}: The request was refused.`, error_codes: [number] },
});

/** The Bot Framework's published keys and the tokens that it signs, and Entra's token endpoint. */
export function createLogin() {
  const granted = new Set<string>();
  const settings = {
    lifetimeSeconds: 3_599,
    /** Whether one of the app's federated credentials matches a token. */
    trusts: (_assertion: string) => false,
  };

  return {
    settings,
    granted,
    metadata: (origin: string) => ({ issuer: ISSUER, jwks_uri: `${origin}/v1/.well-known/keys` }),
    keys: () => ({
      keys: [{ ...KEYS.publicKey.export({ format: "jwk" }), kid: "key-1", use: "sig", endorsements: ["msteams"] }],
    }),

    grant(tenant: string, form: URLSearchParams) {
      if (tenant !== TENANT) return entraError(400, "invalid_request", 90_002);
      if (form.get("grant_type") !== "client_credentials") return entraError(400, "unsupported_grant_type", 70_003);
      if (form.get("client_id") !== APP_ID) return entraError(400, "unauthorized_client", 700_016);
      const isFederated =
        form.get("client_assertion_type") === "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
      if (isFederated && !settings.trusts(form.get("client_assertion")))
        return entraError(401, "invalid_client", 700_213);
      if (form.get("client_secret") !== (isFederated ? null : PASSWORD))
        return entraError(401, "invalid_client", 7_000_215);
      if (form.get("scope") !== `${ISSUER}/.default`) return entraError(400, "invalid_scope", 70_011);
      const token = `bot-token-${randomUUID()}`;
      granted.add(token);
      return { status: 200, body: { token_type: "Bearer", expires_in: settings.lifetimeSeconds, access_token: token } };
    },

    token(serviceurl: string, { claims, header, wrongKey }: TokenOptions = {}) {
      const now = Math.floor(Date.now() / 1_000);
      const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
      const head = { alg: "RS256", typ: "JWT", kid: "key-1", ...header };
      const signed = `${encode(head)}.${encode({ iss: ISSUER, aud: APP_ID, serviceurl, nbf: now, exp: now + 3_600, ...claims })}`;
      const { privateKey } = wrongKey ? newKeys() : KEYS;
      return `${signed}.${head.alg === "none" ? "" : sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
    },
  };
}
