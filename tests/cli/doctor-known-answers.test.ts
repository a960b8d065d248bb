import { expect, it, vi } from "vitest";
import { checkKnownAnswers } from "../../src/cli/doctor/check-known-answers.ts";
import { ENGINES } from "../../src/engines/engines.ts";
import { open, sqliteFile } from "../sources/support.ts";

const check = () => checkKnownAnswers(open({ dialect: "sqlite", path: sqliteFile("CREATE TABLE t (id)") }));

it("names what an engine computes otherwise than it was assumed to", async () => {
  vi.spyOn(ENGINES.sqlite.sql, "fractional").mockImplementation((sql) => sql);
  const { status, message } = await check();
  expect(status).toBe("failed");
  expect(message).toContain('Shares: it gave "ann 0;bo 0; 0", not "ann 0.3333333333;');
});

it("names what an engine cannot run", async () => {
  vi.spyOn(ENGINES.sqlite.sql, "percentile").mockImplementation((input) => `no_such(${input})`);
  expect((await check()).message).toMatch(/^2 of \d+ statements.*\nPercentiles: it failed: no such function/);
});
