import { expect, it } from "vitest";
import { costOf, estimateInputTokens, priceOf } from "../../src/models/prices.ts";

const NO_CACHE = { cachedTokens: 0, cacheWriteTokens: 0 };

it.each(["anthropic:claude-sonnet-5-6", "openai:gpt-6.1-sol", "openai:gpt-6.2-sol"])("knows %s", async (id) => {
  expect(await priceOf(id)).toMatchObject({ input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 });
});

it("prices a dated name as its model", async () => {
  expect(await priceOf("anthropic:claude-haiku-4-5-20251001")).toEqual({
    input: 1,
    output: 5,
    cacheRead: 0.1,
    cacheWrite: 1.25,
  });
});

it.each([
  ["bedrock:global.anthropic.claude-sonnet-5-6", "", 2, 10],
  ["bedrock:eu.anthropic.claude-haiku-4-5-20251001-v1:0", "", 1.1, 5.5],
  ["bedrock:arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1", "", 5, 25],
  ["bedrock:us.anthropic.claude-sonnet-4-20250514-v1:0", "", 3, 15],
  ["vertex:claude-haiku-4-5@20251001", "global", 1, 5],
  ["vertex:claude-sonnet-5-6", "europe-west1", 2.2, 11],
  ["vertex:claude-opus-4-1@20250805", "us-east5", 15, 75],
  ["foundry:claude-opus-5-6", "", 4, 20],
  ["azure:gpt-6.1-sol", "", 2, 10],
  ["gemini:models/gemini-2.5-flash", "", 0.3, 2.5],
])("prices %s %s", async (id, region, input, output) => {
  expect(await priceOf(id, undefined, new Map([["CLOUD_ML_REGION", region]]))).toMatchObject({ input, output });
});

it.each([
  "azure:analyst",
  "bedrock:arn:aws:bedrock:us-east-1:1:application-inference-profile/a1b2",
  "anthropic:claude-opus-4-10",
  "openai:gpt-99",
  "compatible:gpt-4.1",
])("has no price for %s", async (id) => {
  expect(await priceOf(id)).toBeNull();
});

it("lets an override win, and assumes no discount that it does not state", async () => {
  const prices = { input: 4, output: 8, cacheRead: 4, cacheWrite: 5 };
  expect(await priceOf("compatible:local", { input: 4, output: 8 })).toEqual(prices);
  expect(await priceOf("openai:gpt-6.1-sol", { input: 4, output: 8, cacheRead: 0 })).toEqual({
    ...prices,
    cacheRead: 0,
  });
});

it("charges each part of the input once, at its own rate", () => {
  const usage = { inputTokens: 10_000, cachedTokens: 6000, cacheWriteTokens: 3000, outputTokens: 500 };
  expect(costOf(usage, { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 })).toBeCloseTo(0.0151, 10);
});

it("prices the whole of a long call at the higher tier, from stored prices", async () => {
  const prices = JSON.parse(JSON.stringify(await priceOf("openai:gpt-6.1-sol")));
  expect(costOf({ ...NO_CACHE, inputTokens: 272_000, outputTokens: 1000 }, prices)).toBeCloseTo(0.554, 10);
  expect(costOf({ ...NO_CACHE, inputTokens: 300_000, outputTokens: 1000 }, prices)).toBeCloseTo(1.215, 10);
});

it("estimates figures and Chinese as dearer than prose of the same length", () => {
  const estimate = (text: string) =>
    estimateInputTokens({
      system: "",
      tools: [],
      transcript: [{ role: "user", text: text.repeat(100).slice(0, 1000) }],
    });
  const prose = estimate("Which country bought the most music? ");
  expect(prose).toBeGreaterThan(1000 / 4);
  expect(prose).toBeLessThan(1000 / 2.5);
  expect(estimate("2024-03-01,523.06,17\n")).toBeGreaterThan(prose * 1.8);
  expect(estimate("哪个国家购买的音乐最多")).toBeGreaterThan(1000);
});
