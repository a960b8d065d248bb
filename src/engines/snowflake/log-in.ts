import { createHash, createPrivateKey, createPublicKey, type KeyObject, sign } from "node:crypto";
import { readFile } from "node:fs/promises";
import { messageOf } from "../../core/text.ts";
import { unavailable } from "../read-refusals.ts";
import { Refused } from "../warehouse-api.ts";
import type { Account } from "./url.ts";

/** Snowflake honours none for more than an hour. */
const TOKEN_SECONDS = 600;

const bearer = (token: string, type: string) => ({
  authorization: `Bearer ${token}`,
  "x-snowflake-authorization-token-type": type,
});

/** Gives the headers for each request. */
export function logIn({ account, login }: Account, source: string): () => Promise<Record<string, string>> {
  const { user, key: path, passphrase, token, oauthToken } = login;
  const refused = (cause: string, remedy: string) => new Refused(unavailable(source, cause, remedy));
  let key: KeyObject | undefined;
  return async () => {
    if (token) return bearer(token, "PROGRAMMATIC_ACCESS_TOKEN");
    if (oauthToken) return bearer(oauthToken, "OAUTH");
    if (!path || !user) throw refused("its URL has no log-in", "Add user=NAME&key=path/to/key.p8, or token=TOKEN.");
    try {
      key ??= createPrivateKey({ key: await readFile(path), passphrase: passphrase ?? "" });
      // A locator's region and cloud are in its address, and not in its name.
      return bearer(signedToken(`${account.split(".")[0]}.${user}`.toUpperCase(), key), "KEYPAIR_JWT");
    } catch (error) {
      const remedy = "key must be the path of an RSA private key in PEM form, with its passphrase if it has one.";
      throw refused(`its key could not be used (${messageOf(error)})`, remedy);
    }
  };
}

function signedToken(subject: string, key: KeyObject): string {
  const publicKey = createPublicKey(key).export({ type: "spki", format: "der" });
  const issuer = `${subject}.SHA256:${createHash("sha256").update(publicKey).digest("base64")}`;
  const now = Math.floor(Date.now() / 1_000);
  const parts = [
    { alg: "RS256", typ: "JWT" },
    { iss: issuer, sub: subject, iat: now, exp: now + TOKEN_SECONDS },
  ];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
}
