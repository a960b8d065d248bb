// The reference servers, over stdio, which passes on none of the test's variables but the likes of PATH.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startFootnote } from "../../support/in-process.ts";
import { callOf } from "../../support/tracker-server.ts";

const started = (name: string) => ({
  command: process.execPath,
  args: [createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), "stdio"],
});

let footnote: Awaited<ReturnType<typeof startFootnote>>;
beforeAll(async () => void (footnote = await startFootnote({ reloads: true })));
afterAll(() => footnote.close());

async function answering(script, labels: string[], filled = {}) {
  const { slack, model } = footnote;
  model.setScript(script);
  const event = slack.mention("Do it");
  await footnote.send(event);
  const shown = () => slack.answers(event.channel, event.ts);
  for (const label of labels) {
    const prompt = await slack.waitFor(() =>
      shown().find(({ buttons }) => buttons.some((button) => button.label === label)),
    );
    await footnote.send(slack.press(prompt, label, { filled }));
  }
  await footnote.settled();
  expect([...slack.violations, ...model.violations]).toEqual([]);
  return shown().map(({ reading }) => reading);
}

it("writes to server-memory with consent, and states a fact of its graph", async () => {
  const file = join(footnote.folder, "memory.jsonl");
  const memory = { ...started("memory"), env: { MEMORY_FILE_PATH: file }, tools: ["create_entities", "read_graph"] };
  footnote.configure({ settings: { mcpServers: { memory } } });
  const entities = ["Checkout", "Search"].map((name) => ({
    name,
    entityType: `${name} service`,
    observations: ["Slow"],
  }));
  const fact = { kind: "record", result: "r2", where: { name: "Checkout" } };
  const script = [
    [callOf("create_entities", { entities }, "memory")],
    [callOf("read_graph", {}, "memory")],
    [{ name: "compose_report", input: { facts: [fact] } }],
  ];
  expect(await answering(script, ["Approve"])).toEqual([
    expect.stringMatching(/Checkout service.*with Asker's approval/s),
  ]);
  expect(readFileSync(file, "utf8").match(/"entityType"/g)).toHaveLength(2);
});

it("fills in the form of server-everything, which has every kind of field", async () => {
  const everything = { ...started("everything"), tools: ["get-sum", "trigger-elicitation-request"] };
  footnote.configure({ settings: { mcpServers: { everything } } });
  const quotes = [
    { result: "r1", text: "is 5" },
    { result: "r2", text: "Name: Ada" },
  ];
  const script = [
    [callOf("get-sum", { a: 2, b: 3 }, "everything"), callOf("trigger-elicitation-request", {}, "everything")],
    [{ name: "compose_report", input: { quotes } }],
  ];
  const answers = await answering(script, ["Approve", "Submit"], { "String: Your full, legal name": "Ada" });
  expect(answers).toEqual([expect.stringMatching(/everything: “is 5”.*everything: “Name: Ada”/s)]);
});
