import http, { type ClientRequest } from "node:http";
import https, { type AgentOptions } from "node:https";
import { isIPv6 } from "node:net";
import { Agent as NodeAgent, type AgentConnectOpts } from "agent-base";
import { HttpsProxyAgent } from "https-proxy-agent";
import { Agent, type Dispatcher, ProxyAgent, setGlobalDispatcher } from "undici";

/** Node cannot abort a request that has no socket yet, so a silent proxy would hold it for ever. */
const TUNNEL_TIMEOUT_MS = 10_000;

/** Replaces the agents of `fetch` and of `node:http`. Returns a maker of agents like the second. */
export function installAgents(proxyFor: (url: URL) => URL | undefined): (options: AgentOptions) => http.Agent {
  const direct = { http: http.globalAgent, https: https.globalAgent };
  const tunnels = new Map<URL, ProxyAgent>();

  class FetchAgent extends Agent {
    override dispatch(options: Agent.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
      const proxy = proxyFor(new URL(options.origin ?? ""));
      if (!proxy) return super.dispatch(options, handler);
      const tunnel = tunnels.get(proxy) ?? new ProxyAgent(proxy.href);
      tunnels.set(proxy, tunnel);
      return tunnel.dispatch(options, handler);
    }
  }

  class RequestAgent extends NodeAgent {
    async connect(request: ClientRequest, options: AgentConnectOpts) {
      const { host = "localhost", port, secureEndpoint } = options;
      const scheme = secureEndpoint ? "https" : "http";
      const proxy = proxyFor(new URL(`${scheme}://${isIPv6(host) ? `[${host}]` : host}:${port}`));
      if (!proxy) return direct[scheme];
      const slow = new AbortController();
      const timer = setTimeout(() => slow.abort(), TUNNEL_TIMEOUT_MS);
      return new HttpsProxyAgent(proxy, { signal: slow.signal })
        .connect(request, options)
        .finally(() => clearTimeout(timer));
    }
  }

  setGlobalDispatcher(new FetchAgent());
  http.globalAgent = new RequestAgent();
  https.globalAgent = new RequestAgent();
  return (options) => new RequestAgent(options);
}
