import { deepStrictEqual } from "node:assert";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { eventsOf } from "../../src/agent/run-state.ts";
import { checkLanguageModel } from "../../src/cli/doctor/check-language-model.ts";
import { admit } from "../../src/runs/admission/admit.ts";
import { startInProcess } from "../support/in-process.ts";
import { createInstallation, type Installation } from "../support/installation.ts";
import { answerRevenue, claim, present, read, report, REVENUE_SQL } from "../support/shop.ts";

const DEAR = { input: 1, output: 100 };
const CHEAP = { input: 0.1, output: 1 };
const thrifty = (model: string, economy: string) => ({
  model,
  prices: DEAR,
  economy: { model: economy, prices: CHEAP, effort: "low" },
});
const CHANGES = {
  claudes: thrifty("anthropic:claude-opus-5-6", "anthropic:claude-sonnet-5-6"),
  gpts: thrifty("openai:gpt-6.2-sol", "openai:gpt-6.1-sol"),
  across: thrifty("anthropic:claude-opus-5-6", "openai:gpt-6.1-sol"),
  inward: thrifty("compatible:large", "anthropic:claude-sonnet-5-6"),
};
const profiles = {
  ...CHANGES,
  quick: "anthropic:claude-haiku-4-5",
  thorough: { model: "anthropic:claude-opus-5-6", effort: "high", stages: { answer: { effort: "max" } } },
  lavish: { prices: { input: 10_000, output: 10_000 }, economy: { model: "openai:gpt-6.1-sol", prices: CHEAP } },
};

let installation: Installation;
let footnote: Awaited<ReturnType<typeof startInProcess>>;

beforeAll(async () => {
  installation = await createInstallation();
  Object.assign(installation.env, installation.model.env("openai"), { FOOTNOTE_MODEL: "" });
  const sources = { staff: { url: installation.shop.readerUrl, profile: "quick" } };
  installation.configure({ settings: { profiles, sources }, shop: { default: true } });
  footnote = await startInProcess(installation);
});
afterEach(() => deepStrictEqual(installation.model.violations.splice(0), []));
afterAll(() => footnote.stop().then(installation.remove));

const modelsCalled = () => footnote.model.requests.map(({ body }) => body.model);
async function modelFor(text: string, options = {}) {
  await footnote.ask(text, answerRevenue(null), options);
  return modelsCalled()[0];
}

describe("choosing a profile", () => {
  it("takes a leading word, with the stage's effort, and names the profile in the footer", async () => {
    const { text, stored } = await footnote.ask("With Thorough: in shop: Revenue?", answerRevenue(null));
    expect(stored.run.command.question).toBe("Revenue?");
    expect(footnote.model.requests[0]?.body).toMatchObject({
      model: "claude-opus-5-6",
      output_config: { effort: "max" },
    });
    expect(text).toContain("thorough profile");
  });

  it("keeps a thread's profile past a refusal, until another is named or a source has its own", async () => {
    const thread = { thread: "kept" };
    expect(await modelFor("Revenue?", { ...thread, profile: "thorough" })).toBe("claude-opus-5-6");
    expect((await footnote.ask("with thorugh: Revenue?", [], thread)).text).toMatch(
      /no model profile called “thorugh”/,
    );
    expect(await modelFor("And now?", thread)).toBe("claude-opus-5-6");
    expect(await modelFor("in staff: Revenue?", thread)).toBe("claude-haiku-4-5");
    expect(await modelFor("with standard: Revenue?", thread)).toBe("claude-sonnet-5-6");
    expect(await modelFor("And now?", thread)).toBe("claude-sonnet-5-6");
  });

  it("lets a profile lapse overnight in a direct chat, which never ends, but not in a thread", async () => {
    const places = [{ place: { ...footnote.question("").place, direct: true } }, { thread: "overnight" }];
    for (const place of places) await modelFor("with quick: Revenue?", place);
    expect(await modelFor("And now?", places[0])).toBe("claude-haiku-4-5");
    footnote.clock.aheadMs += 9 * 3_600_000;
    expect(await modelFor("And now?", places[0])).toBe("claude-sonnet-5-6");
    expect(await modelFor("And now?", places[1])).toBe("claude-haiku-4-5");
  });

  it("leaves alone a question that merely starts with “with”", async () => {
    const { stored } = await footnote.ask("With refunds: revenue?", answerRevenue(null));
    expect(stored.run.command).toMatchObject({ question: "With refunds: revenue?", profile: { name: "standard" } });
  });

  it("carries the profile in the buttons that ask for a source", async () => {
    const { stored } = await footnote.ask("with quick: in shpo: Revenue?", []);
    expect(stored.state.ending?.choices?.[0]?.question).toBe("with quick: Revenue?");
  });

  it("runs what was resolved at admission, on a worker that has never heard of the profile", async () => {
    const base = { id: "openai:gpt-6.2-sol", effort: "minimal", maxOutputTokens: 2_000, prices: null };
    const elsewhere = { ...footnote.services, profiles: new Map([["new", { name: "new", base, stages: {} }]]) };
    footnote.model.setScript(answerRevenue(null));
    const { runId } = await admit(footnote.question("Revenue?", { profile: "new" }), elsewhere);
    expect(await footnote.ended(runId)).toMatchObject({ status: "answered", usage: { costUsd: null } });
    expect(footnote.model.requests.at(-1)?.body).toMatchObject({
      model: "gpt-6.2-sol",
      reasoning: { effort: "minimal" },
      max_output_tokens: 2_000,
    });
  });
});

