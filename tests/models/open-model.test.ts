import { expect, it } from "vitest";
import { variablesOf } from "../../src/config/environment.ts";
import { SetupError } from "../../src/core/setup-error.ts";
import { openModel } from "../../src/models/open-model.ts";
import { defaultOutputTokens } from "../../src/models/profiles.ts";

it.each([
  ["claude-sonnet-5-6", {}, "anthropic:ID"],
  ["google:pro", {}, "gemini:ID"],
  ["openai:", {}, "openai:ID"],
  ["anthropic:m", { OPENAI_API_KEY: "k" }, "Set ANTHROPIC_API_KEY"],
  ["openai:m", { OPENAI_API_KEY: " " }, "Set OPENAI_API_KEY"],
  ["openai:m", { OPENAI_API_KEY: "a\nb" }, "Copy the key again"],
  ["compatible:m", { OPENAI_API_KEY: "k" }, "Set OPENAI_BASE_URL"],
  ["compatible:m", { OPENAI_BASE_URL: "localhost:11434" }, "http://"],
  ["compatible:m", { OPENAI_BASE_URL: "http://me:secret@localhost" }, "no user name or password"],
  ["anthropic:m", { ANTHROPIC_API_KEY: "k" }, "low, medium, high, xhigh or max"],
  [
    "anthropic:m",
    { ANTHROPIC_API_KEY: "k", ANTHROPIC_CUSTOM_HEADERS: "a: b\nc=d" },
    "Line 2 of ANTHROPIC_CUSTOM_HEADERS",
  ],
  ["openai:m", { OPENAI_API_KEY: "k", OPENAI_CUSTOM_HEADERS: "Host: b" }, "OPENAI_CUSTOM_HEADERS cannot set Host"],
  ["gemini:m", { OPENAI_API_KEY: "k" }, "Set GEMINI_API_KEY"],
  ["bedrock:m", { ANTHROPIC_BEDROCK_BASE_URL: "http://127.0.0.1:1" }, "needs AWS_REGION"],
  ["bedrock:m", { AWS_DEFAULT_REGION: "EU (Frankfurt)" }, "needs AWS_DEFAULT_REGION to be a region"],
  ["vertex:m", { GOOGLE_CLOUD_PROJECT: "acme" }, "needs CLOUD_ML_REGION"],
  ["vertex:m", { CLOUD_ML_REGION: "global" }, "needs ANTHROPIC_VERTEX_PROJECT_ID"],
  ["foundry:m", { ANTHROPIC_FOUNDRY_RESOURCE: "https://acme.services.ai.azure.com" }, "the name of a resource"],
  ["azure:m", { OPENAI_BASE_URL: "http://127.0.0.1:1" }, "Set AZURE_OPENAI_ENDPOINT"],
])("refuses %s with %j", (id, env, remedy) => {
  const opening = () => openModel(id, { timeoutSeconds: 1, effort: "none", variables: variablesOf(env) });
  expect(opening).toThrow(SetupError);
  expect(opening).toThrow(remedy);
});

it("leaves room to think, within what each model allows", () => {
  expect(defaultOutputTokens("anthropic:claude-sonnet-5-6")).toBeGreaterThanOrEqual(32_000);
  expect(defaultOutputTokens("bedrock:us.anthropic.claude-3-5-haiku-20241022-v1:0")).toBe(8192);
  expect(defaultOutputTokens("openai:gpt-4o-mini")).toBeLessThanOrEqual(16_384);
  expect(defaultOutputTokens("compatible:qwen3:32b")).toBeLessThanOrEqual(32_768 / 4);
});
