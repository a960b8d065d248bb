import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createLog } from "../../src/config/log.ts";
import { openLedger } from "../../src/ledger/ledger.ts";
import { runCommand } from "../support/command.ts";
import { createInstallation, type Installation, type InstallationOptions } from "../support/installation.ts";
import { createDatabase } from "../support/postgres.ts";
import { hasRedis } from "../support/redis.ts";

const CONFIRM = [[{ name: "confirm", input: { word: "ready" } }]];

const MODEL = `
tables:
  customers:
    key: [id]
    dimensions:
      Country: { sql: country }
      Phone: { sql: phone }
  orders:
    key: [id]
    measures:
      Revenue: { agg: sum, sql: total }
joins:
  - { from: orders.customer_id, to: customers.id }
policies:
  - { filter: Country, by: country }
  - { mask: Phone, unless: [support] }
`;
const GROUPS = { support: { members: ["U1"], values: { country: ["USA"] } } };

async function install(options: InstallationOptions = {}) {
  const installation = await createInstallation({
    script: CONFIRM,
    slackMode: "socket",
    files: { "shop.yml": MODEL },
    shop: { semantic: "shop.yml" },
    settings: { groups: GROUPS },
    ...options,
  });
  onTestFinished(() => installation.remove());
  return installation;
}

async function examine({ env }: Installation, changes: Record<string, string | undefined> = {}) {
  const run = await runCommand(["doctor", "--json"], { env: { ...env, ...changes } });
  const { ok, checks } = JSON.parse(run.stdout);
  const found = Object.fromEntries(checks.map(({ name, status, message }) => [name, `${status}: ${message}`]));
  return { ...run, ok, found };
}

const saying = (pattern: RegExp) => expect.stringMatching(pattern);
const withPassword = (url: string, password: string) => Object.assign(new URL(url), { password }).href;

