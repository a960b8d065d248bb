// The longest that `serve` is deaf while it does heavy work. Run with `npx tsx bench/event-loop.ts [words of a case]`.
import { writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createSite } from "../tests/chaos/site.ts";
import { writeProject } from "../tests/semantic/dbt/project.ts";
import { wideModel } from "../tests/semantic/support/wide-model.ts";
import startPostgres from "../tests/support/global-setup.ts";
import { present, query, read } from "../tests/support/shop.ts";
import { projectOf } from "./targets/dbt-project.ts";

const TARGET_MS = 250;
const SIZES = [1, 10];
const PATIENCE_MS = 120_000;

const range = (count: number) => Array.from({ length: count }, (_, at) => at);
const TABLES = range(490).map(
  (
    n,
  ) => `create view table_${n} as select id, 1 as parent_id, now() as created_at, now() as shipped_at, now() as due_at,
    name, country as region, 'open' as status, 'web' as channel, phone as owner, 2 as price, 3 as quantity from customers;`,
);

const SERIES = range(8).map((n) => `s${n}`);
const READINGS = `create table readings as select date '2010-01-01' + n as day,
  ${SERIES.map((name, n) => `round(${n * 50} + 40 * random()) as ${name}`).join(", ")} from generate_series(1, 5000) n;`;

const stopPostgres = await startPostgres();
const site = await createSite({ sql: READINGS + TABLES.join("\n"), recordRequests: false });
const { slack } = site;
const served = await site.serve("all", {
  NODE_OPTIONS: `--import=${new URL("targets/stalls.mjs", import.meta.url).href} ${process.env["BENCH_NODE_OPTIONS"] ?? ""}`,
});
let [probes, reloads] = [0, 0];

async function until(what: string, holds: () => boolean | Promise<boolean>) {
  for (const start = Date.now(); !(await holds()); await sleep(50)) {
    if (Date.now() - start > PATIENCE_MS) throw new Error(`${what}:\n${served.output.stderr.slice(-2_000)}`);
  }
}

async function longestStall(): Promise<number> {
  served.child.kill("SIGUSR2");
  return Number((await served.printed(new RegExp(`stall ${++probes} (\\d+)\\n`)))[1]);
}

async function send(event: object) {
  await slack.deliver(event, served.events, { timeoutMs: PATIENCE_MS });
  const owed = "select from footnote.runs left join footnote.deliveries on id = run_id where settled is not true";
  await until("A run did not settle", async () => (await site.query(owed)).length === 0);
}

/** Asks in a new thread, and gives what reads its messages. A case counts only if the first `says` what it should. */
async function ask(text: string, script: object[][], says: RegExp) {
  site.model.setScript(script);
  const event = slack.mention(text);
  await send(event);
  const messages = () => slack.answers(event.channel, event.ts);
  if (!says.test(messages()[0].reading)) throw new Error(`“${text}” got: ${messages()[0].reading.slice(0, 500)}`);
  return messages;
}

const counted = (result: string) => ({ name: "compose_report", input: { facts: [{ kind: "count", result }] } });
const show = (sql: string, chart?: object) => [[read(sql)], [present("r1", chart), counted("r1")]];

async function reload(shop: object) {
  const applied = () => (served.output.stdout + served.output.stderr).split("Settings reloaded").length;
  const before = applied();
  site.configure({ shop: { ...shop, description: `Version ${++reloads}` } });
  await until("The settings were not reloaded", () => applied() > before);
}

interface Case {
  readonly name: string;
  /** The size, and the work that is measured. */
  readonly at: (times: number) => [string, () => Promise<unknown>];
}

const rowsOf = (count: number) =>
  `select n as id, date '2020-01-01' + n % 900 as day, n * 1.25 as amount, md5(n::text) as note from generate_series(1, ${count}) n`;

