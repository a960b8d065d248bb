import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadProject } from "../../../src/semantic/dbt/load-project.ts";
import type { SemanticModel } from "../../../src/semantic/model/model.ts";
import { planQuery } from "../../../src/semantic/plan-query.ts";
import { duckDbWith } from "../../engines/duckdb/support.ts";
import { DATA, loadPublicDatabase } from "../../support/public-data.ts";
import { CONTEXT, type Engine, engineAt } from "../support/engines.ts";
import { casesIn, differences, valuesOf, withInserts } from "./metricflow.ts";

const folderOf = (project: string) => join(DATA ?? "", "dbt", project);

function modelIn(target: string): SemanticModel {
  const { model } = loadProject(target, CONTEXT);
  if (!model) throw new Error(`${target} has no semantic models.`);
  return model;
}

const ENGINES: Record<string, (project: string) => Promise<Engine>> = {
  async PostgreSQL(project) {
    const database = await loadPublicDatabase(`dbt/${project}/data.postgres.sql`);
    return engineAt({ dialect: "postgres", url: await database.readerUrl() }, () => database.drop());
  },
  async DuckDB(project) {
    const dump = readFileSync(join(folderOf(project), "data.postgres.sql"), "utf8");
    const { location, drop } = await duckDbWith(() => withInserts(dump));
    return engineAt(location, drop);
  },
};

const specOf = (metric: string, groups: readonly string[]) => ({
  projections: [...groups, metric].map((field) => ({ field })),
});

describe.skipIf(!DATA)("MetricFlow's own answers", () => {
  it.each(Object.entries(ENGINES))(
    "are reproduced or refused on %s, as often as the docs say",
    async (name, open) => {
      const contradicted: string[] = [];
      const refused: string[] = [];
      let answers = 0;
      for (const project of ["metricflow-simple", "acme-insurance"]) {
        const [model, engine] = [modelIn(join(folderOf(project), "target")), await open(project)];
        onTestFinished(() => engine.close());
        for (const { metric, group_by: groups, rows } of casesIn(folderOf(project))) {
          if (!rows) continue;
          answers++;
          const spec = specOf(metric, groups);
          if (!planQuery(model, spec, CONTEXT).ok) {
            refused.push(metric);
            continue;
          }
          const [first] = differences(valuesOf(rows), valuesOf((await engine.ask(model, spec)).result.rows));
          if (first) contradicted.push(`${metric} by ${groups.join()}: ${first}`);
        }
      }
      expect(contradicted).toEqual([]);
      expect([...new Set(refused)]).toEqual([
        "visit_buy_conversion_rate_with_monthly_conversion",
        "bookings_offset_alien_day",
        "bookings_mom",
        "bookings_yoy",
        "bookings_alien_day_over_alien_day",
      ]);
      const docs = readFileSync(new URL("../../../docs/measurements.md", import.meta.url), "utf8");
      expect(docs).toContain(`| ${name} | ${answers} | ${answers - refused.length} | ${refused.length} | 0 |`);
    },
    300_000,
  );

  it("plans the same SQL from the format without measures", () => {
    const project = folderOf("metricflow-simple");
    const target = mkdtempSync(join(tmpdir(), "footnote-dbt-"));
    onTestFinished(() => rmSync(target, { recursive: true }));
    for (const file of ["manifest.json", "catalog.json"]) cpSync(join(project, "target", file), join(target, file));
    // MetricFlow wrote this file, and left the measures in it.
    const measures = /^(?:(?:base_|conversion_)?measure|(?:input_)?measures)$/;
    const flattened: unknown = JSON.parse(
      readFileSync(join(project, "semantic_manifest.flattened.json"), "utf8"),
      (key, value: unknown) => (measures.test(key) ? undefined : value),
    );
    writeFileSync(join(target, "semantic_manifest.json"), JSON.stringify(flattened));

    const [older, newer] = [modelIn(join(project, "target")), modelIn(target)];
    const sqlOf = (model: SemanticModel, metric: string) => {
      const planned = planQuery(model, specOf(metric, ["metric_time__month"]), CONTEXT);
      return planned.ok ? planned.value.sql : planned.message;
    };
    const metrics = [...older.fields.values()].flatMap(({ dbt, name }) => (dbt?.place ? name : []));
    expect(newer.dbt?.leftOut).toEqual(older.dbt?.leftOut);
    // MetricFlow has rewritten this count as the sum that it stands for.
    expect(metrics.filter((metric) => sqlOf(older, metric) !== sqlOf(newer, metric))).toEqual(["referred_bookings"]);
  });
});
