import { accept } from "../../core/refusal.ts";
import { newlyExposed } from "../../sources/exclude/with-exclusion.ts";
import { fanOutsIn } from "../../sources/fan-out.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";
import { timelinessOf, withTimeliness } from "../timeliness.ts";
import { runStatement } from "./run-statement.ts";
import { sqlIdentity, sqlInput } from "./sql-input.ts";
import { defineTool } from "./tool.ts";

export const runReadQuery = defineTool({
  name: "run_read_query",
  description:
    "Runs one read-only statement and stores its result under the next name (r1, r2, …). A result of more than " +
    `${AGENT_READ_LIMITS.rows.toLocaleString("en-US")} rows is refused rather than cut, so aggregate in SQL. ` +
    "Joining a table to its many side repeats its rows: aggregate before you join, or count distinct keys.",
  input: sqlInput,
  needs: "sql",
  example: { sql: "SELECT region, sum(total) AS revenue FROM orders GROUP BY region ORDER BY revenue DESC" },
  reads: true,
  identity: sqlIdentity,
  async run({ sql }, run, call) {
    const { source, catalogue } = run;
    const timeliness = await timelinessOf(run, sql);
    return runStatement(
      {
        kind: "sql",
        sql,
        async fetch(options) {
          const read = (await newlyExposed(source)) ?? (await source.read(sql, options));
          if (!read.ok) return read;
          const fanOuts = await fanOutsIn(catalogue, sql);
          const warnings = fanOuts.map(({ warning }) => warning);
          return accept({
            ...withTimeliness({ result: read.value, warnings }, timeliness),
            advice: fanOuts.map(({ advice }) => advice),
          });
        },
      },
      run,
      call,
    );
  },
});
