import { z } from "zod";
import { letOthersRun } from "../../core/in-slices.ts";
import { accept } from "../../core/refusal.ts";
import type { GivenTable } from "../../engines/reader-protocol.ts";
import { readGiven, tablesWanted, WORKSPACE_DIALECT as dialect } from "../../engines/workspace.ts";
import { columnLabels } from "../../facts/column-labels.ts";
import { statementReading } from "../../facts/sql/reading.ts";
import { statementShape } from "../../facts/sql/statement-shape.ts";
import { guardStatement } from "../../sources/guard.ts";
import { STAGED_LIMITS } from "../../sources/source.ts";
import { statementKey } from "../../sources/tokenize.ts";
import { createTurns } from "../../sources/turns.ts";
import { asEvidence, dayOf } from "../as-evidence.ts";
import type { AgentContext } from "../context.ts";
import { badSums } from "../workspace/bad-sums.ts";
import { findInputs, type Input } from "../workspace/find-inputs.ts";
import {
  lineageOf,
  remarksOf,
  tablesBehind,
  withInherited,
  withInheritedAccount,
  withInheritedScope,
} from "../workspace/inherit.ts";
import { tablesOf } from "../workspace/input-origins.ts";
import { repeatedRows } from "../workspace/repeated-rows.ts";
import { withUnfinished } from "../workspace/unfinished.ts";
import { soundLabels, withLabels } from "./column-labels.ts";
import { runStatement } from "./run-statement.ts";
import { defineTool, refused, refusedOverData } from "./tool.ts";

/** In one process. Each may take a gibibyte of memory. */
const turns = createTurns(2);

export const combine = defineTool({
  name: "combine",
  description:
    "Runs DuckDB SQL over results (r1, r2, …) and attached files, and gives the next result. For what no one read gives, " +
    `such as cohorts. A read with stage: true keeps up to ${STAGED_LIMITS.rows.toLocaleString("en-US")} rows for it, unseen.`,
  input: z.strictObject({
    sql: z.string(),
    columns: columnLabels,
    renamed: z.record(z.string(), z.string()).optional(),
  }),
  // Only a saved query has `renamed`.
  shownAs: z.strictObject({ sql: z.string(), columns: z.array(z.record(z.string(), z.string())).optional() }),
  example: {
    sql: 'SELECT "Region", "Revenue" / goal AS met FROM r1 JOIN r2 USING ("Region")',
    columns: [{ name: "met", label: "Of goal", format: "percent" as const }],
  },
  reads: true,
  identity: ({ sql, renamed }) => JSON.stringify([statementKey(dialect, sql), renamed]),
  async run({ sql, columns, renamed = {} }, run, call) {
    const guarded = await guardStatement(dialect, sql);
    if (!guarded.ok) return refused(guarded);
    const found = await findInputs(await tablesWanted(sql), new Map(Object.entries(renamed)), run);
    if (!found.ok) return refusedOverData(found, "The statement was not run.");
    const inputs = found.value;
    const uses = Object.fromEntries(inputs.map(({ written, read }) => [written, read.name]));
    const lineage = lineageOf(inputs);
    const inWorkspace: AgentContext = { ...run, inTurn: (signal, read) => turns.take(signal, read) };
    return runStatement(
      {
        kind: "sql",
        sql,
        uses,
        guarded: [],
        tables: tablesBehind(inputs),
        covered: lineage.some(({ covered, source }) => covered && !source),
        async fetch(options) {
          const readInputs = (statement: string) =>
            withGiven(inputs, (given) => readGiven(statement, given, { ...options, signal: run.signal }));
          const read = await readInputs(sql);
          if (!read.ok) return read;
          const used = inputs.flatMap(({ read, rows }) =>
            "columns" in rows ? { read, result: rows, shape: asEvidence(read, rows, run.command).shape } : [],
          );
          // Several of these steps go over every cell of an input.
          await letOthersRun();
          const today = dayOf(run.command.now, run.command.timeZone);
          const raw = {
            dialect,
            sql,
            result: read.value,
            written: "model",
            tables: tablesOf({ uses, inputs: lineage }),
          } as const;
          const { labelled, dropped } = soundLabels(columns, raw, run);
          const { warnings, notes, freshness } = remarksOf(inputs);
          const rows = withLabels({ ...raw, result: withInherited(read.value, used) }, today, labelled);
          await letOthersRun();
          const { result, periodNotes } = withUnfinished({ sql, result: rows }, used, run.command);
          await letOthersRun();
          const statement = { ...raw, result };
          const shape = withInheritedScope(statementShape(statement, today), used, used.length < inputs.length);
          const account = withInheritedAccount(statementReading(statement, today), inputs);
          const doubts = [...badSums(sql, used), ...(await repeatedRows(sql, inputs, readInputs))];
          return accept({
            result,
            warnings: [...warnings, ...doubts.map(({ warning }) => warning)],
            notes: [...new Set([...notes, ...periodNotes])],
            advice: [...doubts.map(({ advice }) => advice), ...dropped],
            facts: { inputs: lineage, shape, ...account, freshness },
          });
        },
      },
      inWorkspace,
      call,
    );
  },
});

/** The inputs as the engine takes them, with each file on disk for as long as `use` takes. */
function withGiven<Value>(
  [first, ...rest]: readonly Input[],
  use: (given: GivenTable[]) => Promise<Value>,
): Promise<Value> {
  if (!first) return use([]);
  const { written: name, rows } = first;
  const add = (table: GivenTable) => withGiven(rest, (given) => use([table, ...given]));
  return "columns" in rows ? add({ name, result: rows }) : rows.onDisk((path) => add({ name, path }));
}
