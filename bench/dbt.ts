// How long a large dbt project takes to load, and how much of it reaches the prompt. Run with `npx tsx bench/dbt.ts`.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { describeModel } from "../src/semantic/catalogue/describe-model.ts";
import { loadProject } from "../src/semantic/dbt/load-project.ts";
import { planQuery } from "../src/semantic/plan-query.ts";
import { writeProject } from "../tests/semantic/dbt/project.ts";
import { projectOf } from "./targets/dbt-project.ts";

const CONTEXT = {
  dialect: "postgres",
  rights: { admin: true, groups: [], values: {} },
  now: new Date(),
  timeZone: "UTC",
} as const;

function timed<Value>(work: () => Value): [Value, string] {
  const [start, used] = [performance.now(), process.cpuUsage()];
  const value = work();
  const { user, system } = process.cpuUsage(used);
  return [
    value,
    `${((performance.now() - start) / 1e3).toFixed(2)} s (${((user + system) / 1e6).toFixed(2)} s of processor)`,
  ];
}

for (const [models, semantic] of [
  [500, 500],
  [5_000, 500],
  [5_000, 5_000],
] as const) {
  const target = writeProject(mkdtempSync(join(tmpdir(), "footnote-bench-")), projectOf(models, semantic));
  const megabytes = Math.round(statSync(join(target, "manifest.json")).size / 1e6);
  const [{ model }, loading] = timed(() => loadProject(target, CONTEXT));
  rmSync(target, { recursive: true });
  if (!model) throw new Error("The project has no semantic models.");
  const [prompt, describing] = timed(() => describeModel(model));
  const [planned, planning] = timed(() =>
    planQuery(model, { projections: [{ field: "e4__c3" }, { field: "part499" }] }, CONTEXT),
  );
  if (!planned.ok) throw new Error(planned.message);
  console.log(`${models} models, ${semantic} of them semantic, in a manifest of ${megabytes} MB`);
  console.log(`  load ${loading}, first plan ${planning}, catalogue of ${prompt.length} characters in ${describing}`);
}
console.log(`${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}`);