describe("footnote doctor", () => {
  it("passes a sound installation with one model call, and takes no events from a running bot", async () => {
    const installation = await install();
    const { status, stdout } = await runCommand(["doctor"], { env: installation.env });
    expect(stdout.match(/^\S+ +[^:\n]+(?=:)/gm)).toEqual(
      [
        "settings",
        "ledger",
        "queue",
        "source shop",
        "engine of shop",
        "semantic model of shop",
        "policies of shop",
        "model",
        "model price",
        "slack",
        "slack scopes",
        "slack events",
      ]
        .map((name) => `ok    ${name}`)
        .concat("skip  teams"),
    );
    expect([status, stdout.endsWith("\nNothing failed.\n")]).toEqual([0, true]);
    expect(installation.model.requests).toHaveLength(1);
    expect([...installation.model.violations, ...installation.slack.violations]).toEqual([]);
    expect(installation.slack.connections()).toBe(0);
  });

  it("reports every broken part at once, and prints no secret", async () => {
    const installation = await install();
    const { shop, ledger } = installation;
    const empty = await createDatabase();
    onTestFinished(() => empty.drop());
    const sources = {
      locked: { url: withPassword(shop.readerUrl, "hush-source"), semantic: "shop.yml" },
      mighty: { url: shop.url },
      empty: { url: await empty.readerUrl(), semantic: "absent.yml" },
      gone: { url: "sqlite:gone.db" },
    };
    installation.configure({ settings: { sources, groups: GROUPS } });
    const { status, ok, found, stdout, stderr } = await examine(installation, {
      FOOTNOTE_LEDGER_URL: withPassword(ledger.url, "hush-ledger"),
      ANTHROPIC_API_KEY: "hush-key",
      SLACK_BOT_TOKEN: "xoxb-hush",
      SLACK_APP_TOKEN: "xapp-hush",
    });

    expect([status, ok]).toEqual([1, false]);
    expect(found).toMatchObject({
      ledger: saying(/^failed.*FOOTNOTE_LEDGER_URL/),
      queue: saying(/^skipped/),
      "source shop": saying(/^ok/),
      "source locked": saying(/^failed.*Check the user and password/),
      "semantic model of locked": saying(/^skipped: It loads/),
      "source mighty": saying(/^failed.*superuser[^]*CREATE ROLE/),
      "source empty": saying(/^failed.*no table/),
      "semantic model of empty": saying(/^failed.*absent\.yml cannot be read.*Check `semantic`/s),
      "source gone": saying(/^failed.*there is no file/),
      model: saying(/^failed.*ANTHROPIC_API_KEY/),
      slack: saying(/^failed.*does not accept SLACK_BOT_TOKEN/),
      "slack events": saying(/^failed.*does not accept SLACK_APP_TOKEN.*connections:write/),
    });
    expect(stdout + stderr).not.toContain("hush");
    expect(stdout + stderr).not.toContain(new URL(shop.url).password);
  });

  it("finds what is wrong in a semantic model, and a missing scope", async () => {
    const flawed = MODEL.replace("sql: total", "sql: totl").replace(
      "orders:\n    key: [id]",
      "orders:\n    key: [customer_id]",
    );
    const installation = await install({
      files: { "shop.yml": flawed, "broken.yml": MODEL.replace("agg: sum", "agg: total") },
      slack: { withoutScopes: ["files:write"] },
    });
    installation.configure({
      shop: { semantic: "shop.yml" },
      settings: {
        groups: { suport: { members: ["U1"], values: { contry: ["USA"] } } },
        sources: { other: { url: installation.shop.readerUrl, semantic: "broken.yml" } },
      },
    });
    const { status, found } = await examine(installation);

    expect(status).toBe(1);
    expect(found).toMatchObject({
      "semantic model of shop": saying(
        /^failed: 2 of [^]*not true that \(customer_id\) is unique[^]*Revenue runs: .*totl/,
      ),
      "policies of shop": saying(
        /^failed.*only admins.*Did you mean "contry"\?\n.*not a group\. Did you mean "suport"/,
      ),
      "semantic model of other": saying(/^failed: It does not load\.\n.*broken\.yml:11: /),
      "slack scopes": saying(/^failed: The app lacks files:write\./),
    });
  });

  it("says what the optional scopes would add, and fails nothing without them", async () => {
    const { status, found } = await examine(
      await install({ slack: { withoutScopes: ["reactions:write", "assistant:write"] } }),
    );
    expect([status, found["slack scopes"]]).toEqual([
      0,
      saying(/^ok.*\nreactions:write would add a reaction.*\nassistant:write would add the agent view/),
    ]);
  });

  it("warns that guests who are allowed cannot use an agent", async () => {
    const { found } = await examine(await install({ settings: { groups: GROUPS, allow: { guests: true } } }));
    expect(found["slack guests"]).toMatch(/^warning.*--no-agent/);
  });

  it("only warns of an unknown price, a model that ignores tools, and a key too slow to check", async () => {
    const slow =
      "tables:\n  slow:\n    sql: select n from generate_series(1, 30000) n, generate_series(1, 30000) m\n    key: [n]\n";
    const installation = await install({
      provider: "compatible",
      script: [{ text: "ready" }],
      slackMode: "http",
      files: { "shop.yml": slow },
      shop: { semantic: "shop.yml", statementSeconds: 0.5 },
    });
    const { status, found } = await examine(installation);
    expect(found).toMatchObject({
      "semantic model of shop": saying(/^warning[^]*\(n\) is unique/),
      model: saying(/^warning.*did not call the tool/),
      "model price": saying(/^warning.*model\.prices/),
      "slack events": saying(/^skipped.*SLACK_SIGNING_SECRET/),
    });
    expect(status).toBe(0);
  });

  it("names a missing key, half-set Slack and a ledger that cannot be written to", async () => {
    const installation = await install();
    await (await openLedger(installation.ledger.url, createLog({ level: "silent", secrets: [] }))).close();
    await installation.ledger.query(
      `alter database ${installation.ledger.name} set default_transaction_read_only = on`,
    );
    const { found } = await examine(installation, { ANTHROPIC_API_KEY: undefined, SLACK_APP_TOKEN: undefined });
    expect(found).toMatchObject({
      ledger: saying(/^failed: It cannot be written to/),
      model: saying(/^failed.*Set ANTHROPIC_API_KEY/),
      slack: saying(/^failed.*also needs SLACK_APP_TOKEN/),
    });
  });

  it.skipIf(!hasRedis)("tells a Redis that answers from one that has stopped", async () => {
    const installation = await install({ backend: "redis" });
    expect((await examine(installation)).found.queue).toMatch(/^ok: Redis/);
    await installation.redis?.stop();
    const { status, found } = await examine(installation);
    expect([status, found.queue]).toEqual([1, saying(/^failed.*FOOTNOTE_REDIS_URL/)]);
  });

  it("exits with 2 for settings that cannot be read", async () => {
    const installation = await install();
    writeFileSync(join(installation.folder, "footnote.yml"), "timezone: UTC\nsorces: {}\n");
    const { status, found } = await examine(installation);
    expect([status, found]).toEqual([2, { settings: saying(/^failed[^]*footnote\.yml:2: .*sources/) }]);
  });
});
