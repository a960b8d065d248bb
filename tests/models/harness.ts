import { afterEach, beforeEach, expect } from "vitest";
import { variablesOf } from "../../src/config/environment.ts";
import type { AssistantTurn, Model, ModelRequest, TranscriptEntry } from "../../src/models/model.ts";
import { openModel, type ModelOptions } from "../../src/models/open-model.ts";
import { startModelServer, type ModelServer, type Provider, type Script } from "../support/model-server/index.ts";

export const QUESTION: TranscriptEntry = { role: "user", text: "Which country buys most?" };
export const NUDGE: TranscriptEntry = { role: "user", text: "Go on." };
export const READ = { name: "read", input: { sql: "SELECT 'é😀' AS country", limit: 5 } };

const TOOL = {
  name: "read",
  description: "Reads.",
  inputSchema: { type: "object", properties: { sql: { type: "string" } }, required: ["sql"] },
};

/** Gives each test a server, and fails any test in which a request was refused. */
export function useModelServer(provider: Provider) {
  let server: ModelServer;
  beforeEach(async () => void (server = await startModelServer()));
  afterEach(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  return {
    server: () => server,
    lastBody: () => server.requests.at(-1)?.body,
    open: (script: Script, { id, ...options }: Partial<ModelOptions> & { id?: string } = {}) => {
      server.setScript(script);
      const env = server.env(provider);
      return openModel(id ?? `${env.FOOTNOTE_MODEL}`, {
        timeoutSeconds: 30,
        variables: variablesOf(env),
        ...options,
      });
    },
  };
}

export function ask(model: Model, request: Partial<ModelRequest> = {}, signal = new AbortController().signal) {
  return model.complete(
    { system: "Be exact.", tools: [TOOL], transcript: [QUESTION], maxOutputTokens: 4000, ...request },
    signal,
  );
}

export async function complete(model: Model, request: Partial<ModelRequest> = {}) {
  const reply = await ask(model, request);
  if (!reply.ok) throw new Error(`${reply.code}: ${reply.message}`);
  return reply.value;
}

/** The turn as a store would return it, keys reordered, then a reply to each call or else a nudge. */
export function followUp(turn: AssistantTurn): TranscriptEntry[] {
  const stored = JSON.parse(JSON.stringify(turn), (_key, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );
  const replies = turn.calls.map(
    ({ id }, n) => ({ role: "tool", callId: id, text: `rows ${n}`, isError: false }) as const,
  );
  return [stored, ...(replies.length > 0 ? replies : [NUDGE])];
}

/** Takes one turn, then checks that the server accepts it back. */
export async function turnThatReplays(model: Model) {
  const { turn } = await complete(model);
  await complete(model, { transcript: [QUESTION, ...followUp(turn)] });
  return turn;
}
