import { BlockList, isIP } from "node:net";
import { SetupError } from "../setup-error.ts";

export type Env = Record<string, string | undefined>;

export interface ProxyRules {
  readonly http: URL | undefined;
  readonly https: URL;
  /** In the form of NO_PROXY's entries. */
  readonly direct: readonly string[];
}

/** Called directly, as by browsers, unless NO_PROXY holds Chromium's word against that. */
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];
const PROXY_LOOPBACK = "<-loopback>";

/** Where clouds hand a machine its credentials. A proxy cannot reach them, and must not see what is sent there. */
const METADATA_HOSTS = ["169.254.169.254", "169.254.170.2", "metadata.google.internal", "metadata.google.internal."];
const METADATA_VARIABLES = ["IDENTITY_ENDPOINT", "MSI_ENDPOINT", "GCE_METADATA_HOST"];

/** Null where no call goes through a proxy. As in Node and curl, lower case wins. */
export function readProxyRules(env: Env): ProxyRules | null {
  const direct = (read(env, "NO_PROXY")?.value ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (direct.includes("*")) return null;
  const http = proxyIn(env, "HTTP_PROXY");
  const https = proxyIn(env, "HTTPS_PROXY") ?? http;
  if (!https) return null;
  const listed = direct.filter((entry) => entry !== PROXY_LOOPBACK);
  return { http, https, direct: direct.includes(PROXY_LOOPBACK) ? listed : [...listed, ...LOOPBACK] };
}

export function metadataHosts(env: Env): string[] {
  return [...METADATA_HOSTS, ...METADATA_VARIABLES.flatMap((name) => urlOf(env[name] ?? "")?.hostname ?? [])];
}

export function proxyFor({ http, https, direct }: ProxyRules, { protocol, hostname, port }: URL): URL | undefined {
  const isSecure = protocol === "https:";
  const [host, at] = [bare(hostname), port || (isSecure ? "443" : "80")];
  if (direct.some((entry) => covers(entry, host, at))) return undefined;
  return isSecure ? https : http;
}

/** Words for an error that means that the proxy would not open a tunnel, so that nothing was sent. */
export function proxyRefusal(error: unknown): string | undefined {
  const status = error instanceof Error ? /^Proxy response \((\d+)\)/.exec(error.message)?.[1] : undefined;
  if (status === "407") return "the proxy wants a valid user and password in HTTPS_PROXY (HTTP 407)";
  return status && `the proxy answered HTTP ${status}; allow the host there, or add it to NO_PROXY`;
}

/** An entry is a domain with its subdomains, an address or a range of addresses. A port may follow. */
function covers(entry: string, host: string, port: string): boolean {
  const [, name = entry, wanted = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (wanted !== port) return false;
  const [address = "", bits] = bare(name).split("/");
  if (!isIP(address)) return `.${host}`.endsWith(`.${address.replace(/^\*?\./, "")}`);
  const [family, width] = isIP(address) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width)) return false;
  const range = new BlockList();
  range.addSubnet(address, Number(bits ?? width), family);
  return isIP(host) === isIP(address) && range.check(host, family);
}

function bare(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}

function read(env: Env, upper: string) {
  const name = [upper.toLowerCase(), upper].find((it) => env[it]?.trim());
  return name === undefined ? undefined : { name, value: env[name]?.trim() ?? "" };
}

function proxyIn(env: Env, variable: string): URL | undefined {
  const given = read(env, variable);
  if (!given) return undefined;
  const url = urlOf(given.value);
  if (
    url &&
    /^https?:$/.test(url.protocol) &&
    !/%(?![\da-f]{2})/i.test(url.href) &&
    url.pathname + url.search + url.hash === "/"
  )
    return url;
  throw new SetupError(
    `${given.name} must look like http://user:password@host:3128, or start with https://. ` +
      "Percent-encode any of # / ? @ % in the password. SOCKS is not supported.",
  );
}

function urlOf(text: string): URL | undefined {
  const address = text.includes("://") ? text : `http://${text}`;
  return URL.canParse(address) ? new URL(address) : undefined;
}
