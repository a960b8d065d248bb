import { afterEach, describe, expect, it, vi } from "vitest";
import { variablesOf } from "../../src/config/environment.ts";
import type { TranscriptEntry } from "../../src/models/model.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { ask, complete, followUp, NUDGE, QUESTION, READ, turnThatReplays, useModelServer } from "./harness.ts";

const DONE = { text: "Done." };

afterEach(() => vi.unstubAllEnvs());

describe.each(["anthropic", "openai", "compatible"] as const)("the %s driver", (provider) => {
  const { open, server, lastBody } = useModelServer(provider);
  const prefix = provider === "anthropic" ? "ANTHROPIC" : "OPENAI";
  const withVariable = (name: string, value: string) => ({
    variables: variablesOf({ ...server().env(provider), [`${prefix}_${name}`]: value }),
  });

  it.each([false, true])("reads text and parallel calls, and sends their replies (whole: %s)", async (whole) => {
    const calls = [READ, { name: "read", input: {} }];
    const turn = await turnThatReplays(open([{ text: "Looking.", calls, whole }, DONE]));
    expect(turn).toMatchObject({ text: "Looking.", stop: "complete" });
    expect(turn.calls).toEqual(calls.map((call) => ({ ...call, id: expect.any(String) })));
    expect(server().requests[1]).toMatchObject({
      system: "Be exact.",
      tools: [{ name: "read", description: "Reads.", inputSchema: { required: ["sql"] } }],
      turn: 1,
      firstUserText: QUESTION.text,
      toolReplies: ["rows 0", "rows 1"],
    });
  });

  it("replays its reasoning from a store, and reads all earlier input from the cache", async () => {
    const model = open(() => Array.from({ length: 15 }, () => READ));
    const system = "Rules. ".repeat(1000);
    const transcript: TranscriptEntry[] = [QUESTION];
    let previousInput = 0;
    for (let round = 0; round < 4; round++) {
      const { turn, usage } = await complete(model, { system, transcript });
      expect(usage.cachedTokens).toBe(previousInput);
      previousInput = usage.inputTokens;
      transcript.push(...followUp(turn));
    }
    const reasoning = { anthropic: /"signature"/g, openai: /"encrypted_content"/g, compatible: /"reasoning_content"/g };
    expect(JSON.stringify(lastBody()).match(reasoning[provider])).toHaveLength(3);

    const other = await complete(model, { system, transcript: [{ role: "user", text: "And least?" }] });
    expect(other.usage.cachedTokens).toBeGreaterThan(system.length / 4);
  });

  it("counts cached and written tokens inside the input", async () => {
    const usage = { inputTokens: 1000, cachedTokens: 700, cacheWriteTokens: 200, outputTokens: 55 };
    expect((await complete(open([{ ...DONE, usage }]))).usage).toEqual(usage);
  });

  it.each([false, true])("keeps whole calls and marks the one that was cut off (whole: %s)", async (whole) => {
    const turn = await turnThatReplays(open([{ calls: [READ, READ], stop: "truncated", whole }, DONE]));
    expect(turn.stop).toBe("truncated");
    expect(turn.calls.map(({ input, defect }) => [input, defect])).toEqual([
      [READ.input, undefined],
      [{}, "truncated"],
    ]);
  });

  it("distrusts a cut call whose braces were closed", async () => {
    const calls = [{ name: "read", json: '{"sql":"SELECT * FROM orders"}' }];
    const turn = await turnThatReplays(open([{ calls, stop: "truncated" }, DONE]));
    expect(turn.calls).toEqual([{ id: expect.any(String), name: "read", input: {}, defect: "truncated" }]);
  });

  it.each(['{"sql": "SELECT', "{sql: 1}", "[1]", "null"])("marks the input %s as malformed", async (json) => {
    const turn = await turnThatReplays(open([[{ name: "read", json }], DONE]));
    expect(turn.calls).toEqual([{ id: expect.any(String), name: "read", input: {}, defect: "malformed" }]);
  });

  it("marks an input that is nested 10,000 deep as malformed", async () => {
    const json = `{"sql":${"[".repeat(10_000)}${"]".repeat(10_000)}}`;
    const turn = await turnThatReplays(open([[{ name: "read", json }], DONE]));
    expect(turn.calls).toMatchObject([{ input: {}, defect: "malformed" }]);
  });

  it.each([
    ["is empty", {}, "complete"],
    ["is blank", { text: " \n" }, "complete"],
    ["ran out while thinking", { stop: "truncated" }, "truncated"],
    ["was filtered", { stop: "refused", calls: [READ] }, "refused"],
  ] as const)("goes on after a turn that %s", async (_name, reply, stop) => {
    expect(await turnThatReplays(open([reply, DONE]))).toMatchObject({ stop, calls: [] });
    expect(server().requests[1]).toMatchObject({ turn: 1, lastUserText: NUDGE.text });
  });

  it("gives the reason for a refusal", async () => {
    const turn = await turnThatReplays(open([{ stop: "refused", text: "Not this." }, DONE]));
    expect(turn).toMatchObject({ stop: "refused", text: "Not this." });
  });

  it("rebuilds another driver's turn, leaves out a discarded one, and fills blank replies", async () => {
    const raw = { driver: "other", content: '[{"type":"mystery"}]' };
    await complete(
      open(() => DONE),
      {
        transcript: [
          QUESTION,
          { role: "assistant", text: "disowned", calls: [], stop: "discarded" },
          NUDGE,
          { role: "assistant", text: "", calls: [{ id: "functions.read:0", ...READ }], stop: "complete", raw },
          { role: "tool", callId: "functions.read:0", text: "", isError: true },
          NUDGE,
        ],
      },
    );
    expect(server().requests[0]?.turn).toBe(1);
    expect(server().requests[0]?.text).toContain(READ.input.sql);
    expect(JSON.stringify(lastBody())).not.toMatch(/disowned|mystery/);
  });

  it("works without tools or a system prompt", async () => {
    expect((await complete(open([DONE]), { system: "", tools: [] })).turn.text).toBe("Done.");
  });

  it("mends lone surrogates and nothing else", async () => {
    await complete(open([DONE]), { transcript: [{ role: "user", text: "a\ud83d 😀 \\ud83d \\\udc00" }] });
    expect(server().requests[0]?.firstUserText).toBe("a\uFFFD 😀 \\ud83d \\\uFFFD");
  });

  it("sends the effort and the output limit", async () => {
    await complete(open([DONE], { effort: "low" }));
    const expected = {
      anthropic: { output_config: { effort: "low" }, max_tokens: 4000 },
      openai: { reasoning: { effort: "low" }, max_output_tokens: 4000 },
      compatible: { reasoning_effort: "low", max_tokens: 4000 },
    };
    expect(lastBody()).toMatchObject(expected[provider]);
  });

  it("sends extra headers, and keeps their values out of what it reports", async () => {
    const headers = withVariable(
      "CUSTOM_HEADERS",
      "Anthropic-Workspace-Id: wrkspc_01\r\n\nx-gateway-key:gw:0123456\\nx-a: b",
    );
    const http = { status: 400, body: { error: { message: "No route for gw:0123456." } } };
    const fault = await ask(open([{ http }], headers));
    expect(server().requests[0]?.headers).toMatchObject({
      "anthropic-workspace-id": "wrkspc_01",
      "x-gateway-key": "gw:0123456",
      "x-a": "b",
    });
    expect(fault).toMatchObject({ message: expect.stringContaining("No route for [key]") });
  });

  it("takes nothing from the environment but what it is given", async () => {
    for (const sdk of ["ANTHROPIC", "OPENAI"]) {
      for (const name of ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"])
        vi.stubEnv(`${sdk}_${name}`, "ambient");
      vi.stubEnv(`${sdk}_BASE_URL`, `${server().url}/ambient`);
      vi.stubEnv(`${sdk}_CUSTOM_HEADERS`, "x-extra: ambient\nAuthorization: Bearer ambient");
    }
    await complete(open([DONE]));
    expect(JSON.stringify(server().requests[0]?.headers)).not.toContain("ambient");
  });

  describe.each([undefined, "error"] as const)("errors (mid-stream: %s)", (midStream) => {
    it.each([
      ["bad-key", "MODEL_BAD_KEY"],
      ["not-found", "MODEL_NOT_FOUND"],
      ["bad-request", "MODEL_BAD_REQUEST"],
      ["overflow", "MODEL_CONTEXT_OVERFLOW"],
      ["spend-cap", "MODEL_SPEND_CAP"],
      ["rate-limit", "MODEL_RATE_LIMITED"],
      ["overloaded", "MODEL_UNAVAILABLE"],
      ["server-error", "MODEL_UNAVAILABLE"],
    ] as const)("reports %s as %s, without a retry", async (error, code) => {
      expect(await ask(open([{ calls: [READ], error, midStream }]))).toMatchObject({ ok: false, code });
      expect(server().requests).toHaveLength(1);
    });
  });

  it.each([
    [{ "retry-after": "3600" }, 3_600_000],
    [{ "retry-after": "2", "retry-after-ms": "1500" }, 1500],
    [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, 0],
    [{ "retry-after": "soon" }, undefined],
  ])("hands on the wait in %j", async (headers, retryAfterMs) => {
    const fault = await ask(open([{ http: { status: 429, body: {}, headers } }]));
    expect(fault).toEqual({ ok: false, code: "MODEL_RATE_LIMITED", message: expect.any(String), retryAfterMs });
  });

  it("names the variable of a wrong key", async () => {
    const fault = await ask(open([DONE], withVariable("API_KEY", "wrong")));
    const variable = provider === "anthropic" ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY";
    expect(fault).toMatchObject({ code: "MODEL_BAD_KEY", message: expect.stringContaining(variable) });
    expect(server().violations.splice(0)).toHaveLength(1);
  });

  it("quotes the provider briefly, and never the key", async () => {
    const message = `No access for ${server().env("openai").OPENAI_API_KEY}. ${"x".repeat(5000)}`;
    const fault = await ask(open([{ http: { status: 403, body: { error: { message } } } }]));
    expect(fault).toMatchObject({ message: expect.stringContaining("No access for [key].") });
    expect(JSON.stringify(fault).length).toBeLessThan(500);
  });

  it.each([
    [200, "text/html", "<html>Sign in</html>", "MODEL_NOT_FOUND", "web page"],
    [502, "text/html", "<html>Bad gateway</html>", "MODEL_UNAVAILABLE", "(HTTP 502)"],
    [200, "application/json", "{", "MODEL_UNAVAILABLE", "not valid JSON"],
    [200, "application/json", '{"error":{"message":"No upstream"}}', "MODEL_UNAVAILABLE", "No upstream"],
  ])("explains a gateway's %i %s %s", async (status, type, body, code, words) => {
    const fault = await ask(open([{ http: { status, body, headers: { "content-type": type } } }]));
    expect(fault).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  it("reports a server that has gone", async () => {
    const gone = await startModelServer();
    await gone.close();
    const fault = await ask(open([], withVariable("BASE_URL", gone.url)));
    expect(fault).toMatchObject({ code: "MODEL_UNAVAILABLE", message: expect.stringContaining("ECONNREFUSED") });
  });

  it.each(["end", "reset"] as const)("returns no calls from a stream that breaks (%s)", async (midStream) => {
    expect(await ask(open([{ calls: [READ, READ, READ], midStream }]))).toMatchObject({ code: "MODEL_UNAVAILABLE" });
  });

  it.each([{ hang: true }, { calls: [READ], midStream: "stall" }] as const)(
    "gives up on silence: %j",
    async (reply) => {
      const fault = await ask(open([reply], { timeoutSeconds: 0.1 }));
      expect(fault).toMatchObject({
        code: "MODEL_UNAVAILABLE",
        message: expect.stringContaining("model.timeoutSeconds"),
      });
    },
  );

  it("hangs up when cancelled, and sends nothing once cancelled", async () => {
    const controller = new AbortController();
    const model = open([{ calls: [READ], midStream: "stall" }]);
    const reply = ask(model, {}, controller.signal);
    await expect.poll(() => server().requests, { timeout: 20_000 }).toHaveLength(1);
    controller.abort();
    expect(await reply).toMatchObject({ code: "CANCELLED" });
    await expect.poll(() => server().requests[0]?.signal.aborted, { timeout: 20_000 }).toBe(true);
    expect(await ask(model, {}, controller.signal)).toMatchObject({ code: "CANCELLED" });
    expect(server().requests).toHaveLength(1);
  });
});
