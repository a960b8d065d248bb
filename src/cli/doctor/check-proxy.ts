import { proxyFor, readProxyRules } from "../../core/proxy/rules.ts";
import { type Finding, findingsOn } from "./finding.ts";

/** The other checks make their calls through it, so this one only says what is in force. */
export function checkProxy(): Finding[] {
  const rules = readProxyRules(process.env);
  if (!rules) return [];
  const about = findingsOn("proxy");
  const plain = rules.http ? `HTTP calls through ${rules.http.host}` : "HTTP calls go directly";
  const route = `HTTPS calls go through ${rules.https.host}, and ${plain}. Hosts in NO_PROXY are called directly.`;
  if (!proxyFor(rules, new URL("http://localhost"))) return [about.ok(route)];
  return [about.warning(`${route} It lacks localhost, so calls to this machine go to the proxy too.`)];
}
