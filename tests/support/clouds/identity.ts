import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { vi } from "vitest";

export const MANAGED_IDENTITY = "5b1f0c3e-7a52-4d0b-9c41-0e6a2f8d7b13";
export const WORKLOAD_TOKEN = "from-the-workload";
export const IGNORED_TOKEN = "never-answered";
const SECRET = "identity-header-secret";
const LIFETIME_SECONDS = 3_600;

/** Azure's library keeps the first address that it sees for as long as the process lives, so there is one for all files. */
export function identityServer(): ReturnType<typeof start> {
  return (globalThis[Symbol.for("footnote.identity-server")] ??= start());
}

/** Where App Service, ECS and Google's token exchange hand out credentials, which last an hour. */
async function start() {
  // For good, since a chain of credentials can outlast the test that started it.
  process.env["AWS_EC2_METADATA_DISABLED"] = "true";
  const issued = new Map<string, { audience: string; subject: string; expiresAt: number }>();
  /** The client ids that the host has been given. */
  const identities = new Set([MANAGED_IDENTITY, "system"]);
  /** Each lets a request that is being ignored be refused. */
  const ignored: (() => void)[] = [];

  function issue(audience: string, subject = "") {
    const [token, expiresAt] = [`issued-${randomUUID()}`, Date.now() + LIFETIME_SECONDS * 1_000];
    issued.set(token, { audience, subject, expiresAt });
    return { token, expiresAt };
  }

  async function answer(request: IncomingMessage): Promise<[number, object]> {
    const { pathname, searchParams: query } = new URL(request.url, origin);
    if (pathname === "/azure" && request.headers["x-identity-header"] === SECRET && query.has("api-version")) {
      const [resource, subject] = [query.get("resource"), query.get("client_id") ?? "system"];
      if (!identities.has(subject)) return [400, { statusCode: 400, message: "No such managed identity." }];
      const { token, expiresAt } = issue(resource, subject);
      return [
        200,
        { access_token: token, expires_on: `${Math.floor(expiresAt / 1_000)}`, resource, token_type: "Bearer" },
      ];
    }
    if (pathname === "/aws" && request.headers.authorization === SECRET) {
      const { token, expiresAt } = issue("aws");
      const Expiration = new Date(expiresAt).toISOString();
      return [200, { AccessKeyId: "ASIATEMPORARY", SecretAccessKey: `secret-of-${token}`, Token: token, Expiration }];
    }
    const form = new URLSearchParams(await text(request));
    if (form.get("subject_token") === IGNORED_TOKEN) await new Promise<void>((resolve) => ignored.push(resolve));
    if (pathname === "/google" && form.get("subject_token") === WORKLOAD_TOKEN) {
      return [
        200,
        { access_token: issue(form.get("scope")).token, token_type: "Bearer", expires_in: LIFETIME_SECONDS },
      ];
    }
    return [400, { error: "invalid_grant", error_description: "The credential is not valid." }];
  }

  const server = createServer((request, response) => {
    void answer(request).then(([status, body]) =>
      response.writeHead(status, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(body)),
    );
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    origin,
    identities,
    ignored,
    /** Whom a token that is still good for this audience was issued to. */
    holderOf(token: string | undefined, audience: string): string | undefined {
      const found = issued.get(token);
      return found?.audience === audience && found.expiresAt > Date.now() ? found.subject : undefined;
    },
    /** Leaves each cloud's library one way to sign in, which leads here, whatever the machine's own variables say. */
    enter(): void {
      const ambient = /^(AWS|AZURE|GOOGLE|GCLOUD|ANTHROPIC|OPENAI|IDENTITY|MSI|IMDS)_|_PROXY$/i;
      for (const name of Object.keys(process.env).filter((it) => ambient.test(it))) vi.stubEnv(name, undefined);
      const env = {
        AZURE_TOKEN_CREDENTIALS: "ManagedIdentityCredential",
        IDENTITY_ENDPOINT: `${origin}/azure`,
        IDENTITY_HEADER: SECRET,
        AWS_CONTAINER_CREDENTIALS_FULL_URI: `${origin}/aws`,
        AWS_CONTAINER_AUTHORIZATION_TOKEN: SECRET,
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_CONFIG_FILE: "/dev/null",
        AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
        GOOGLE_APPLICATION_CREDENTIALS: "/no/such/credentials.json",
      };
      for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    },
  };
}
