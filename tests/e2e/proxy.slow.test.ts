import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, it, onTestFinished } from "vitest";
import { absent, clickHouse } from "../engines/clickhouse/server.ts";
import { WORKLOAD_TOKEN } from "../support/clouds/identity.ts";
import { startClouds } from "../support/clouds/index.ts";
import { startCollector } from "../support/collector.ts";
import { runCommand, startServe } from "../support/command.ts";
import { createInstallation } from "../support/installation.ts";
import { hasOpenssl, makeCertificates } from "../support/private-ca.ts";
import { PROXY_PASSWORD, startProxy } from "../support/proxy-server.ts";
import { revenueScript } from "../support/shop.ts";
import { startTeamsServer } from "../support/teams-server/index.ts";
import { startTracker } from "../support/tracker-server.ts";
import { startSnowflake } from "../support/warehouses/snowflake.ts";

const LOOPBACK_TOO = "<-loopback>";
const CONFIRM = [[{ name: "confirm", input: { word: "ready" } }]];
const TABLE = { name: "t", columns: [{ name: "n", kind: "integer" }], primaryKey: [], rows: [] };
const startClickHouse = clickHouse(makeCertificates);

async function running<Server extends { close(): unknown }>(starting: Promise<Server>): Promise<Server> {
  const server = await starting;
  onTestFinished(async () => {
    await server.close();
  });
  return server;
}

async function install(options: Parameters<typeof createInstallation>[0]) {
  const site = await createInstallation(options);
  onTestFinished(site.remove);
  return site;
}

async function doctor(env: Record<string, string>) {
  const { stdout } = await runCommand(["doctor", "--json"], { env });
  expect(stdout).not.toMatch(new RegExp(`${PROXY_PASSWORD.slice(2)}|gateway-secret`));
  return JSON.parse(stdout).checks;
}

it("serves Slack over a socket, and Teams with no password, from behind a proxy", async () => {
  const [proxy, teams, collector] = await Promise.all([
    running(startProxy()),
    running(startTeamsServer()),
    running(startCollector()),
  ]);
  const site = await install({ script: revenueScript(), slackMode: "socket", files: { token: "of-the-cluster" } });
  teams.login.settings.trusts = (token) => token === "of-the-cluster";
  const bot = await startServe({
    ...site.env,
    ...teams.env,
    ...collector.env,
    TEAMS_APP_PASSWORD: "",
    TEAMS_FEDERATED_TOKEN_FILE: join(site.folder, "token"),
    ANTHROPIC_CUSTOM_HEADERS: "x-gateway-key: gateway-secret",
    LOG_LEVEL: "trace",
    http_proxy: proxy.url,
    no_proxy: LOOPBACK_TOO,
  });
  onTestFinished(async () => {
    await bot.stop("SIGKILL");
  });

  const text = "Which countries bring in the most revenue?";
  const [inSlack, inTeams] = [site.slack.mention(text), teams.mention(text)];
  inSlack.payload.event.files = [site.slack.attach("a.csv", "n\n1\n")];
  await site.slack.deliver(inSlack, "socket");
  expect((await teams.deliver(inTeams, bot.url)).status).toBe(200);
  await expect.poll(() => teams.answers(inTeams)[0]?.reading).toMatch(/^USA led/);

  const calls = [
    /^POST \/api\/apps\.connections\.open/,
    /^GET \/link/,
    /^POST \/api\/chat\.postMessage/,
    /^POST \/upload/,
    /^GET \/files-pri/,
    /^POST .*oauth2\/v2\.0\/token/,
    /^GET .*openidconfiguration/,
    /^GET .*well-known\/keys/,
    /^POST .*v3\/conversations/,
    /^POST \/v1\/messages/,
    /^POST \/v1\/traces/,
  ];
  await expect.poll(() => calls.filter((call) => !proxy.lines.some((line) => call.test(line)))).toEqual([]);

  const { status, stderr } = await bot.stop();
  const stored = await site.ledger.query(
    "select r::text from footnote.runs r union all select e::text from footnote.events e",
  );
  expect([status, site.model.requests[0].headers["x-gateway-key"]]).toEqual([0, "gateway-secret"]);
  expect(stderr + JSON.stringify(stored)).not.toMatch(/gateway-secret|of-the-proxy|of-the-cluster/);
});

