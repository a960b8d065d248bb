import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { secretsIn, sourceFromUrl } from "../../src/config/source-url.ts";
import { ENGINES } from "../../src/engines/engines.ts";

function complaintAbout(url: string): string {
  try {
    return `took ${sourceFromUrl("shop", url, "/").location.dialect}`;
  } catch (error) {
    return (error as Error).message;
  }
}

it.each(["oracle://u:hunter2@h/d", "mysql://u:hunter2@h", "mysql://u:hunter2/x@h/d", "mariadb://u:hunter2#x@h/d"])(
  "answers %s with every form that exists, and without the password",
  (url) => {
    for (const engine of Object.values(ENGINES)) expect(complaintAbout(url)).toContain(engine.url.form);
    expect(complaintAbout(url)).not.toContain("hunter2");
  },
);

it.each(["mysql", "mariadb"])("takes %s:// for one engine, and knows its password", (scheme) => {
  const { location } = sourceFromUrl("shop", `${scheme}://u:hunter%402@h/d?ssl-ca=ca.pem`, "/etc");
  expect(location).toMatchObject({ dialect: "mysql", url: expect.stringContaining("ssl-ca=%2Fetc%2Fca.pem") });
  expect(secretsIn(location)).toContain("hunter@2");
});

const DRIVERS = /^(?:pg|mysql2|better-sqlite3|libpg-query|google-auth-library|@duckdb|@clickhouse|@polyglot-sql)\b/;
const asModule = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
const HOOK = asModule(`export function resolve(name, context, next) {
  if (${DRIVERS}.test(name)) throw new Error("loaded " + name);
  return next(name, context);
}`);

function runWithoutDrivers(...args: string[]) {
  const register = asModule(`import { register } from "node:module"; register(${JSON.stringify(HOOK)});`);
  return promisify(execFile)(process.execPath, ["--import=tsx", `--import=${register}`, ...args]);
}

it("loads no driver for --help or for the table of engines, but only for a source", async () => {
  expect((await runWithoutDrivers("src/cli/main.ts", "--help")).stdout).toContain("Usage");
  await runWithoutDrivers("src/engines/engines.ts");
  await expect(runWithoutDrivers("src/engines/mysql/driver.ts")).rejects.toThrow("loaded mysql2");
});
