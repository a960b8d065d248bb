import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { loadSettings } from "../../src/config/load-settings.ts";
import { sourceFromUrl } from "../../src/config/source-url.ts";
import { SetupError } from "../../src/core/setup-error.ts";

let cwd: string;
beforeEach(() => void (cwd = mkdtempSync(join(tmpdir(), "footnote-settings-"))));
afterEach(() => rmSync(cwd, { recursive: true }));

function load(env: Record<string, string>, file?: string | Buffer) {
  if (file !== undefined) writeFileSync(join(cwd, "footnote.yml"), file);
  return loadSettings({ env, cwd });
}

function complaint(env: Record<string, string>, file?: string | Buffer) {
  try {
    load(env, file);
  } catch (error) {
    if (error instanceof SetupError) return error.message.replaceAll(`${cwd}/`, "");
    throw error;
  }
  return "accepted";
}

describe("the environment", () => {
  it("needs nothing, counts empty variables as unset, and never reads DATABASE_URL", () => {
    const env = { HOME: "/home/a", DATABASE_URL: "postgres://a:secret@prod/a", FOOTNOTE_CONFIG: "", PORT: " " };
    expect(load({ ...env, ANTHROPIC_API_KEY: "", SLACK_BOT_TOKEN: "" })).toEqual({
      file: null,
      home: expect.stringMatching(/^\/home\/a\/.+\/footnote$/),
      http: { port: 3000 },
      timeZone: "UTC",
      model: { id: null, timeoutSeconds: 90, variables: expect.any(Map) },
      weekStart: "monday",
      profile: "standard",
      profiles: {},
      language: "en",
      comments: true,
      plainQuestions: true,
      oversight: { weeklyReport: false },
      tracing: { ok: true, value: null },
      retentionDays: 30,
      allow: { guests: false, external: false },
      autoRun: {},
      budget: { runUsd: 2, runTokens: 1_000_000, waitingQuestions: 20 },
      worker: { concurrency: 200, leaseSeconds: 15, drainSeconds: 15 },
      sources: {},
      groups: {},
      mcpServers: [],
      mcp: { tokens: {} },
      packages: [],
      allSkills: [],
      disabledSkills: [],
      slack: { ok: true, value: null },
      teams: { ok: true, value: null },
      secrets: [],
    });
  });

  it.each([
    [{ ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o" }, "", /^anthropic:/],
    [{ OPENAI_API_KEY: "o" }, "", /^openai:/],
    [{ ANTHROPIC_API_KEY: "a" }, "model: { id: compatible:qwen3:8b }", /^compatible:qwen3:8b$/],
    [{ FOOTNOTE_MODEL: "openai:x" }, "model: { id: anthropic:y }", /^openai:x$/],
    [{ FOOTNOTE_MODEL: "none", ANTHROPIC_API_KEY: "a" }, "", /^null$/],
  ])("chooses the model from %o and %j", (env, file, id) => {
    expect(String(load(env, file).model.id)).toMatch(id);
  });

  it.each([
    [{ SLACK_BOT_TOKEN: "b", SLACK_APP_TOKEN: "a", SLACK_SIGNING_SECRET: "s" }, /"kind":"socket","appToken":"a"/],
    [{ SLACK_BOT_TOKEN: "b", SLACK_SIGNING_SECRET: "s" }, /"kind":"http","signingSecret":"s"/],
    [{ SLACK_BOT_TOKEN: "b" }, /"ok":false.*SLACK_APP_TOKEN.*SLACK_SIGNING_SECRET/],
    [{ SLACK_APP_TOKEN: "a" }, /"ok":false.*SLACK_BOT_TOKEN/],
    [{ SLACK_BOT_TOKEN: "xapp-1", SLACK_APP_TOKEN: "xoxb-1" }, /"ok":false.*wrong place/],
  ])("reads Slack's settings from %o without failing", (env, outcome) => {
    expect(JSON.stringify(load(env).slack)).toMatch(outcome);
  });

  it("collects keys and passwords as secrets", () => {
    const env = { OPENAI_API_KEY: "sk-1\n", FOOTNOTE_REDIS_URL: "redis://:one@r", SLACK_APP_TOKEN: "xapp-1" };
    const { secrets } = load(env, "sources: { a: { url: 'postgres://u:t%40o@h/d' } }");
    expect(secrets.toSorted()).toEqual(["one", "sk-1", "t%40o", "t@o", "xapp-1"]);
  });

  it("lists its problems together with the file's, quoting no value", () => {
    const env = { PORT: "http", FOOTNOTE_LEDGER_URL: "postgres://u:12#hunter2@h/d", FOOTNOTE_MODEL: "hunter2" };
    const message = complaint(env, "sources:\n  a:\n    url: oracle://u:hunter2@h/d\n    urll: x\n");
    expect(message.split(/\n(?! )/)).toEqual([
      expect.stringMatching(/^FOOTNOTE_LEDGER_URL must look like postgres:.*Percent-encode/),
      expect.stringMatching(/^FOOTNOTE_MODEL must be anthropic:MODEL/),
      "PORT must be a number.",
      expect.stringMatching(/^footnote.yml:3: sources.a.url must look like one of these:\n +postgres:/),
      "footnote.yml:4: sources.a.urll is not a known key. Did you mean url?",
    ]);
    expect(message).not.toContain("hunter2");
  });
});

describe("the file", () => {
  it("reads the manual's example, with paths relative to the file", () => {
    const manual = readFileSync(new URL("../../docs/settings.md", import.meta.url), "utf8");
    mkdirSync(join(cwd, "etc"));
    writeFileSync(join(cwd, "etc/a.yml"), String(/```yaml\n(.*?)```/s.exec(manual)?.[1]));
    expect(load({ FOOTNOTE_CONFIG: "etc/a.yml", SHOP_URL: "postgres://h/shop" })).toMatchObject({
      timeZone: "Europe/Berlin",
      budget: { runUsd: 2, userDailyUsd: 20 },
      sources: {
        shop: { name: "shop", location: { dialect: "postgres", url: "postgres://h/shop" }, default: true, sql: true },
        archive: { location: { dialect: "sqlite", path: join(cwd, "etc/data/archive.db") }, statementSeconds: 30 },
      },
      groups: { admins: { admin: true }, emea: { admin: false, values: { country: ["Germany", "France"] } } },
    });
  });

  it("expands variables after parsing, once, and not in comments", () => {
    const file = "# ${UNSET}\nsources:\n  a:\n    url: sqlite:x\n    note: ${N} $${N}\n    statementSeconds: ${S}\n";
    const { sources } = load({ N: "x\ngroups: ${S} $&", S: "20" }, file);
    expect(sources["a"]).toMatchObject({ note: "x\ngroups: ${S} $& ${N}", statementSeconds: 20 });
  });

  it("keeps members and values exactly as written", () => {
    const { groups } = load({}, "groups: { g: { members: [007], values: { id: [1.10, 9007199254740993, NO, 1e3] } } }");
    expect(groups["g"]).toMatchObject({ members: ["007"], values: { id: ["1.10", "9007199254740993", "NO", "1e3"] } });
  });

  it.each(["utf8", "utf16le"] as const)("reads %s with a BOM and CRLF", (encoding) => {
    const file =
      "\uFEFFmodel:\r\nsources:\r\n  a:\r\n    url: sqlite:x\r\n    description:\r\n    note: |\r\n      Café\r\n      two\r\n";
    expect(load({}, Buffer.from(file, encoding)).sources["a"].note).toBe("Café\ntwo");
  });

  it.each([
    ["sources:\n  a:\n    url: ${SHOP_URL}", /^footnote.yml:3: Set the environment variable SHOP_URL,[^\n]*$/],
    ["timezone: ${ZONE:-UTC}", /:1: Write a variable as/],
    ["timeZone: UTC", /Did you mean timezone\?/],
    ["timezone: Europe/Berln", /such as Europe\/Berlin\./],
    ["budget: { runUsd: 0 }", /budget.runUsd must be more than 0/],
    ["budget:\n  runUsd: 1,50", /:2: budget.runUsd must be a number/],
    ["model: { effort: huge }", /must be none, minimal, low/],
    ["sources: { a: { url: sqlite:x, statementSeconds: 121 } }", /at most 120/],
    [`sources: { a: { url: sqlite:x, note: ${"x".repeat(2_001)} } }`, /at most 2,000 characters/],
    ["sources:\n  a:\n    url: sqlite:x\n    channels:", /:4: sources.a.channels is empty. It must be a list/],
    ["sources: { a: { url: sqlite:x, sql: maybe } }", /sql must be true or false/],
    ["sources: { my shop: { url: sqlite:x } }", /my shop must be a name of/],
    ["sources: { a: { url: sqlite:x }, A: { url: sqlite:y } }", /only by case/],
    ["sources:\n a: { url: sqlite:x, default: true }\n b: { url: sqlite:y, default: true }", /:3: .*also set on a/],
    ["- a", /The file must be a mapping/],
    [Buffer.from("# caf\xe9", "latin1"), /Save it as UTF-8/],
  ])("explains mistake %#", (file, message) => {
    expect(complaint({}, file)).toMatch(message);
  });

  it("must exist when it is named", () => {
    expect(complaint({ FOOTNOTE_CONFIG: "gone.yml" })).toMatch(/FOOTNOTE_CONFIG names gone.yml, which does not exist/);
    expect(complaint({ FOOTNOTE_CONFIG: "." })).toMatch(/is not a file/);
  });
});

describe("sourceFromUrl", () => {
  it("takes a URL or the path of an existing file", () => {
    writeFileSync(join(cwd, "a b.db"), "");
    for (const url of ["a b.db", "sqlite:a b.db", `sqlite://${cwd}/a b.db`]) {
      expect(sourceFromUrl("db", url, cwd).location).toEqual({ dialect: "sqlite", path: join(cwd, "a b.db") });
    }
    const url = "postgresql://ann@/shop?host=/run/postgresql";
    expect(sourceFromUrl("db", url, cwd).location).toEqual({ dialect: "postgres", url });
  });

  it.each(["missing.db", "oracle://u:hunter2@h/d", "sqlite:", "sqlite::memory:", ""])("refuses %j", (url) => {
    expect(() => sourceFromUrl("db", url, cwd)).toThrow(/^--db must be(?!.*hunter2)/);
  });
});
