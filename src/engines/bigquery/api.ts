import { readFile } from "node:fs/promises";
import { GoogleAuth } from "google-auth-library";
import { z } from "zod";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { messageOf, shorten } from "../../core/text.ts";
import type { DriverSettings, ReadCode } from "../driver.ts";
import { databaseError, unavailable } from "../read-refusals.ts";
import { jsonIn, Refused, type Reply, send, shaped } from "../warehouse-api.ts";
import type { Project } from "./url.ts";

const SCOPE = "https://www.googleapis.com/auth/bigquery";

const CREDENTIALS = z.looseObject({ type: z.string() });
const FAILURE = z.object({
  error: z.object({ message: z.string(), errors: z.array(z.object({ reason: z.string() })).default([]) }),
});

export interface Call {
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: object;
  readonly signal: AbortSignal;
}

export type Api = ReturnType<typeof openApi>;

/** BigQuery's REST API, at paths under one project. */
export function openApi(project: Project, settings: DriverSettings) {
  const { name } = settings;
  let auth: GoogleAuth | undefined;

  async function logIn(): Promise<Headers> {
    try {
      auth ??= await authFor(project);
      return await auth.getRequestHeaders();
    } catch (error) {
      auth = undefined;
      const remedy =
        "Set credentials in the URL to a service account's JSON key, or set up Google's default credentials.";
      throw new Refused(unavailable(name, `it could not log in (${shorten(messageOf(error), 300)})`, remedy));
    }
  }

  async function request(path: string, { query = {}, body, signal }: Call): Promise<Reply> {
    const url = new URL(`${project.endpoint}/bigquery/v2/projects/${project.project}/${path}`);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, value);
    // The library's own requests for a token take no signal.
    const headers = await new Promise<Headers>((resolve, reject) => {
      const giveUp = () => reject(new Refused(unavailable(name, "logging in took too long", "Ask again.")));
      signal.addEventListener("abort", giveUp);
      void logIn()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", giveUp));
    });
    return send(settings, { url: url.href, headers, body, signal });
  }

  function refusalFor({ status, body }: Reply): Refusal<ReadCode> {
    const { message = `HTTP ${status}`, errors = [] } = FAILURE.safeParse(body).data?.error ?? {};
    const reason = errors[0]?.reason ?? "";
    const down = (remedy: string) => unavailable(name, shorten(message, 500).replace(/\.$/, ""), remedy);
    if (reason === "bytesBilledLimitExceeded") return refuse("TOO_COSTLY", message);
    if (reason === "timeout" || /Job timed out/.test(message)) return refuse("STATEMENT_TIMEOUT", message);
    if (status === 401) return down("Check that the key has not been deleted, and this machine's clock.");
    if (/bigquery\.jobs\.create/.test(message)) return down(accountRemedy(project));
    if (message.startsWith("Not found: Project")) return down("Check the project's id in the source's URL.");
    if (/^(?:accessNotConfigured|billingNotEnabled)$/.test(reason)) return down("Turn it on for the project.");
    if (status >= 500 || status === 429 || /^(?:rateLimit|quota)Exceeded$/.test(reason))
      return down("Ask again later.");
    return databaseError(message);
  }

  function bodyOf<Value>(reply: Reply, schema: z.ZodType<Value>): Value {
    if (reply.status !== 200) throw new Refused(refusalFor(reply));
    return shaped(settings, schema, reply.body);
  }

  return {
    request,
    bodyOf,
    call: async <Value>(path: string, schema: z.ZodType<Value>, call: Call) =>
      bodyOf(await request(path, call), schema),
  };
}

async function authFor({ project, credentials: path }: Project): Promise<GoogleAuth> {
  // Read here, because the library takes a file that is not JSON for a bare key.
  const file = path === undefined ? undefined : CREDENTIALS.safeParse(jsonIn(await readFile(path, "utf8")));
  if (file?.success === false) throw new Error(`${path} is not a JSON credentials file`);
  const auth = new GoogleAuth({ projectId: project, scopes: SCOPE, credentials: file?.data });
  // A service account then signs its own tokens, which saves a request.
  auth.useJWTAccessWithScope = true;
  return auth;
}

function accountRemedy({ project }: Pick<Project, "project">): string {
  const account = `footnote-reader@${project}.iam.gserviceaccount.com`;
  const grant = (role: string) =>
    `gcloud projects add-iam-policy-binding ${project} --member=serviceAccount:${account} --role=roles/bigquery.${role}`;
  return [
    "Make an account that can only read, and set credentials in the source's URL to its key:\n",
    `gcloud iam service-accounts create footnote-reader --project=${project}`,
    grant("jobUser"),
    grant("dataViewer"),
    `gcloud iam service-accounts keys create footnote-reader.json --iam-account=${account}`,
  ].join("\n");
}
