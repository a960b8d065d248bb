import { once } from "node:events";
import { connect } from "node:net";
import { urlToHttpOptions } from "node:url";
import { readProxyRules } from "../../core/proxy/rules.ts";
import { type Finding, findingsOn } from "./finding.ts";

const CONNECT_TIMEOUT_MS = 10_000;

/** The other checks make their calls through it. This one tells a proxy that is down from a service that is. */
export async function checkProxy(env = process.env): Promise<Finding[]> {
  const rules = readProxyRules(env);
  if (!rules) return [];
  const about = findingsOn("proxy");
  for (const [variable, proxy] of Object.entries({ HTTP_PROXY: rules.http, HTTPS_PROXY: rules.https })) {
    if (proxy && !(await listens(proxy))) return [about.failed(`${proxy.host} cannot be reached. Check ${variable}.`)];
  }
  const plain = rules.http ? `through ${rules.http.host}` : "directly";
  const route = `HTTPS calls go through ${rules.https.host}, and HTTP calls ${plain}. NO_PROXY lists exceptions.`;
  return [about.ok(route)];
}

function listens(proxy: URL): Promise<boolean> {
  const port = Number(proxy.port) || (proxy.protocol === "https:" ? 443 : 80);
  const socket = connect(port, urlToHttpOptions(proxy).hostname ?? "");
  return once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) })
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
