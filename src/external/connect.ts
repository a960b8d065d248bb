// The SDK is large, so this file is loaded only when a server is used.
import { ClientCredentialsProvider } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import type { HttpAddress, McpServerSettings } from "../config/mcp-servers.ts";
import { memoise } from "../core/memoise.ts";
import { accept, type Outcome, type Refusal, refuse } from "../core/refusal.ts";
import { messageOf, shorten } from "../core/text.ts";
import { guardedFetch } from "./guarded-fetch.ts";

const OPENING_MS = 10_000;
const CLOSING_MS = 1_000;
const MOST_PAGES = 20;
const LONGEST_SCHEMA = 12_000;
/** A call has its own clock, which stands still while a person fills in a form. */
const NEVER_MS = 86_400_000;

export type InputRequest = mcp.ElicitRequest["params"];
export type InputAnswer = mcp.ElicitResult;

export interface CallOptions {
  readonly signal: AbortSignal;
  onInput(request: InputRequest): Promise<InputAnswer>;
}

/** One asker's session with one server. */
export interface Connection {
  /** Those of the configured tools that the server has, and that a model can be offered. */
  readonly tools: ReadonlyMap<string, mcp.Tool>;
  /** What the tool's own schema has against these arguments. */
  faultIn(tool: mcp.Tool, input: unknown): string | null;
  /** The call is sent once. Only a request that the server turned away unread is sent again. */
  call(tool: string, input: Record<string, unknown>, options: CallOptions): Promise<Outcome<mcp.CallToolResult>>;
  close(): Promise<void>;
}

export interface Caller {
  /** An e-mail address, or else the platform's id. */
  readonly identity: string;
  /** Someone is there to fill in a form. */
  readonly canAnswer: boolean;
}

/** The token is Footnote's own and not an asker's, so all runs under one version of the settings use it. */
const loginOf = memoise(({ url, oauth }: HttpAddress) => {
  return oauth && new ClientCredentialsProvider({ ...oauth, expectedIssuer: oauth.issuer ?? new URL(url).origin });
});

export async function connect(server: McpServerSettings, caller: Caller): Promise<Outcome<Connection>> {
  const { address } = server;
  let present: (Pick<CallOptions, "onInput"> & { readonly cut: AbortController }) | null = null;
  const transport =
    "url" in address
      ? new StreamableHTTPClientTransport(new URL(address.url), {
          fetch: guardedFetch(address, caller.identity, (error) => present?.cut.abort(error)),
          authProvider: loginOf(address),
        })
      : new StdioClientTransport({ ...address, args: [...address.args], stderr: "ignore" });
  const capabilities = caller.canAnswer ? { elicitation: { form: {}, url: {} } } : {};
  const client = new Client({ name: "footnote", version: "1" }, { capabilities });
  if (caller.canAnswer)
    client.setRequestHandler(mcp.ElicitRequestSchema, ({ params }) => present?.onInput(params) ?? { action: "cancel" });

  async function close(): Promise<void> {
    const giveUp = setTimeout(() => void client.close(), CLOSING_MS);
    if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession().catch(() => {});
    clearTimeout(giveUp);
    await client.close();
  }

  let isTooSlow = false;
  const tooSlow = setTimeout(() => {
    isTooSlow = true;
    void client.close();
  }, OPENING_MS);
  let tools: mcp.Tool[];
  try {
    await client.connect(transport);
    tools = await listTools(client);
  } catch (error) {
    await close();
    const hasExited = "command" in address && isClosed(error);
    const cause = isTooSlow
      ? `no reply in ${OPENING_MS / 1_000} s`
      : hasExited
        ? "its command exited; run it by hand to see why"
        : causeOf(error);
    return turnedAway(server, error) ?? refuse("SERVER_DOWN", `${server.name} could not be reached (${cause}).`);
  } finally {
    clearTimeout(tooSlow);
  }

  const usable = tools.filter((tool) => server.tools.includes(tool.name) && isUsable(tool));
  return accept({
    tools: new Map(usable.map((tool) => [tool.name, tool])),
    faultIn,
    close,
    async call(name, input, options) {
      const cut = new AbortController();
      const request = { method: "tools/call", params: { name, arguments: input } } as const;
      const startClock = () =>
        setTimeout(() => cut.abort(new Error(`no reply in ${server.timeoutSeconds} s`)), server.timeoutSeconds * 1_000);
      let clock = startClock();
      async function onInput(asked: InputRequest): Promise<InputAnswer> {
        clearTimeout(clock);
        const answer = await options.onInput(asked);
        if (present?.cut === cut) clock = startClock();
        return answer;
      }
      const stop = () => cut.abort(new Error("the run stopped waiting"));
      const send = () => client.request(request, mcp.CallToolResultSchema, { signal: cut.signal, timeout: NEVER_MS });
      options.signal.addEventListener("abort", stop);
      present = { cut, onInput };
      try {
        options.signal.throwIfAborted();
        return accept(await send().catch((error: unknown) => afterLinks(error, onInput, send)));
      } catch (error) {
        return failureOf(server, cut.signal.aborted ? cut.signal.reason : error);
      } finally {
        present = null;
        clearTimeout(clock);
        options.signal.removeEventListener("abort", stop);
      }
    },
  });
}

