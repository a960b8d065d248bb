import { accept } from "../../core/refusal.ts";
import type { Driver, DriverSettings } from "../driver.ts";
import { CATALOGUE_SQL, toTables } from "./catalogue.ts";
import { toResultSet } from "./cells.ts";
import { ancestorsSql, toPlan, withAncestors } from "./plan.ts";
import { openPool } from "./pool.ts";
import { replicaLag } from "./replica-lag.ts";
import { SURVEY_SQL, toSurvey } from "./survey.ts";

export function openDriver(url: string, settings: DriverSettings): Driver {
  const pool = openPool(url, settings);
  return {
    async tables(options) {
      // The planner overrates this query and would spend seconds compiling it.
      const raw = await pool.run(CATALOGUE_SQL, { ...options, settings: { jit: "off" } });
      return raw.ok ? accept(toTables(raw.value.rows)) : raw;
    },
    async survey(options) {
      const raw = await pool.run(SURVEY_SQL, { ...options, settings: { jit: "off" } });
      return raw.ok ? accept(toSurvey(raw.value.rows)) : raw;
    },
    async read(sql, options) {
      const raw = await pool.run(sql, options);
      return raw.ok ? accept(toResultSet(raw.value)) : raw;
    },
    async stream(sql, options, sink) {
      const rest = await pool.run(sql, { ...options, drain: (batch) => sink(toResultSet(batch)) });
      if (!rest.ok) return rest;
      void sink(toResultSet(rest.value));
      return accept(null);
    },
    async plan(sql, options) {
      // A leading semicolon is harmless before a SELECT, but not after EXPLAIN.
      const raw = await pool.run(`EXPLAIN (VERBOSE, FORMAT JSON) ${sql.replace(/^[\s;]+/, "")}`, options);
      if (!raw.ok) return raw;
      const plan = toPlan(raw.value.rows[0]?.[0] ?? "");
      const lookUp = ancestorsSql(plan);
      if (lookUp === null) return accept(plan);
      const ancestors = await pool.run(lookUp, options);
      return ancestors.ok ? accept(withAncestors(plan, ancestors.value.rows)) : ancestors;
    },
    isStandby: () => pool.isStandby(),
    replicaLag: (options) => replicaLag((sql) => pool.run(sql, options)),
    close: () => pool.close(),
  };
}
