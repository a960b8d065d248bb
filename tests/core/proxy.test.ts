import { expect, it } from "vitest";
import { checkProxy } from "../../src/cli/doctor/check-proxy.ts";
import { metadataHosts, proxyFor, readProxyRules } from "../../src/core/proxy/rules.ts";
import { startProxy } from "../support/proxy-server.ts";

const BOTH = { HTTPS_PROXY: "http://secure:1", HTTP_PROXY: "http://plain:2" };

/** Only decides. Nothing here is called. */
function routeOf(env: Record<string, string>, url: string): string {
  const rules = readProxyRules(env);
  return (rules && proxyFor(rules, new URL(url))?.hostname) ?? "direct";
}

it.each([
  [BOTH, "https://a.test", "secure"],
  [BOTH, "http://a.test", "plain"],
  [{ HTTPS_PROXY: "secure:1" }, "https://a.test", "secure"],
  [{ HTTPS_PROXY: "secure:1" }, "http://a.test", "direct"],
  [BOTH, "http://localhost:11434", "direct"],
  [BOTH, "http://127.0.0.1:8123", "direct"],
  [BOTH, "https://[::1]", "direct"],
  [{ ...BOTH, NO_PROXY: "<-loopback>" }, "http://localhost:11434", "plain"],
  [{ http_proxy: " http://plain:2/ " }, "https://a.test", "plain"],
  [{ ...BOTH, https_proxy: "https://lower" }, "https://a.test", "lower"],
  [{ ...BOTH, https_proxy: "" }, "https://a.test", "secure"],
  [{ ...BOTH, no_proxy: "a.test" }, "https://a.test", "direct"],
  [{}, "https://a.test", "direct"],
])("with %j, sends %s by way of %s", (env, url, route) => {
  expect(routeOf(env, url)).toBe(route);
});

it.each([
  ["*", "a.test", true],
  ["b.test, A.TEST", "db.a.test", true],
  [".a.test", "a.test", true],
  ["*.a.test", "db.a.test", true],
  ["a.test", "data.test", false],
  ["a.test:443", "a.test", true],
  ["a.test:8443", "a.test", false],
  ["10.0.0.0/8", "10.1.2.3:8443", true],
  ["10.0.0.0/8", "11.1.2.3", false],
  ["10.0.0.0/99 10.0.0.0/", "11.1.2.3", false],
  ["10.0.0.1", "10.0.0.10", false],
  ["fd00::1", "[fd00::1]:8443", true],
  ["[fd00::1]:8443", "[fd00::1]:8443", true],
  ["fd00::/8", "[fd12::1]", true],
])("takes NO_PROXY=%s to exempt %s: %s", (NO_PROXY, host, isDirect) => {
  expect(routeOf({ ...BOTH, NO_PROXY }, `https://${host}`)).toBe(isDirect ? "direct" : "secure");
});

it.each(["socks5://host:1080", "http://me:se#cret@host", "http://me:1/secret@host", "http://me:secret%@host"])(
  "refuses %s without repeating it",
  (proxy) => {
    expect(() => readProxyRules({ https_proxy: proxy })).toThrow(/^https_proxy must look like(?!.*cret)/);
  },
);

it("counts the address of a managed identity among the metadata hosts", () => {
  expect(metadataHosts({ IDENTITY_ENDPOINT: "http://localhost:42356/msi/token" })).toContain("localhost");
});

it("has doctor tell a proxy that listens from one that is down", async () => {
  const proxy = await startProxy();
  expect(await checkProxy({ HTTPS_PROXY: proxy.url })).toMatchObject([{ status: "ok" }]);
  proxy.close();
  expect(await checkProxy({ HTTPS_PROXY: proxy.url })).toMatchObject([
    { status: "failed", message: `${proxy.host} cannot be reached. Check HTTPS_PROXY.` },
  ]);
});
