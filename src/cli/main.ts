#!/usr/bin/env node
import { Argument, Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { useProxies } from "../core/proxy/use-proxies.ts";
import { SetupError } from "../core/setup-error.ts";
import { listOf, messageOf } from "../core/text.ts";
import { ADDRESSES, DIALECTS } from "../engines/dialects.ts";
import { VERSION } from "./version.ts";

const WRONG_USAGE = 2;
const DB_HELP = `a CSV, Excel, Parquet or JSON Lines file, a folder of them, or a database: ${listOf(Object.values(ADDRESSES), "or")}`;

const RUN_STATUSES = [
  "answered",
  "unanswered",
  "declined",
  "failed",
  "cancelled",
  "waiting",
  "running",
  "retracted",
  "erased",
  "thumbs-down",
];

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

// Each command is imported when it runs, so that none pays for the libraries of another.
const program = new Command("footnote")
  .description("A data analyst for Slack and Teams whose every figure is checked and footnoted.")
  .version(VERSION)
  .showHelpAfterError("Add --help for usage.")
  .hook("preAction", () => useProxies(process.env))
  .exitOverride();

let status = 0;
const exitWith = async (command: Promise<number>) => void (status = await command);

type OptionsOf<Run extends (...input: never[]) => unknown> =
  Parameters<Run> extends [...unknown[], infer Last] ? Last : never;

program
  .command("serve")
  .description("run the bot and the workers")
  .addOption(new Option("--role <role>", "which half to run").choices(["all", "bot", "worker"]).default("all"))
  .action(async (options: OptionsOf<typeof import("./serve.ts").serve>) =>
    exitWith((await import("./serve.ts")).serve(options)),
  );

program
  .command("demo")
  .description("chat with a sample shop, or your own data, in the browser")
  .option("--db <url>", DB_HELP)
  .option("--port <port>", "the port on 127.0.0.1 (default: PORT, 3000, or any that is free)", portNumber)
  .option("--as <user>", "ask with the rights of this user id or e-mail address")
  .action(async (options: OptionsOf<typeof import("./demo.ts").demo>) =>
    exitWith((await import("./demo.ts")).demo(options)),
  );

program
  .command("ask")
  .description("ask a question, and print the answer")
  .argument("<question...>")
  .addOption(new Option("--source <name>", "a source in the settings").conflicts("db"))
  .option("--db <url>", DB_HELP)
  .option("--file <path>", "attach a CSV, Excel, Parquet or JSON Lines file; may be repeated", collect)
  .option("--thread <id>", "continue the conversation with this id, or start it")
  .option("--as <user>", "ask with the rights of this user id or e-mail address")
  .option("--workflow <name>", "the workflow to use")
  .option("--profile <name>", "the model profile to use, which the thread then keeps")
  .option("--out <dir>", "where to save chart.png (default: a temporary folder)")
  .option("--json", "print one JSON object")
  .action(async (words: string[], options: OptionsOf<typeof import("./ask.ts").ask>) => {
    if (options.db !== undefined) (await import("./read-ahead.ts")).readAhead(options.db).catch(() => {});
    await exitWith((await import("./ask.ts")).ask(words.join(" "), options));
  });

program
  .command("init")
  .description("write footnote.yml and a drafted semantic model for a database")
  .requiredOption("--db <url>", DB_HELP)
  .option("--name <name>", "what to call the source (default: the database's name)")
  .option("--dir <dir>", "where to write the files (default: here)")
  .option("--dbt <path>", "the target folder of the dbt project that builds it")
  .option("--exclude <patterns...>", "what to leave out: schema.*, table or table.column")
  .action(async (options: OptionsOf<typeof import("./init.ts").init>) =>
    exitWith((await import("./init.ts")).init(options)),
  );

program
  .command("query")
  .description("run a query spec against a source's semantic model")
  .argument("<spec>", "a JSON file, or - for standard input")
  .option("--source <name>", "a source in the settings")
  .option("--as <user>", "query with the rights of this user id or e-mail address")
  .option("--sql", "print the statement and run nothing")
  .option("--json", "print one JSON object")
  .action(async (spec: string, options: OptionsOf<typeof import("./query.ts").query>) =>
    exitWith((await import("./query.ts")).query(spec, options)),
  );

program
  .command("doctor")
  .description("check the settings, databases, model, Slack and Teams, and say how to mend each")
  .option("--channel <id>", "also post a sample answer to this Slack channel, and say what to look at")
  .option("--remove-sample", "with --channel, remove its samples and check nothing")
  .option("--json", "print one JSON object")
  .action(async (options: OptionsOf<typeof import("./doctor.ts").doctor>) =>
    exitWith((await import("./doctor.ts")).doctor(options)),
  );

program
  .command("manifest")
  .description("write the app to upload to Slack or Teams")
  .addArgument(new Argument("<platform>").choices(["slack", "teams"]))
  .option("--url <url>", "Footnote's HTTPS address (Teams: default FOOTNOTE_PUBLIC_URL; Slack: instead of Socket Mode)")
  .option("--app-id <id>", "for Teams, the bot's Microsoft App ID (default: TEAMS_APP_ID)")
  .option("--no-agent", "for Slack, leave out the agent view, which guests cannot use")
  .option("--hear-replies", "for Teams, ask to receive all channel messages, so that a reply needs no mention")
  .option("--out <file>", "where to write it (default: footnote-slack.yml or footnote-teams.zip)")
  .action(async (platform: "slack" | "teams", options: OptionsOf<typeof import("./manifest.ts").manifest>) =>
    exitWith((await import("./manifest.ts")).manifest(platform, options)),
  );

const runs = program
  .command("runs")
  .description("list the latest runs, or show one run's timeline")
  .argument("[id]")
  .option("--limit <count>", "how many to list", wholeNumber, 20)
  .option("--person <user>", "only those of this user id or e-mail address")
  .addOption(new Option("--status <status>", "only those with this status").choices(RUN_STATUSES))
  .option("--source <name>", "only those on this source")
  .option("--since <day>", "only those from this day on, as YYYY-MM-DD")
  .option("--until <day>", "only those up to and including this day")
  .option("--json", "print JSON")
  .action(async (id: string | undefined, options: OptionsOf<typeof import("./runs.ts").runs>) =>
    exitWith((await import("./runs.ts")).runs(id, options)),
  );

program
  .command("eval")
  .description("ask questions whose right SQL is known, and score the answers")
  .argument("<file>", 'JSON lines {"question","sql"}, or - for standard input')
  .addOption(new Option("--source <name>", "a source in the settings").conflicts("db"))
  .option("--db <url>", DB_HELP)
  .option("--as <user>", "ask with the rights of this user id or e-mail address")
  .option("--profile <name>", "the model profile to use")
  .option("--parallel <count>", "how many questions to ask at once", wholeNumber, 4)
  .option("--min-accuracy <share>", "exit with 1 below this share of correct answers: 0.9 or 90%", share)
  .option("--tolerance <share>", "how far numbers may differ, in place of the usual rule: 0.001 or 0.1%", share)
  .option("--verified", "let verified answers be replayed and shown as examples")
  .option("--json", "print one JSON object")
  .action(async (file: string, options: OptionsOf<typeof import("./eval.ts").evaluate>) =>
    exitWith((await import("./eval.ts")).evaluate(file, options)),
  );

runs
  .command("retract")
  .description("replace an answer with a note, and delete its files")
  .argument("<id>")
  .option("--reason <text>", "shown in the note")
  .option("--by <name>", "who the ledger says did it (default: USER)")
  .action(async (id: string, options: OptionsOf<typeof import("./oversight.ts").retractRun>) =>
    exitWith((await import("./oversight.ts")).retractRun(id, options)),
  );

runs
  .command("erase")
  .description("remove a thread's or a person's content from the ledger")
  .option("--thread <id>", "the thread's id, or that of any run in it")
  .option("--person <user>", "a user id or e-mail address")
  .option("--dry-run", "say what would be erased, and change nothing")
  .option("--retract", "also take the answers back in Slack and Teams")
  .option("--by <name>", "who the ledger says did it (default: USER)")
  .option("--json", "print one JSON object")
  // Commander gives --json and --person to `runs`, which has options of those names.
  .action(async (_options, command: Command) =>
    exitWith((await import("./oversight.ts")).eraseRuns(command.optsWithGlobals())),
  );

program
  .command("report")
  .description("print the weekly report: questions, spend, approvals, declines and unknown words")
  .option("--week <day>", "any day of the week, as YYYY-MM-DD (default: last week)")
  .option("--json", "print one JSON object")
  .action(async (options: OptionsOf<typeof import("./oversight.ts").report>) =>
    exitWith((await import("./oversight.ts")).report(options)),
  );

program
  .command("usage")
  .description("print questions and spend, by person and by source")
  .option("--since <day>", "the first day, as YYYY-MM-DD (default: so as to make 30 days)")
  .option("--until <day>", "the last day (default: today)")
  .option("--json", "print one JSON object")
  .action(async (options: OptionsOf<typeof import("./usage.ts").usage>) =>
    exitWith((await import("./usage.ts")).usage(options)),
  );

program
  .command("access")
  .description("say what someone may see, and why")
  .argument("<user>", "a user id or e-mail address")
  .option("--json", "print one JSON object")
  .action(async (user: string, options: OptionsOf<typeof import("./oversight.ts").access>) =>
    exitWith((await import("./oversight.ts")).access(user, options)),
  );

program
  .command("export")
  .description("print verified answers and those with a thumbs down, as questions for eval")
  .option("--source <name>", "only those of this source")
  .addOption(new Option("--only <kind>", "only one kind").choices(["verified", "thumbs-down"]))
  .option("--private", "include answers that went to their askers alone")
  .action(async (options: OptionsOf<typeof import("./export.ts").exportQuestions>) =>
    exitWith((await import("./export.ts")).exportQuestions(options)),
  );

program
  .command("mcp")
  .description("serve other agents over the Model Context Protocol, on standard input and output")
  .addOption(new Option("--source <name>", "serve only this source").conflicts("db"))
  .option("--db <url>", DB_HELP)
  .option("--as <user>", "answer with the rights of this user id or e-mail address")
  .action(async (options: OptionsOf<typeof import("./mcp.ts").mcp>) =>
    exitWith((await import("./mcp.ts")).mcp(options)),
  );

program
  .command("guard")
  .description('check JSON lines {"sql"} on standard input against the statement guard')
  .addOption(new Option("--dialect <dialect>", "the SQL dialect").choices(DIALECTS).makeOptionMandatory())
  .action(async (options: OptionsOf<typeof import("./guard.ts").guard>) =>
    exitWith((await import("./guard.ts")).guard(options)),
  );

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 to 999,999.");
  return Number(text);
}

function share(text: string): number {
  const [, digits, percent] = /^(\d*\.?\d+)(%)?$/.exec(text) ?? [];
  const value = Number(percent ? `${digits}e-2` : digits);
  if (value <= 1) return value;
  throw new InvalidArgumentError("It must be from 0 to 1, or from 0% to 100%.");
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65,535.");
}

// A reader that stops early, as `head` does, is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    status = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    process.stderr.write(`${messageOf(error)}\n`);
    status = error instanceof SetupError ? WRONG_USAGE : 1;
  }
}
process.exitCode = status;
