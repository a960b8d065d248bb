import type { RequestListener } from "node:http";
import type { mcpOverHttp } from "../platforms/mcp/http.ts";
import { SHARED_QUEUE } from "../runs/enqueue.ts";
import type { Services } from "../runs/services.ts";
import type { Lifetime } from "./lifetime.ts";
import { askerOn } from "./local-asker.ts";
import { VERSION } from "./version.ts";

/** `/mcp`, whose runs go to the workers of any `serve`. The SDK is loaded by the first request. */
export function mcpRoutes(services: Services, lifetime: Lifetime): Record<string, RequestListener> {
  let opened: Promise<ReturnType<typeof mcpOverHttp>> | undefined;
  lifetime.onEnd(async () => (await opened)?.close());
  const route: RequestListener = (request, response) => {
    opened ??= import("../platforms/mcp/http.ts").then((http) =>
      http.mcpOverHttp(services, { version: VERSION, askAndWait: askerOn(SHARED_QUEUE, services, 200) }),
    );
    opened
      .then((mcp) => mcp.handle(request, response))
      .catch((err: unknown) => {
        services.log.error({ err }, "An MCP request failed");
        response.destroy();
      });
  };
  return { "POST /mcp": route, "GET /mcp": route, "DELETE /mcp": route };
}