describe("the economy model", () => {
  const spending = (outputTokens: number) => ({ inputTokens: 1_000, outputTokens });
  const finish = { calls: [present(), report(claim("USA led with 523.06."))], usage: spending(100) };
  const script = (first: object) => [first, { calls: [read(REVENUE_SQL)], usage: spending(100) }, finish];
  const look = [{ name: "inspect_schema", input: {} }];

  it.each(Object.entries(CHANGES))("takes over midway, at its own prices: %s", async (profile, { model, economy }) => {
    const run = await footnote.ask("Revenue?", script({ calls: look, usage: spending(15_100) }), { profile });
    expect(run).toMatchObject({ status: "answered", usage: { costUsd: 1.5114 } });
    const calls = eventsOf(run.stored.state, "model-called");
    expect(calls.map((call) => call.model)).toEqual([model, economy.model, economy.model]);
    expect(calls[1]?.reserved.usd).toBeLessThan(0.04);

    // The second request has none of the first model's thinking, and the third has the second's own.
    const sealed = footnote.model.requests.map(({ body }) =>
      JSON.stringify(body).match(/"(signature|encrypted_content)":/g),
    );
    expect(sealed.map((found) => found?.length ?? 0)).toEqual([0, 0, 1]);
  });

  it("is not used while three quarters are unspent", async () => {
    await footnote.ask("Revenue?", script({ calls: look, usage: spending(10_000) }), { profile: "claudes" });
    expect(new Set(modelsCalled())).toEqual(new Set(["claude-opus-5-6"]));
  });

  it("is not handed a turn that another model paused", async () => {
    const paused = { text: "So far", stop: "paused", usage: spending(15_100) } as const;
    const turns = [paused, [read(REVENUE_SQL)], finish];
    const run = await footnote.ask("Revenue?", () => turns.shift(), { profile: "claudes" });
    expect(run.status).toBe("answered");
  });

  it("answers where the usual model cannot be afforded at all", async () => {
    const run = await footnote.ask("Revenue?", answerRevenue(null), { profile: "lavish" });
    expect([run.status, run.stored.state.warnedOf, ...modelsCalled()]).toEqual([
      "answered",
      null,
      "gpt-6.1-sol",
      "gpt-6.1-sol",
    ]);
  });
});

it("has doctor call each model once, and name the profile that lacks a key", async () => {
  const { settings } = footnote.services;
  footnote.model.setScript([[{ name: "confirm", input: { word: "ready" } }]]);
  footnote.model.requests.length = 0;
  const some = { same: {}, across: settings.profiles.across };
  const findings = await checkLanguageModel({
    ...settings,
    profiles: some,
    model: {
      ...settings.model,
      variables: new Map([...settings.model.variables].filter(([name]) => !name.startsWith("OPENAI_"))),
    },
  });
  expect(modelsCalled().toSorted((a, b) => a.localeCompare(b))).toEqual(["claude-opus-5-6", "claude-sonnet-5-6"]);
  expect(findings.filter(({ status }) => status !== "ok")).toEqual([
    { name: "profile across", status: "failed", message: "openai:gpt-6.1-sol needs an API key. Set OPENAI_API_KEY." },
  ]);
});
