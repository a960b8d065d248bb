// Scores the model that the environment names on a set of questions. Run with `npx tsx bench/accuracy.ts --help`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, Option } from "commander";
import { stringify } from "yaml";
import type { Report } from "../src/cli/eval/report.ts";
import { drawDefog, loadDefog, sending, SPOILERS } from "../tests/support/defog.ts";
import startPostgres from "../tests/support/global-setup.ts";
import { startModelServer } from "../tests/support/model-server/index.ts";
import { createDatabase } from "../tests/support/postgres.ts";
import { loadSaas, SAAS_MODEL, SAAS_QUESTIONS } from "../tests/support/saas/index.ts";

const MAIN = fileURLToPath(new URL("../src/cli/main.ts", import.meta.url));
const SCRIPTS = { gold: (sql: string) => sql, ...SPOILERS };
/** The most that the setting allows, since a relayed model may take minutes over a turn. */
const MODEL_SECONDS = 900;

const options = new Command("bench/accuracy.ts")
  .addOption(new Option("--set <name>", "the questions").choices(["defog", "saas"]).default("defog"))
  .addOption(new Option("--data <dir>", "the folder that holds defog/").env("FOOTNOTE_TEST_DATA").default("."))
  .requiredOption("--out <file>", "where to write the JSON report, which holds the gold SQL")
  .option("--count <count>", "how many of Defog's to draw", "314")
  .option("--skip <count>", "how many to pass over first, so that two draws by one seed share none", "0")
  .option("--seed <seed>", "what to draw them by", "1")
  .option("--parallel <count>", "how many to ask at once", "4")
  .option("--home <dir>", "keep the ledger in this FOOTNOTE_HOME, to look at the runs afterwards")
  .addOption(new Option("--script <kind>", "use a scripted model that sends this SQL").choices(Object.keys(SCRIPTS)))
  .parse()
  .opts<{
    set: "defog" | "saas";
    data: string;
    out: string;
    count: string;
    skip: string;
    seed: string;
    parallel: string;
    home?: string;
    script?: keyof typeof SCRIPTS;
  }>();
if (!/^[1-9]\d*$/.test(options.count)) throw new Error("--count must be a whole number above 0.");
if (!/^\d+$/.test(options.skip)) throw new Error("--skip must be a whole number.");

const { data, out, home, script } = options;
const drawn = options.set === "defog" && drawDefog(data, Number(options.count), options.seed, Number(options.skip));
const cases = drawn || SAAS_QUESTIONS;
const stopPostgres = await startPostgres();
const folder = mkdtempSync(join(tmpdir(), "footnote-bench-"));
const model =
  script &&
  (await startModelServer(
    sending(cases, ({ sql }) => SCRIPTS[script](sql)),
    { record: false },
  ));
try {
  const sources = drawn
    ? (await loadDefog(data, drawn)).sources
    : { saas: { url: await (await loadSaas()).readerUrl(), semantic: SAAS_MODEL, statementSeconds: 60 } };
  writeFileSync(join(folder, "footnote.yml"), stringify({ model: { timeoutSeconds: MODEL_SECONDS }, sources }));
  const env = {
    ...process.env,
    ...model?.env("anthropic"),
    FOOTNOTE_CONFIG: join(folder, "footnote.yml"),
    FOOTNOTE_HOME: home ?? folder,
    FOOTNOTE_LEDGER_URL: home ? undefined : (await createDatabase()).url,
    FOOTNOTE_REDIS_URL: undefined,
  };
  mkdirSync(dirname(out), { recursive: true });
  const args = [...process.execArgv, MAIN, "eval", "-", "--json", "--parallel", options.parallel];
  const child = spawn(process.execPath, args, { env, stdio: ["pipe", openSync(out, "w"), "inherit"] });
  // The child then writes the report of what it has done, and the clean-up below still runs.
  process.on("SIGTERM", () => child.kill()).on("SIGINT", () => {});
  child.stdin?.end(cases.map((each) => JSON.stringify(each)).join("\n"));
  [process.exitCode] = (await once(child, "close")) as [number];

  const report = readFileSync(out, "utf8");
  if (report) console.log({ seed: options.seed, ...(JSON.parse(report) as Report), cases: out });
} finally {
  await model?.close();
  rmSync(folder, { recursive: true });
  await stopPostgres();
}
