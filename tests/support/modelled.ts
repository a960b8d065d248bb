import { readFileSync } from "node:fs";
import { NO_RIGHTS } from "../../src/access/rights.ts";
import { finishResult } from "../../src/semantic/finish-result.ts";
import { modelChecks } from "../../src/semantic/model-checks.ts";
import { modelTraps } from "../../src/semantic/model-traps.ts";
import { parseSemanticModel } from "../../src/semantic/model/parse-model.ts";
import { planQuery } from "../../src/semantic/plan-query.ts";
import { openSource } from "../../src/sources/open-source.ts";
import { AGENT_READ_LIMITS, type SourceLocation } from "../../src/sources/source.ts";

function valueOf(outcome) {
  if (!outcome.ok) throw new Error(outcome.message);
  return outcome.value;
}

/** A database with the model in a file, to ask through the planner and to check with SQL. */
export function openModelled(location: SourceLocation, modelPath: string, now = new Date()) {
  const source = openSource({ name: "modelled", location });
  const model = valueOf(parseSemanticModel(readFileSync(modelPath, "utf8"), modelPath));
  const options = { limits: { ...AGENT_READ_LIMITS, timeoutMs: 50_000 }, timeZone: "UTC" };

  async function run(spec: object) {
    const catalogue = valueOf(await source.catalogue());
    const context = { dialect: location.dialect, rights: NO_RIGHTS, now, timeZone: "UTC", catalogue };
    const planned = valueOf(planQuery(model, spec, context));
    return { ...planned, rows: finishResult(planned, valueOf(await source.read(planned.sql, options))).result.rows };
  }
  const query = async (spec: object) => (await run(spec)).rows;

  return {
    model,
    run,
    query,
    /** The rows of these fields, under these filters. */
    fields: (names: string[], ...filters: object[]) =>
      query({ projections: names.map((field) => ({ field })), filters }),
    sql: async (sql: string) => valueOf(await source.read(sql, options)).rows,
    async failedChecks() {
      const failed: string[] = [];
      for (const { what, sql, expect } of modelChecks(model, location.dialect, valueOf(await source.catalogue()))) {
        const read = await source.read(sql, options);
        if (!read.ok) failed.push(`${what}: ${read.message}`);
        else if (expect === "no-rows" && read.value.rows.length > 0) failed.push(what);
      }
      return failed;
    },
    /** What `doctor` would warn of. */
    async trapWarnings() {
      const warnings: string[] = [];
      for (const { sql, judge } of modelTraps(model, valueOf(await source.catalogue())))
        warnings.push(...[judge(sql ? valueOf(await source.read(sql, options)).rows : []) ?? []].flat());
      return warnings;
    },
    close: () => source.close(),
  };
}
