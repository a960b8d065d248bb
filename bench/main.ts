// Measures Footnote against its targets, and prints the table of docs/measurements.md.
// `npm run bench -- throughput redis` runs only what is named.
import { cpus, loadavg, totalmem } from "node:os";
import { withLifetime } from "../src/cli/lifetime.ts";
import { prepareSites } from "../tests/chaos/prepare-sites.ts";
import { calls } from "./targets/calls.ts";
import { catalogueSize } from "./targets/catalogue-size.ts";
import type { Figure } from "./targets/figure.ts";
import { help } from "./targets/help.ts";
import { latency, plain } from "./targets/latency.ts";
import { ledgerSize } from "./targets/ledger-size.ts";
import { acknowledgement, throughput } from "./targets/load.ts";
import { soak, waiting } from "./targets/memory.ts";
import { billed, prefix } from "./targets/tokens.ts";

const ON_EACH_QUEUE = { latency, plain, throughput, calls, acknowledgement, waiting };
/** These take minutes, so they run on the first queue alone. */
const ON_ONE_QUEUE = { ledgerSize, soak };
const ONCE = { prefix, billed, catalogueSize, help };
const BACKENDS = ["postgres", "redis"] as const;

const words = process.argv.slice(2);
const names = Object.keys({ ...ON_EACH_QUEUE, ...ONCE, ...ON_ONE_QUEUE });
const unknown = words.find((word) => ![...names, ...BACKENDS].includes(word));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. Name any of ${[...names, ...BACKENDS].join(", ")}.`);
  process.exit(2);
}
const chosen = <Name extends string>(all: readonly Name[]) =>
  all.some((name) => words.includes(name)) ? all.filter((name) => words.includes(name)) : all;

const backends = chosen(BACKENDS);
const row = (cells: readonly string[]) => console.log(`| ${cells.join(" | ")} |`);
const cell = (figure: Figure) => `${figure.met ? "" : "**Missed:** "}${figure.found}`;

console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}, load ${loadavg()[0].toFixed(1)}\n`,
);
row(["Measure", "Target", ...backends.map((backend) => `Queue on ${backend}`)]);
row(["---", "---", ...backends.map(() => "---")]);

await withLifetime(async (lifetime) => {
  await prepareSites(lifetime, { durable: true });
  for (const name of chosen(names)) {
    const columns: Figure[][] = [];
    const start = performance.now();
    if (name in ONCE) columns.push(await ONCE[name]());
    else if (name in ON_ONE_QUEUE) columns.push(await ON_ONE_QUEUE[name](backends[0]));
    else for (const backend of backends) columns.push(await ON_EACH_QUEUE[name](backend));
    const otherwise = name in ONCE ? "the same" : "not run";
    for (const [line, { measure, target }] of columns[0].entries()) {
      row([
        measure,
        target,
        ...backends.map((_, column) => (columns[column] ? cell(columns[column][line]) : otherwise)),
      ]);
    }
    console.error(`${name} took ${Math.round((performance.now() - start) / 1_000)} s`);
  }
});
