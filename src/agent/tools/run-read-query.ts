import { z } from "zod";
import { letOthersRun } from "../../core/in-slices.ts";
import { accept } from "../../core/refusal.ts";
import { newlyExposed } from "../../sources/exclude/with-exclusion.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";
import { timelinessOf, withTimeliness } from "../timeliness.ts";
import { statementReading } from "../../facts/sql/reading.ts";
import { definedReading, doubtsAbout, expanded, keysBehind, withDefinedTables } from "../ad-hoc.ts";
import { dayOf } from "../as-evidence.ts";
import { unknownValues } from "../filter-doubts.ts";
import { columnLabels } from "../../facts/column-labels.ts";
import { soundLabels, withLabels } from "./column-labels.ts";
import { runStatement } from "./run-statement.ts";
import { sqlIdentity, sqlInput } from "./sql-input.ts";
import { defineTool, refused } from "./tool.ts";

const LOOK_UP_MS = 2_000;

export const runReadQuery = defineTool({
  name: "run_read_query",
  description:
    "Runs one SELECT statement and stores its result under the next name. A result of more than " +
    `${AGENT_READ_LIMITS.rows.toLocaleString("en-US")} rows is refused rather than cut, so aggregate in SQL. ` +
    "Joining a table to its many side repeats its rows: aggregate before you join, or count distinct keys.",
  input: sqlInput.extend({ columns: columnLabels, stage: z.boolean().optional() }),
  needs: "sql",
  example: {
    sql: "SELECT region, sum(total) AS revenue FROM orders GROUP BY region ORDER BY revenue DESC",
    columns: [{ name: "revenue", label: "Revenue", format: "currency" as const, currency: "USD" }],
  },
  reads: true,
  identity: ({ sql }, run) => sqlIdentity({ sql }, run),
  async run({ sql, columns, stage }, run, call) {
    const { source } = run;
    const sent = expanded(sql, run);
    if (!sent.ok) return refused(sent);
    const statement = { sql, expanded: sent.value };
    const [timeliness, keys] = await Promise.all([timelinessOf(run, statement), keysBehind(sql, run)]);
    return runStatement(
      {
        kind: "sql",
        ...statement,
        staged: stage || undefined,
        async fetch(options) {
          const read = (await newlyExposed(source)) ?? (await source.read(sent.value, options));
          if (!read.ok) return read;
          const doubts = await doubtsAbout(sql, run);
          const raw = { dialect: source.dialect, sql, result: read.value, written: "model" } as const;
          const { labelled, dropped } = soundLabels(columns, raw, run);
          const today = dayOf(run.command.now, run.command.timeZone);
          // Reading the rows, their shape and their account each go over every cell.
          await letOthersRun();
          const result = withLabels(raw, today, labelled);
          const limits = { ...options.limits, timeoutMs: Math.min(options.limits.timeoutMs, LOOK_UP_MS) };
          // A saved query has been seen to work, and may rightly count none of something for months.
          const isNew = run.journal.state().briefing?.speaker.kind === "model";
          const lookUp = async (written: string) => {
            const probe = expanded(written, run);
            return probe.ok ? source.read(probe.value, { ...options, limits }) : probe;
          };
          const unknown = isNew ? await unknownValues(raw, withDefinedTables(sql, run).catalogue, lookUp) : [];
          const timely = withTimeliness(
            {
              result,
              warnings: [...doubts.map(({ warning }) => warning), ...keys.warnings, ...unknown],
              notes: keys.notes,
            },
            timeliness,
          );
          await letOthersRun();
          const { reading, gist } = statementReading({ ...raw, result }, today);
          return accept({
            ...timely,
            facts: { ...timely.facts, gist, reading: [...reading, ...definedReading(sql, run)] },
            advice: [...doubts.map(({ advice }) => advice), ...dropped],
          });
        },
      },
      run,
      call,
    );
  },
});
