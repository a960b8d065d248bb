import { expect, it } from "vitest";
import { SetupError } from "../../src/core/setup-error.ts";
import { openModel } from "../../src/models/open-model.ts";
import { defaultOutputTokens } from "../../src/models/profiles.ts";

it.each([
  ["claude-sonnet-5-6", {}, "anthropic:ID"],
  ["gemini:pro", {}, "compatible:ID"],
  ["openai:", {}, "openai:ID"],
  ["anthropic:m", { openai: { apiKey: "k" } }, "Set ANTHROPIC_API_KEY"],
  ["openai:m", { openai: { apiKey: " " } }, "Set OPENAI_API_KEY"],
  ["openai:m", { openai: { apiKey: "a\nb" } }, "Copy the key again"],
  ["compatible:m", { openai: { apiKey: "k" } }, "Set OPENAI_BASE_URL"],
  ["compatible:m", { openai: { baseUrl: "localhost:11434" } }, "http://"],
  ["compatible:m", { openai: { baseUrl: "http://me:secret@localhost" } }, "no user name or password"],
  ["anthropic:m", { anthropic: { apiKey: "k" }, effort: "none" }, "low, medium, high, xhigh or max"],
])("refuses %s with %j", (id, options, remedy) => {
  const opening = () => openModel(id, { timeoutSeconds: 1, anthropic: {}, openai: {}, ...options });
  expect(opening).toThrow(SetupError);
  expect(opening).toThrow(remedy);
});

it("leaves room to think, within what each model allows", () => {
  expect(defaultOutputTokens("anthropic:claude-sonnet-5-6")).toBeGreaterThanOrEqual(32_000);
  expect(defaultOutputTokens("openai:gpt-4o-mini")).toBeLessThanOrEqual(16_384);
  expect(defaultOutputTokens("compatible:qwen3:32b")).toBeLessThanOrEqual(32_768 / 4);
});