/** A server may turn a call away until its links have been visited, and then expects it again. */
async function afterLinks<Value>(error: unknown, onInput: CallOptions["onInput"], send: () => Promise<Value>) {
  if (!(error instanceof mcp.UrlElicitationRequiredError)) throw error;
  const links = mcp.ElicitRequestURLParamsSchema.array().min(1).safeParse(error.elicitations).data;
  if (!links) throw error;
  for (const link of links) if ((await onInput(link)).action !== "accept") throw error;
  return send();
}

async function listTools(client: Client): Promise<mcp.Tool[]> {
  const tools: mcp.Tool[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages === 0 || (cursor && pages < MOST_PAGES); pages++) {
    const page = await client.request({ method: "tools/list", params: { cursor } }, mcp.ListToolsResultSchema);
    tools.push(...page.tools);
    cursor = page.nextCursor;
  }
  return tools;
}

function isUsable({ inputSchema, execution }: mcp.Tool): boolean {
  return JSON.stringify(inputSchema).length <= LONGEST_SCHEMA && execution?.taskSupport !== "required";
}

function faultIn({ inputSchema }: mcp.Tool, input: unknown): string | null {
  try {
    return new AjvJsonSchemaValidator().getValidator(inputSchema)(input).errorMessage ?? null;
  } catch {
    // A schema that does not compile is left to its server.
    return null;
  }
}

/** The server did not take the request up. */
function turnedAway({ name }: McpServerSettings, error: unknown): Refusal | null {
  const status = error instanceof StreamableHTTPError ? error.code : null;
  if (status === 401 || error instanceof UnauthorizedError || error instanceof OAuthError)
    return refuse("SERVER_LOGIN", `${name} refused Footnote's log-in. An admin must mend it under mcpServers.`);
  if (status === 403)
    return refuse("SERVER_FORBIDDEN", `${name} does not allow you this. Ask whoever manages it for access.`);
  return status === 429 ? refuse("SERVER_BUSY", `${name} has had too many requests. Try again later.`) : null;
}

function isClosed(error: unknown): boolean {
  return error instanceof mcp.McpError && error.code === Number(mcp.ErrorCode.ConnectionClosed);
}

function failureOf(server: McpServerSettings, error: unknown): Refusal {
  if (error instanceof mcp.McpError && !isClosed(error)) return refuse("TOOL_FAILED", error.message);
  return (
    turnedAway(server, error) ??
    refuse("OUTCOME_UNKNOWN", `${server.name} did not say how the call ended (${causeOf(error)}).`)
  );
}

/** The body of an HTTP error is left out, since it may repeat the request's headers. */
function causeOf(error: unknown): string {
  if (error instanceof StreamableHTTPError && Number(error.code) > 0) return `HTTP ${error.code}`;
  return shorten(messageOf(error instanceof TypeError && error.cause ? error.cause : error), 200);
}
