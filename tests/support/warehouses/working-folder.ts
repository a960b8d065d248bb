import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runCommand } from "../command.ts";
import { createDatabase } from "../postgres.ts";

/** An empty folder, for one test, in which the real command runs with no way to a cloud's credentials. */
export async function workingFolder() {
  const [cwd, ledger] = [mkdtempSync(join(tmpdir(), "footnote-warehouse-")), await createDatabase()];
  onTestFinished(async () => {
    await ledger.drop();
    rmSync(cwd, { recursive: true });
  });
  const env = { FOOTNOTE_HOME: join(cwd, "home"), FOOTNOTE_LEDGER_URL: ledger.url, METADATA_SERVER_DETECTION: "none" };
  return { footnote: (args: string[], input = "") => runCommand(args, { cwd, env, input }) };
}
