import { z } from "zod";
import { accept } from "../../core/refusal.ts";
import { countOf } from "../../core/text.ts";
import { profileStatement } from "../../sources/profile-table.ts";
import { Writer } from "../../facts/writer.ts";
import { findTable } from "../../sources/search-catalogue.ts";
import type { CatalogueTable } from "../../sources/source.ts";
import { roughRows } from "../../sources/table-text.ts";
import { findingsOf } from "../profile-findings.ts";
import { runStatement } from "./run-statement.ts";
import { defineTool, refusedOverData } from "./tool.ts";

export const profileTable = defineTool({
  name: "profile_table",
  description:
    "Counts what each column of a table holds, never showing values. basic: rows and nulls. distribution: also " +
    "distinct, zero and empty. pattern: also text that looks like e-mail, phone, number or date. It uses up a " +
    "result name and can be cited, but is not data.",
  input: z.strictObject({
    table: z.string().min(1).max(300),
    depth: z.enum(["basic", "distribution", "pattern"]).optional(),
  }),
  needs: "sql",
  example: { table: "orders", depth: "distribution" },
  reads: true,
  async run({ table: name, depth: chosen }, run, call) {
    const isAssessment = run.command.workflow === "database-assessment";
    const depth = chosen ?? (isAssessment ? "pattern" : "basic");
    const { source, catalogue } = run;
    const table = findTable(catalogue, name);
    if (!table.ok) return refusedOverData(table, "That table is not in the catalogue.");
    const profile = profileStatement(source.dialect, table.value, depth);
    return runStatement(
      {
        kind: "profile",
        sql: profile.sql,
        async fetch(options) {
          const read = await source.read(profile.sql, options);
          if (!read.ok) return read;
          const result = profile.toResult(read.value);
          const part = profile.partCovered(read.value);
          const warnings = part ? [sampleWarning(table.value, part)] : [];
          if (!isAssessment) return accept({ result, warnings });
          const findings = findingsOf(table.value, result, new Writer(run.language));
          const advice = [findings.length > 0 ? "Findings:" : "No findings.", ...findings.map(({ text }) => text)];
          return accept({
            result,
            warnings,
            advice,
            facts: { findings, profiled: { table: table.value.reference, depth } },
          });
        },
      },
      run,
      call,
    );
  },
});

function sampleWarning(table: CatalogueTable, part: string): string {
  const rows = roughRows(table);
  const size = rows === null ? "" : ` The table has roughly ${countOf(rows, "row")}.`;
  return `The counts for ${table.name} are of a sample, which may not be typical: ${part}.${size}`;
}
