import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { runCommand } from "../support/command.ts";
import { createDatabase } from "../support/postgres.ts";
import { DATA } from "../support/public-data.ts";
import { createShop } from "../support/shop.ts";

const root = mkdtempSync(join(tmpdir(), "footnote-init-"));
const freshFolder = () => mkdtempSync(join(root, "project-"));
const contentsOf = (folder: string) => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));

let shop: Awaited<ReturnType<typeof createShop>>;
let ledger: Awaited<ReturnType<typeof createDatabase>>;
let emptyUrl: string;
beforeAll(async () => {
  [shop, ledger] = await Promise.all([createShop(), createDatabase()]);
  // The ledger has no tables yet, and this role may read none that it gets.
  emptyUrl = await ledger.readerUrl();
});
afterAll(async () => {
  await Promise.all([shop.drop(), ledger.drop()]);
  rmSync(root, { recursive: true });
});

async function ask(question: string, cwd: string, variables = {}) {
  const env = { FOOTNOTE_MODEL: "none", FOOTNOTE_LEDGER_URL: ledger.url, FOOTNOTE_HOME: root, ...variables };
  const { stdout, stderr } = await runCommand(["ask", question, "--json", "--out", cwd], { cwd, env });
  expect(stdout, stderr).toContain('"status":"answered"');
  return JSON.parse(stdout).answer.rows;
}

describe("footnote init", () => {
  it("writes files that answer unedited, and keeps the password out of them and off the screen", async () => {
    const cwd = freshFolder();
    const { status, stdout, stderr } = await runCommand(["init", "--db", shop.readerUrl, "--name", "my-shop"], {
      cwd,
      env: { npm_command: "exec" },
    });
    expect(status, stderr).toBe(0);
    expect(readdirSync(cwd)).toEqual(["footnote.yml", "my-shop.model.yml"]);
    expect([stdout, stderr, ...contentsOf(cwd)].join()).not.toContain(new URL(shop.readerUrl).password);
    expect(stdout).toContain("read -rs MY_SHOP_DB_URL && export MY_SHOP_DB_URL");
    expect(stdout).toMatch(/values of these.*\n {2}Country\n/);
    expect(stdout).toMatch(/look personal:\n {2}customers\.phone\n/);

    const variables = { MY_SHOP_DB_URL: shop.readerUrl };
    const [, suggested] = /npx footnote ask "(.+)"/.exec(stdout) ?? [];
    const [byCountry, asSuggested] = await Promise.all([
      ask("revenue by country", cwd, variables),
      ask(suggested, cwd, variables),
    ]);
    expect(byCountry).toEqual([
      ["USA", "523.06"],
      ["Germany", "303.96"],
      ["France", "39.60"],
    ]);
    expect(asSuggested).not.toEqual([]);
  });

  it.each(["password", "pass%77ord"])("keeps out a password given as ?%s=", async (parameter) => {
    const url = new URL(shop.readerUrl);
    const { password } = url;
    url.password = "";
    const db = `${url.href}${url.search ? "&" : "?"}${parameter}=${password}`;
    const cwd = freshFolder();
    const { status, stdout, stderr } = await runCommand(["init", "--db", db, "--name", "shop"], {
      cwd,
      env: { MINE: db },
    });
    expect(status, stderr).toBe(0);
    expect([stdout, ...contentsOf(cwd)].join()).not.toContain(password);
    expect(stdout).toContain('export SHOP_DB_URL="$MINE"');
  });

  it("names a SQLite file from --dir, and never overwrites", async () => {
    const cwd = freshFolder();
    new Sqlite(join(cwd, "my ${x} data.db"))
      .exec("create table pets (id integer primary key); insert into pets values (1), (2)")
      .close();
    const init = (...more: string[]) =>
      runCommand(["init", "--db", "my ${x} data.db", "--dir", "new/place", ...more], { cwd });
    const folder = join(cwd, "new/place");
    expect((await init()).stdout).toContain("cd new/place");
    const first = contentsOf(folder);

    const again = await init();
    expect([again.status, again.stderr]).toEqual([2, expect.stringContaining("my_x_data.model.yml exists")]);
    const second = await init("--name", "second");
    expect(second.stdout).toMatch(/is unchanged\. Add this under its `sources:`\n {2}second:\n {4}url: /);
    expect(contentsOf(folder).slice(0, 2)).toEqual(first);
    expect(await ask("how many pets", folder)).toEqual([[2]]);
  });

  it("says that a foreign key matches nothing, as doctor and the answer do, also with --db", async () => {
    const cwd = freshFolder();
    new Sqlite(join(cwd, "air.db"))
      .exec(
        `pragma foreign_keys = off;
        create table airports (code text primary key, country text); insert into airports values ('LIM', 'Peru');
        create table flights (id integer primary key, airport text references airports); insert into flights values (1, ' LIM')`,
      )
      .close();
    const env = { FOOTNOTE_MODEL: "none", FOOTNOTE_LEDGER_URL: ledger.url, FOOTNOTE_HOME: root };
    const said = async (...args: string[]) => (await runCommand(args, { cwd, env })).stdout;
    const [question, warning] = ["how many flights in Peru", "The join from flights to airports finds nothing"];
    expect(await said("ask", question, "--db", "air.db")).toContain(warning);
    expect(await said("init", "--db", "air.db")).toContain(warning);
    expect(await said("ask", question)).toContain(warning);
    expect(await said("doctor")).toMatch(
      /definitions of air: .*\n.*air\.model\.yml:\d+: The join from flights to airports finds nothing/,
    );
  });

  it.each([
    ["a superuser", () => [shop.url], 1, /act as a superuser[^]*CREATE ROLE footnote_reader/],
    [
      "a wrong password",
      () => [Object.assign(new URL(shop.readerUrl), { password: "not-the-one" }).href],
      1,
      /Check the user and password/,
    ],
    ["an empty database", () => [emptyUrl], 1, /no table that can be read.*grant the role/],
    ["a file that is no database", () => [import.meta.filename], 1, /intact SQLite database/],
    ["another engine", () => ["oracle://root:not-the-one@127.0.0.1/x"], 2, /--db must be/],
    ["a name that is a path", () => [shop.readerUrl, "--name", "../up"], 2, /--name must be/],
  ])("writes nothing for %s, and says why", async (_, args, expected, message) => {
    const cwd = freshFolder();
    const { status, stderr } = await runCommand(["init", "--db", ...args()], { cwd });
    expect([status, stderr]).toEqual([expected, expect.stringMatching(message)]);
    expect(stderr).not.toContain("not-the-one");
    expect(readdirSync(cwd)).toEqual([]);
  });

  it.skipIf(!DATA)("answers a newcomer's question on Chinook", async () => {
    const cwd = freshFolder();
    await runCommand(["init", "--db", join(DATA ?? "", "chinook/chinook.sqlite")], { cwd });
    expect((await ask("top 5 artists by revenue", cwd)).slice(0, 2)).toEqual([
      ["Iron Maiden", 138.6],
      ["U2", 105.93],
    ]);
  });
});
