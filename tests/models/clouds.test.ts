import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { checkLanguageModel } from "../../src/cli/doctor/check-language-model.ts";
import { variablesOf } from "../../src/config/environment.ts";
import { loadSettings } from "../../src/config/load-settings.ts";
import { geminiSchema } from "../../src/models/compatible/gemini.ts";
import { readEndpoint } from "../../src/models/endpoint.ts";
import { openModel } from "../../src/models/open-model.ts";
import { checkSchema, THINKING_TOKENS } from "../support/clouds/gemini.ts";
import { IGNORED_TOKEN, WORKLOAD_TOKEN } from "../support/clouds/identity.ts";
import { AWS_KEYS, CLOUD_KEY, startClouds } from "../support/clouds/index.ts";
import { ask, complete, followUp, QUESTION, READ, turnThatReplays } from "./harness.ts";

const BEDROCK = "bedrock:eu.anthropic.claude-sonnet-5-6";
const ARN =
  "bedrock:arn:aws:bedrock:eu-central-1:111122223333:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0";
const VERTEX = "vertex:claude-haiku-4-5@20251001";
const FOUNDRY = "foundry:claude-sonnet-5-6";
const AZURE = "azure:gpt-6.1-sol";
const GEMINI = "gemini:gemini-3.8-flash";
const SCRIPT = [{ text: "", calls: [READ, READ] }, { text: "Done." }];

const clouds = await startClouds();
const folder = mkdtempSync(join(tmpdir(), "footnote-clouds-"));
function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}
const google = (name: string, token: string) => ({
  GOOGLE_APPLICATION_CREDENTIALS: file(`${name}.json`, clouds.googleCredentials(file(name, token))),
});
const GOOGLE = google("workload", WORKLOAD_TOKEN);
const AZURE_KEY = { AZURE_OPENAI_API_KEY: CLOUD_KEY };

beforeEach(() => {
  clouds.identity.enter();
  clouds.model.setScript(SCRIPT);
  clouds.requests.length = 0;
});
afterEach(() => {
  vi.useRealTimers();
});
afterAll(async () => {
  await clouds.close();
  rmSync(folder, { recursive: true });
});

/** The SDKs read the process's own variables. */
function setUp(env: Record<string, string>) {
  for (const [name, value] of Object.entries({ ...clouds.env, ...env })) vi.stubEnv(name, value);
  return { ...clouds.env, ...env };
}

function open(id: string, env: Record<string, string> = {}, timeoutSeconds = 60) {
  return openModel(id, { timeoutSeconds, effort: "low", variables: variablesOf(setUp(env)) });
}

describe.each<[string, string, Record<string, string>]>([
  [BEDROCK, "access keys", AWS_KEYS],
  [ARN, "a role", {}],
  [BEDROCK, "an API key", { AWS_BEARER_TOKEN_BEDROCK: CLOUD_KEY }],
  [VERTEX, "a workload identity", GOOGLE],
  [FOUNDRY, "a key", { ANTHROPIC_FOUNDRY_API_KEY: CLOUD_KEY, ANTHROPIC_FOUNDRY_RESOURCE: "acme" }],
  [FOUNDRY, "Entra", {}],
  [AZURE, "a key", AZURE_KEY],
  [AZURE, "Entra", {}],
  [AZURE, "Entra and a version", { OPENAI_API_VERSION: "2025-04-01-preview" }],
  [GEMINI, "a key", { GEMINI_API_KEY: CLOUD_KEY }],
])("%s with %s", (id, _how, env) => {
  it("holds a conversation, with extra headers and with no other provider's key", async () => {
    const extra = ["ANTHROPIC", "OPENAI", "GEMINI"].map((it) => [`${it}_CUSTOM_HEADERS`, "X-Team: finance\\nx-b: 2"]);
    const others = {
      ANTHROPIC_API_KEY: "ambient",
      ANTHROPIC_AUTH_TOKEN: "ambient",
      OPENAI_API_KEY: "ambient",
      OPENAI_ORG_ID: "ambient",
    };
    const model = open(id, { ...env, ...others, ...Object.fromEntries(extra) });
    expect((await turnThatReplays(model)).calls).toMatchObject([READ, READ]);
    await complete(model, { transcript: [{ role: "user", text: "Half an emoji: \ud83d" }] });
    expect(clouds.requests[0].headers).toMatchObject({ "x-team": "finance", "x-b": "2" });
    expect(JSON.stringify(clouds.requests)).not.toContain("ambient");
  });

  it("passes doctor with the real tools, and has a price", async () => {
    clouds.model.setScript([[{ name: "confirm", input: { word: "ready" } }]]);
    const settings = loadSettings({ env: setUp({ ...env, FOOTNOTE_MODEL: id }), cwd: folder });
    expect(await checkLanguageModel(settings)).toMatchObject([{ status: "ok" }, { name: "model price", status: "ok" }]);
    expect(clouds.model.requests.at(-1).tools.map(({ name }) => name)).toContain("run_query");
  });
});

