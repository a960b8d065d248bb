import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startServe } from "../../support/command.ts";
import { createInstallation, type Installation } from "../../support/installation.ts";
import { GROUPS, POLICED_SHOP } from "../../support/policed-shop.ts";
import { REVENUE_SPEC } from "../../support/shop.ts";

const TOKENS = { U0EMEA: "the-token-of-emea", U0ADMIN: "the-token-of-an-admin" };

let site: Installation;
let serve: Awaited<ReturnType<typeof startServe>>;
const clients: Client[] = [];

const configure = (tokens?: object) =>
  site.configure({
    shop: POLICED_SHOP.shop,
    settings: {
      groups: GROUPS,
      plugins: fileURLToPath(new URL("../../../examples/plugins", import.meta.url)),
      mcpServers: { tracker: { command: "./absent", tools: ["search_issues", "create_issue"], groups: ["admins"] } },
      mcp: { tokens },
    },
  });

async function connect(token: string) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${serve.url}/mcp`), { requestInit }));
  clients.push(client);
  return client;
}

const statusOf = async (headers = {}) => (await fetch(`${serve.url}/mcp`, { method: "POST", headers })).status;

beforeAll(async () => {
  site = await createInstallation(POLICED_SHOP);
  configure(TOKENS);
  serve = await startServe(site.env);
});
afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await serve.stop();
  await site.remove();
});

it("answers each token with the rights of its identity, in schemas of JSON Schema 2020-12", async () => {
  const countries = Object.values(TOKENS).map(async (token) => {
    const client = await connect(token);
    const { tools } = await client.listTools();
    const dialects = tools.flatMap(({ inputSchema, outputSchema }) => [
      inputSchema["$schema"],
      outputSchema["$schema"],
    ]);
    expect(new Set(dialects)).toEqual(new Set(["https://json-schema.org/draft/2020-12/schema"]));
    const { structuredContent } = await client.callTool({ name: "run_query", arguments: { spec: REVENUE_SPEC } });
    return structuredContent["rows"].map(([country]) => country);
  });
  expect(await Promise.all(countries)).toEqual([
    ["Germany", "France"],
    ["USA", "Germany", "France"],
  ]);
});

it("offers skills as prompts and resources, to those who have their tools", async () => {
  const [emea, admin] = await Promise.all(Object.values(TOKENS).map(connect));
  const uri = "skill://incident-review/references/ticket.md";
  const { messages } = await admin.getPrompt({ name: "incident-review", arguments: { question: "Why Tuesday?" } });
  expect(messages[0].content["text"]).toMatch(/search the tracker.*ticket\.md.*Why Tuesday\?/s);
  expect((await admin.listResources()).resources.map((each) => each.uri)).toEqual([
    "skill://incident-review/SKILL.md",
    uri,
  ]);
  expect((await admin.readResource({ uri })).contents[0]["text"]).toContain("The title names the metric");
  const isReadOnly = async (client: Client) => (await client.listTools()).tools[0].annotations.readOnlyHint;
  expect([await isReadOnly(emea), await isReadOnly(admin)]).toEqual([true, false]);
  expect((await emea.listPrompts()).prompts).toEqual([]);
  await expect(emea.readResource({ uri })).rejects.toThrow("no resource");
});

it("stops the run of a call that is cancelled", async () => {
  site.model.setScript([{ hang: true }]);
  const cancel = new AbortController();
  const asking = (await connect(TOKENS.U0EMEA)).callTool(
    { name: "ask", arguments: { question: "Hmm?" } },
    undefined,
    cancel,
  );
  await expect.poll(() => site.model.requests.length).toBe(1);
  cancel.abort();
  await expect(asking).rejects.toThrow("aborted");
  const status = async () =>
    (await site.ledger.query("select status from footnote.runs where command->>'question' = 'Hmm?'")).rows;
  await expect.poll(status).toEqual([{ status: "cancelled" }]);
});

it("refuses no token, a wrong one, a web page and a token that was taken away, and is off without any", async () => {
  const authorization = `Bearer ${TOKENS.U0EMEA}`;
  const refusals = [{}, { authorization: `${authorization}x` }, { authorization, origin: "https://example.com" }];
  expect(await Promise.all(refusals.map(statusOf))).toEqual([401, 401, 403]);
  configure({ U0ADMIN: TOKENS.U0ADMIN });
  expect(await statusOf({ authorization })).toBe(401);
  configure();
  expect(await statusOf({ authorization })).toBe(404);
  expect(serve.output.stderr).not.toContain("the-token-of");
});
