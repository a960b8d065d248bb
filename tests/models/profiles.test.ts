import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { candidatesFor } from "../../src/agent/choose-model.ts";
import { foldRun } from "../../src/agent/run-state.ts";
import type { AgentCommand } from "../../src/agent/command.ts";
import { loadSettings } from "../../src/config/load-settings.ts";
import { resolveProfiles } from "../../src/models/profiles.ts";

const folder = mkdtempSync(join(tmpdir(), "footnote-profiles-"));
afterAll(() => rmSync(folder, { recursive: true }));

function settingsOf(yaml: string, env = {}) {
  writeFileSync(join(folder, "footnote.yml"), yaml);
  return loadSettings({ env, cwd: folder });
}

const [SONNET, OPUS, GPT] = ["anthropic:claude-sonnet-5-6", "anthropic:claude-opus-5-6", "openai:gpt-6.2-sol"];
const FILE = `
model: { id: "${SONNET}", effort: low, maxOutputTokens: 5000, prices: { input: 1, output: 3 } }
profile: thorough
profiles:
  same:
  thorough:
    model: ${OPUS}
    stages:
      plan: { effort: max }
      step: ${GPT}
    economy: { model: "compatible:small", prices: { input: 0, output: 0 } }
sources:
  shop: { url: "sqlite:shop.db", profile: same }
`;

describe("resolving profiles", () => {
  it("passes prices and limits on only to the same model, and effort only within a provider", async () => {
    const profiles = await resolveProfiles(settingsOf(FILE));
    expect(profiles.get("same")?.base).toEqual(profiles.get("standard")?.base);
    expect(profiles.get("same")?.base).toMatchObject({ id: SONNET, maxOutputTokens: 5000, prices: { input: 1 } });
    const { base, stages, economy } = profiles.get("thorough");
    expect(base).toMatchObject({ id: OPUS, effort: "low", maxOutputTokens: 32_000, prices: { input: 4 } });
    expect(stages).toEqual({ plan: { ...base, effort: "max" }, step: expect.objectContaining({ id: GPT }) });
    expect([stages.step?.effort, economy?.effort]).toEqual([undefined, undefined]);
  });

  it("lets FOOTNOTE_MODEL beat the file's defaults, and none turn every profile off", async () => {
    const beaten = settingsOf(FILE, { FOOTNOTE_MODEL: GPT });
    expect([beaten.profile, beaten.sources.shop?.profile]).toEqual(["standard", undefined]);
    const ids = [...(await resolveProfiles(beaten)).values()].map(({ base }) => base.id);
    expect(ids).toEqual([GPT, GPT, OPUS]);
    expect((await resolveProfiles(settingsOf(FILE, { FOOTNOTE_MODEL: "none" }))).size).toBe(0);
  });

  it("needs neither a key nor model.id where the default profile names a model", () => {
    expect(settingsOf("profile: own\nprofiles: { own: 'compatible:small' }").model.id).toBe("compatible:small");
  });

  it.each([
    ["profile: thorugh", /footnote.yml:1.*names the profile thorugh/],
    ["sources: { a: { url: 'sqlite:a', profile: x } }", /sources.a.profile names the profile x/],
    ["profiles: { Standard: {} }", /is the name of the profile that the model setting makes/],
    ["profiles: { a: {}, A: {} }", /differs from a only by case/],
    ["profiles:\n  a:\n    stages:\n      plann: {}", /footnote.yml:4.*"?plan"?\?/],
    ["profiles: { a: { economy: haiku } }", /must be anthropic:MODEL/],
    ["profiles: { a: none }", /must name a model/],
    ["profiles: { a: { effort: low } }", /The profile a has no model/],
    [`profiles: { a: { model: "${OPUS}", economy: "compatible:x" } }`, /compatible:x has no known price/],
  ])("refuses %j", async (yaml, message) => {
    await expect(async () => resolveProfiles(settingsOf(yaml))).rejects.toThrow(message);
  });
});

it("gives each stage its model until more than three quarters of the whole budget is spent", async () => {
  const { base, ...profile } = (await resolveProfiles(settingsOf(FILE))).get("thorough");
  const command = { model: base, profile, ceilings: { usd: 2 } } as AgentCommand;
  const first = async ({ stage, shareSpent }) =>
    (await candidatesFor({ ...command, stage }, foldRun([]), shareSpent))[0]?.choice.id;
  expect(await first({})).toBe(OPUS);
  expect(await first({ stage: "verify" })).toBe(OPUS);
  expect(await first({ stage: "step", shareSpent: () => 0.75 })).toBe(GPT);
  expect(await first({ stage: "step", shareSpent: async () => 0.751 })).toBe("compatible:small");
});
