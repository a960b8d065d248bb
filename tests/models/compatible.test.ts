import { expect, it } from "vitest";
import { ask, complete, followUp, QUESTION, turnThatReplays, useModelServer } from "./harness.ts";

const { open, server, lastBody } = useModelServer("compatible");
const DONE = { text: "Done." };
const LONG_SYSTEM = "Table orders has columns. ".repeat(2000);

const streamOf = (...deltas: object[]) => ({
  events: [...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [{ delta: {}, finish_reason: "stop" }] }],
});
const read = (args: unknown, rest = {}) => ({ tool_calls: [{ function: { name: "read", arguments: args }, ...rest }] });
const more = (json: string, index?: number) => ({ tool_calls: [{ index, function: { arguments: json } }] });

it("needs no key, and keeps the colons and slashes of a name", async () => {
  await complete(
    open([DONE], {
      id: "compatible:hf.co/org/qwen3:32b",
      variables: new Map([["OPENAI_BASE_URL", `${server().url}/v1`]]),
    }),
  );
  expect(lastBody().model).toBe("hf.co/org/qwen3:32b");
  expect(server().requests[0]?.headers).not.toHaveProperty("authorization");
});

it.each([
  ["no ids and no indexes", [read('{"n":'), more("1}"), read('{"n":2}')]],
  ["one index for all", [read('{"n":1}', { index: 0, id: "a" }), read('{"n":2}', { index: 0, id: "b" })]],
  ["one id for all", [read('{"n":1}', { index: 0, id: "a" }), read('{"n":2}', { index: 1, id: "a" })]],
  ["objects for arguments", [read({ n: 1 }), read({ n: 2 })]],
  ["interleaved fragments", [read("", { index: 0 }), read('{"n"', { index: 1 }), more('{"n":1}', 0), more(":2}", 1)]],
  ["the name repeated", [read('{"n":', { index: 0 }), read("1}", { index: 0 }), read('{"n":2}', { index: 1 })]],
])("finds both calls given %s, though the stream ends with a plain stop", async (_name, deltas) => {
  const turn = await turnThatReplays(open([streamOf(...deltas), DONE]));
  expect(turn.calls.map(({ input }) => input)).toEqual([{ n: 1 }, { n: 2 }]);
});

it("sends back a call's signature", async () => {
  await turnThatReplays(open([streamOf(read("{}", { extra_content: { signature: "s" } })), DONE]));
  expect(lastBody().messages[2].tool_calls[0].extra_content).toEqual({ signature: "s" });
});

it.each([
  [["<thi", "nk>Hm.</think>\n", "Hello"], "Hello"],
  [["Hm.</think>Hello"], "Hello"],
  [["<think>Hm, and"], ""],
])("keeps the thinking in %j out of the text", async (pieces, text) => {
  const turn = await turnThatReplays(open([streamOf(...pieces.map((content) => ({ content }))), DONE]));
  expect(turn.text).toBe(text);
});

it("estimates the usage that a server leaves out", async () => {
  const { usage } = await complete(open([streamOf({ content: "word ".repeat(100) })]), { system: LONG_SYSTEM });
  expect(usage.inputTokens).toBeGreaterThan(10_000);
  expect(usage.outputTokens).toBeGreaterThan(100);
});

it("learns once which parameters the server takes", async () => {
  const refusal = (message: string) => ({ http: { status: 400, body: { error: { message } } } });
  const model = open(({ body }) => {
    if (body.max_tokens) return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    return body.stream_options ? refusal("Unknown field stream_options") : DONE;
  });
  await complete(model);
  await complete(model);
  expect(server().requests).toHaveLength(4);
  expect(lastBody().max_completion_tokens).toBe(4000);
});

it.each([
  [
    400,
    { object: "error", message: '"auto" tool choice requires --enable-auto-tool-choice' },
    "MODEL_BAD_REQUEST",
    "--tool-call-parser",
  ],
  [500, { error: { message: "tools param requires --jinja flag" } }, "MODEL_BAD_REQUEST", "cannot call tools"],
  [
    400,
    { object: "error", message: "This model's maximum context length is 8192" },
    "MODEL_CONTEXT_OVERFLOW",
    "--max-model-len",
  ],
  [400, { error: { type: "exceed_context_size_error", code: 400 } }, "MODEL_CONTEXT_OVERFLOW", "--ctx-size"],
  [404, "404 page not found", "MODEL_NOT_FOUND", "ends in /v1"],
])("names the remedy for %i %j", async (status, body, code, remedy) => {
  expect(await ask(open([{ http: { status, body } }]))).toMatchObject({
    code,
    message: expect.stringContaining(remedy),
  });
});

it("refuses an answer to a prompt that was cut to the window", async () => {
  const fault = await ask(open([{ ...DONE, usage: { inputTokens: 4096 } }]), { system: LONG_SYSTEM });
  expect(fault).toMatchObject({
    code: "MODEL_CONTEXT_OVERFLOW",
    message: expect.stringMatching(/4,096.*OLLAMA_CONTEXT_LENGTH/),
  });
});

it("refuses an answer once the server starts dropping messages", async () => {
  const model = open([7000, 6000].map((inputTokens) => ({ ...DONE, usage: { inputTokens } })));
  const { turn } = await complete(model, { system: LONG_SYSTEM });
  const fault = await ask(model, { system: LONG_SYSTEM, transcript: [QUESTION, ...followUp(turn)] });
  expect(fault).toMatchObject({ code: "MODEL_CONTEXT_OVERFLOW" });
});

it.each([
  ["a gateway's miscount", 100, LONG_SYSTEM],
  ["a prompt that happens to be a window long", 4096, LONG_SYSTEM.slice(0, 16_000)],
])("does not take %s for a cut", async (_name, inputTokens, system) => {
  expect(await ask(open([{ ...DONE, usage: { inputTokens } }]), { system })).toMatchObject({ ok: true });
});

it("charges for what a broken stream had written", async () => {
  const fault = await ask(open([{ text: "word ".repeat(8_000), midStream: "end" }]));
  expect(fault["usage"].outputTokens).toBeGreaterThan(2_000);
});

it("does not ask again of a server that writes past the cap", async () => {
  const events = Array.from({ length: 70 }, () => ({ padding: "x".repeat(1024 * 1024) }));
  expect(await ask(open([{ events }]))).toMatchObject({ code: "MODEL_BAD_REQUEST" });
});