const CASES: Case[] = [
  {
    name: "A line chart",
    at: (times) => [
      `8 × ${500 * times} points`,
      async () => {
        const sql = `select * from readings order by day limit ${500 * times}`;
        const messages = await ask(
          "Draw it",
          show(sql, { type: "line", x: "day", y: SERIES, caption: "Lines" }),
          /00 /,
        );
        if (messages()[0].images.length !== 1)
          throw new Error(`No chart was drawn: ${messages()[0].reading.slice(0, 500)}`);
      },
    ],
  },
  {
    name: "A wide result",
    at: (times) => [
      `${500 * times} rows × 200 columns`,
      () => {
        const columns = range(200).map((n) => `n * ${n + 1} % 997 as c${n}`);
        return ask(
          "Show it",
          show(`select ${columns.join(", ")} from generate_series(1, ${500 * times}) n`),
          /00 rows/,
        );
      },
    ],
  },
  {
    name: "A JSON cell",
    at: (times) => [
      `${(0.3 * times).toFixed(1)} MB`,
      () => {
        const items = `jsonb_agg(jsonb_build_object('id', n, 'note', md5(n::text)))`;
        return ask("Show it", show(`select ${items} as items from generate_series(1, ${5_000 * times}) n`), /note/);
      },
    ],
  },
  {
    name: "A staged read, combined",
    at: (times) => [
      `${10_000 * times} rows`,
      () => {
        const staged = { name: "run_read_query", input: { sql: rowsOf(10_000 * times), stage: true } };
        const combine = { name: "combine", input: { sql: "select day, sum(amount) as amount from r1 group by 1" } };
        return ask(
          "Add it up",
          [
            [staged, combine],
            [present("r2"), counted("r2")],
          ],
          /900/,
        );
      },
    ],
  },
  {
    name: "A hand-over",
    at: (times) => [
      `${10_000 * times} rows`,
      async () => {
        const offer = { name: "present_answer", input: { result: "r1", fullSql: rowsOf(10_000 * times) } };
        const messages = await ask("Export it", [[read(rowsOf(3))], [offer, counted("r1")]], /3 /);
        await send(slack.press(messages()[0], "Run in full"));
        await until("No file came", () => messages().some(({ files }) => files));
      },
    ],
  },
  {
    name: "A model file: reload, help and four questions",
    at: (times) => [
      `${490 * times} fields`,
      async () => {
        const semantic = `wide-${times}.yml`;
        writeFileSync(join(site.folder, semantic), wideModel(49 * times));
        await reload({ semantic });
        const told = slack.ephemerals.length;
        await send(slack.mention("help"));
        await until("No help came", () => slack.ephemerals.length > told);
        await ask("amount 7 by region 2", [], /USA/);
        const spec = { projections: [{ field: "Region 2" }, { field: "Amount 7" }] };
        for (const text of ["cost by region", "amount by region", "How is business?"])
          await ask(text, [[query(spec)], [present("r1"), counted("r1")]], /USA/);
      },
    ],
  },
  {
    name: "A dbt project: reload and a question",
    at(times) {
      const dbt = writeProject(join(site.folder, `target-${times}`), projectOf(500 * times, 50 * times));
      return [
        `${500 * times} models, ${50 * times} semantic`,
        () => reload({ dbt }).then(() => ask("How is business?", show(rowsOf(3)), /3 /)),
      ];
    },
  },
];

try {
  console.log(`${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}\n`);
  console.log("| Work | Usual size | Longest stall | Ten times that | Longest stall |\n|---|---|---|---|---|");
  for (const { name, at } of CASES.filter((each) => new RegExp(process.argv[2] ?? "", "i").test(each.name))) {
    const cells = [name];
    for (const times of SIZES) {
      const [size, work] = at(times);
      await longestStall();
      await work();
      const ms = await longestStall();
      if (ms > TARGET_MS) process.exitCode = 1;
      cells.push(size, `${ms} ms`);
    }
    console.log(`| ${cells.join(" | ")} |`);
  }
} finally {
  await served.stop();
  await site.remove();
  await stopPostgres();
}