it.skipIf(absent || !hasOpenssl)(
  "has doctor reach sources, tools and a cloud by tunnel, but for NO_PROXY",
  async () => {
    const [proxy, clouds, snowflake, tracker, house] = await Promise.all([
      running(startProxy()),
      running(startClouds()),
      running(startSnowflake()),
      running(startTracker()),
      startClickHouse(),
    ]);
    const [{ database }, warehouse] = await Promise.all([
      house.load(["CREATE TABLE t (n Int32) ORDER BY n"]),
      snowflake.load([TABLE]),
    ]);
    const sources = {
      house: {
        url: `clickhouse://writer:p%40ss%2Fword@localhost:${house.securePort}/${database}?sslrootcert=${house.folder}/ca.pem`,
      },
      snow: { url: warehouse.location.url },
    };
    const mcpServers = { tracker: { url: tracker.url, tools: ["search_issues"] } };
    const site = await install({ settings: { sources, mcpServers }, files: { subject: WORKLOAD_TOKEN } });
    writeFileSync(join(site.folder, "google.json"), clouds.googleCredentials(join(site.folder, "subject")));
    clouds.model.setScript(CONFIRM);

    const checks = await doctor({
      ...site.env,
      ...clouds.env,
      FOOTNOTE_MODEL: "vertex:claude-sonnet-5-6",
      GOOGLE_APPLICATION_CREDENTIALS: join(site.folder, "google.json"),
      METADATA_SERVER_DETECTION: "none",
      HTTPS_PROXY: proxy.url,
      HTTP_PROXY: proxy.url,
      NO_PROXY: `${LOOPBACK_TOO}, ${new URL(site.slack.apiUrl).host}`,
    });
    expect(checks.filter(({ status }) => status === "failed")).toEqual([]);
    expect(checks).toContainEqual({
      name: "proxy",
      status: "ok",
      message: expect.stringContaining(proxy.host),
    });
    const hosts = [clouds.url, clouds.identity.origin, tracker.url, snowflake.endpoint].map((url) => new URL(url).host);
    expect(new Set(proxy.tunnels)).toEqual(new Set([...hosts, `localhost:${house.securePort}`]));
    expect(site.slack.calls).not.toEqual([]);
  },
);

it.skipIf(!hasOpenssl)("sends only HTTPS through HTTPS_PROXY, and says when it wants a password", async () => {
  const [proxy, site] = await Promise.all([running(startProxy()), install({ script: CONFIRM })]);
  makeCertificates(site.folder);
  const [key, cert] = ["server.key", "server.crt"].map((name) => readFileSync(join(site.folder, name)));
  const front = createServer({ key, cert }, (client) => {
    const model = connect(Number(new URL(site.model.url).port), "127.0.0.1").on("error", () => {});
    client
      .on("error", () => {})
      .pipe(model)
      .pipe(client);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const host = `localhost:${(front.address() as AddressInfo).port}`;
  const env = {
    ...site.env,
    ANTHROPIC_BASE_URL: `https://${host}`,
    NO_PROXY: LOOPBACK_TOO,
    NODE_EXTRA_CA_CERTS: join(site.folder, "ca.pem"),
  };

  const [known, unknown] = await Promise.all(
    [proxy.url, proxy.host].map((HTTPS_PROXY) => doctor({ ...env, HTTPS_PROXY })),
  );
  expect(known).toContainEqual(expect.objectContaining({ name: "model", status: "ok" }));
  expect(unknown).toContainEqual({
    name: "model",
    status: "failed",
    message: expect.stringContaining("password in HTTPS_PROXY"),
  });
  expect(new Set(proxy.tunnels)).toEqual(new Set([host]));
});