it.each([BEDROCK, VERTEX, FOUNDRY, AZURE])("keeps the token for %s, and renews it when it has expired", async (id) => {
  const model = open(id, GOOGLE);
  await turnThatReplays(model);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * 3_600_000 });
  await complete(model);
  const [first, second, later] = clouds.requests.map(
    ({ headers }) => headers["x-amz-security-token"] ?? headers.authorization,
  );
  expect([second === first, later === first]).toEqual([true, false]);
});

it.each<[string, Record<string, string>, string, RegExp]>([
  [
    BEDROCK,
    { ...AWS_KEYS, AWS_SECRET_ACCESS_KEY: "wrong", AWS_SESSION_TOKEN: "s" },
    "BAD_KEY",
    /you provided\)\. .*AWS_SECRET_ACCESS_KEY/,
  ],
  [BEDROCK, { AWS_BEARER_TOKEN_BEDROCK: "wrong" }, "BAD_KEY", /Set AWS_BEARER_TOKEN_BEDROCK to a valid key/],
  [BEDROCK, { AWS_CONTAINER_CREDENTIALS_FULL_URI: "" }, "BAD_KEY", /^No credentials .*AWS_PROFILE/],
  ["bedrock:anthropic.claude-sonnet-5-6", AWS_KEYS, "NOT_FOUND", /inference profile that AWS_REGION has/],
  [VERTEX, {}, "BAD_KEY", /^No credentials .*credentials\.json.*GOOGLE_APPLICATION_CREDENTIALS/],
  [VERTEX, google("stale", "stale"), "BAD_KEY", /^No credentials .*invalid_grant/],
  [VERTEX, { ...GOOGLE, CLOUD_ML_REGION: "us-east5" }, "NOT_FOUND", /CLOUD_ML_REGION offers it/],
  [FOUNDRY, { ANTHROPIC_FOUNDRY_API_KEY: "wrong" }, "BAD_KEY", /Set ANTHROPIC_FOUNDRY_API_KEY to a valid key/],
  [FOUNDRY, { AZURE_CLIENT_ID: "unassigned" }, "BAD_KEY", /^No credentials .*ANTHROPIC_FOUNDRY_API_KEY, or sign in/],
  [AZURE, { AZURE_OPENAI_API_KEY: "wrong" }, "BAD_KEY", /Set AZURE_OPENAI_API_KEY to a valid key/],
  [AZURE, { AZURE_TOKEN_CREDENTIALS: "neither" }, "BAD_KEY", /^No credentials .*AZURE_TOKEN_CREDENTIALS/],
  [
    AZURE,
    { ...AZURE_KEY, AZURE_OPENAI_ENDPOINT: `${clouds.url}/other` },
    "NOT_FOUND",
    /deployment, and check AZURE_OPENAI_ENDPOINT/,
  ],
  [GEMINI, { GEMINI_API_KEY: "wrong" }, "BAD_KEY", /Set GEMINI_API_KEY to a valid key/],
])("names the remedy for %s with %j", async (id, env, code, remedy) => {
  expect(await ask(open(id, env))).toMatchObject({ code: `MODEL_${code}`, message: expect.stringMatching(remedy) });
});

it("gives up on credentials that never come, as on a silent model", async () => {
  const fault = await ask(open(VERTEX, google("ignored", IGNORED_TOKEN), 0.05));
  expect(fault).toMatchObject({ code: "MODEL_UNAVAILABLE", message: expect.stringContaining("arrived in time") });
  // The library carries on after the call has ended, and must not outlast this test's variables.
  await expect.poll(() => clouds.identity.ignored.length).toBe(1);
  clouds.identity.ignored.pop()();
});

it("knows Bedrock's throttling in the middle of a stream, and counts what was used", async () => {
  clouds.model.setScript([{ calls: [READ], midStream: "error" }]);
  expect(await ask(open(BEDROCK, AWS_KEYS))).toMatchObject({ code: "MODEL_RATE_LIMITED", usage: { cachedTokens: 0 } });
});

