import type { Agent } from "node:http";
import type { AgentOptions } from "node:https";
import { type Env, metadataHosts, proxyFor, readProxyRules } from "./rules.ts";

let agentFor: ((url: URL, options: AgentOptions) => Agent | undefined) | undefined;

/**
 * Sends this process's HTTP calls where HTTPS_PROXY, HTTP_PROXY and NO_PROXY say: those of `fetch`, and those of Node's
 * default agents. Without a proxy it loads nothing.
 */
export async function useProxies(env: Env): Promise<void> {
  const given = readProxyRules(env);
  const rules = given && { ...given, direct: [...given.direct, ...metadataHosts(env)] };

  // Google's and Azure's libraries read the variables themselves. To them a domain has no subdomains unless it starts
  // with a dot, upper case wins, and `*` means nothing. So the variables are written again in terms that all share.
  const direct = rules?.direct.flatMap((entry) =>
    /[a-z]/.test(entry) ? [entry, entry.replace(/^\*?\.?/, ".")] : entry,
  );
  const agreed = { HTTP_PROXY: rules?.http?.href, HTTPS_PROXY: rules?.https.href };
  for (const [name, value] of Object.entries({ ...agreed, ...(direct && { NO_PROXY: [...new Set(direct)].join() }) })) {
    for (const spelling of [name, name.toLowerCase()]) {
      if (value) env[spelling] = value;
      else delete env[spelling];
    }
  }
  if (!rules) return;

  const newAgent = (await import("./agents.ts")).installAgents((url) => proxyFor(rules, url));
  agentFor = (url, options) => proxyFor(rules, url) && newAgent(options);
}

export function hasProxy(): boolean {
  return agentFor !== undefined;
}

/** For a client that brings an agent of its own. Undefined where the address is called directly. */
export function proxyAgentFor(url: string, options: AgentOptions): Agent | undefined {
  return agentFor?.(new URL(url), options);
}
