import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CancelledNotificationSchema, isJSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";
import { type Services, withCurrent } from "../../runs/services.ts";
import { serversOf, skillsOf, sourcesOf } from "./offer.ts";
import { type McpOptions, openMcp } from "./open-mcp.ts";

const digestOf = (token: string) => createHash("sha256").update(token).digest();

/**
 * Serves MCP over Streamable HTTP. Each request has a server of its own and is checked against the settings as they
 * are then, so any process can take any request, and a token that is removed stops at once.
 */
export function mcpOverHttp(services: Services, shared: Pick<McpOptions, "version" | "askAndWait">) {
  const { log } = services;
  /** What stops each call in hand. A cancellation comes in a request of its own. */
  const calls = new Map<string, () => void>();
  const inHand = new Set<{ close(): Promise<void> }>();

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (status: number, error: string, headers = {}) =>
      void response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ error }));
    const config = await withCurrent(services, async (current) => current);
    const tokens = Object.entries(config.settings.mcp.tokens);
    if (tokens.length === 0) return refuse(404, "not found");
    if (request.headers.origin !== undefined) return refuse(403, "A web page may not use this server.");
    const given = digestOf(/^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "");
    const [id] = tokens.find(([, token]) => timingSafeEqual(digestOf(token), given)) ?? [];
    if (id === undefined)
      return refuse(401, "Send a token from mcp.tokens, as Authorization: Bearer TOKEN.", {
        "www-authenticate": "Bearer",
      });
    if (request.method !== "POST") return refuse(405, "Only POST is served here.", { allow: "POST" });

    // Nothing is kept under it. It only tells apart the request ids of two clients with one token.
    const session = request.headers["mcp-session-id"];
    if (session === undefined) response.setHeader("mcp-session-id", randomUUID());
    const keyOf = (requestId: unknown) => JSON.stringify([id, session, requestId]);
    const asker = { id };
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    transport.onmessage = (message) => {
      const cancelled = CancelledNotificationSchema.safeParse(message).data;
      if (cancelled) calls.get(keyOf(cancelled.params.requestId))?.();
      if (!isJSONRPCRequest(message) || session === undefined) return;
      calls.set(keyOf(message.id), () => void transport.close());
      response.once("close", () => calls.delete(keyOf(message.id)));
    };
    const skills = async () => skillsOf(asker, config);
    const server = await openMcp(transport, {
      ...shared,
      asker,
      log,
      sources: sourcesOf(asker, config),
      skills,
      callsOut: serversOf(asker, config).length > 0,
    });
    inHand.add(server);
    response.once("close", () => void server.close().finally(() => inHand.delete(server)));
    await transport.handleRequest(request, response);
  }

  return {
    handle,
    /** Stops the runs that nobody will be left to read. */
    async close(): Promise<void> {
      await Promise.all([...inHand].map((server) => server.close()));
    },
  };
}