it.each([
  ["/openai/v1/", "", "/openai/v1/responses"],
  ["/openai/v1/responses?api-version=preview", "2025-04-01-preview", "/openai/v1/responses"],
  ["/openai/responses?api-version=2025-04-01-preview", "", "/openai/responses?api-version=2025-04-01-preview"],
  ["/openai/deployments/analyst/chat/completions?api-version=2025-01-01-preview", "", "/openai/v1/responses"],
  ["", "2024-10-21", "/openai/v1/responses"],
])("takes the Azure endpoint %j, with the version %j", async (path, version, called) => {
  await complete(open(AZURE, { ...AZURE_KEY, AZURE_OPENAI_ENDPOINT: clouds.url + path, OPENAI_API_VERSION: version }));
  expect(clouds.requests).toMatchObject([{ url: called }]);
});

it.each([
  ["openai:gpt-6.1-sol", "/openai?api-version=2025-04-01-preview"],
  ["compatible:analyst", "/openai/deployments/analyst?api-version=2024-10-21"],
  ["compatible:analyst", "/openai/deployments/analyst/chat/completions?api-version=2024-10-21"],
])("keeps the query in the base URL of %s", async (id, path) => {
  await complete(open(id, { OPENAI_API_KEY: CLOUD_KEY, OPENAI_BASE_URL: clouds.url + path }));
  expect(clouds.requests[0].url.split("?")[1]).toBe(path.split("?")[1]);
});

it("learns once that a deployment's model does not reason", async () => {
  await turnThatReplays(open("azure:analyst", AZURE_KEY));
  expect(clouds.requests).toHaveLength(3);
});

it.each([
  ["bedrock:m", { AWS_DEFAULT_REGION: "us-west-2" }, "https://bedrock-runtime.us-west-2.amazonaws.com/"],
  ["vertex:m", { CLOUD_ML_REGION: "global" }, "https://aiplatform.googleapis.com/v1"],
  ["vertex:m", { CLOUD_ML_REGION: "eu" }, "https://aiplatform.eu.rep.googleapis.com/v1"],
  ["vertex:m", { CLOUD_ML_REGION: "us-east5" }, "https://us-east5-aiplatform.googleapis.com/v1"],
  ["foundry:m", { ANTHROPIC_FOUNDRY_RESOURCE: "acme" }, "https://acme.services.ai.azure.com/anthropic"],
])("works out the address of %s from %j, without calling it", (id, env, baseUrl) => {
  expect(readEndpoint(id, variablesOf({ GOOGLE_CLOUD_PROJECT: "acme", ...env }))).toMatchObject({ baseUrl });
});

describe("Gemini", () => {
  it("is known by its name on any compatible server, and carries on from another model's turn", async () => {
    const { turn } = await complete(open(BEDROCK, AWS_KEYS));
    const model = open("compatible:gemini-3.8-flash", {
      OPENAI_API_KEY: CLOUD_KEY,
      OPENAI_BASE_URL: clouds.env.GEMINI_BASE_URL,
    });
    const { usage } = await complete(model, { transcript: [QUESTION, ...followUp(turn)] });
    expect(usage.outputTokens).toBeGreaterThan(THINKING_TOKENS);
  });

  it("gets a schema in its own subset that says as much as it can", () => {
    const schema = geminiSchema({
      type: "object",
      required: ["kind", "absent"],
      properties: {
        kind: { const: "a", description: "Which." },
        size: { type: ["integer", "null"], enum: [1, 2, null], exclusiveMinimum: 0 },
        tree: { description: "Nested.", $ref: "#/$defs/tree" },
      },
      $defs: { tree: { anyOf: [{ type: "string" }, { type: "array", minItems: 1, items: { $ref: "#/$defs/tree" } }] } },
    });
    const list = (items: object) => ({ type: "array", minItems: 1, items });
    const inner = { anyOf: [{ type: "string" }, list({ type: "object", description: expect.any(String) })] };
    expect(schema).toEqual({
      type: "object",
      required: ["kind"],
      properties: {
        kind: { type: "string", enum: ["a"], description: "Which." },
        size: { type: "integer" },
        tree: { anyOf: [{ type: "string", description: "Nested." }, list(inner)] },
      },
    });
  });

  it("is not sent the billion copies that thirty references can stand for", () => {
    const level = (n: number) => ({ properties: { a: { $ref: `#/$defs/${n}` }, b: { $ref: `#/$defs/${n}` } } });
    const $defs = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [n, level(n + 1)]));
    const schema = geminiSchema({ ...level(0), $defs });
    checkSchema(schema);
    expect(JSON.stringify(schema).length).toBeLessThan(50_000);
  });
});
