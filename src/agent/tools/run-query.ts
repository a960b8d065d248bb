import { z } from "zod";
import { accept } from "../../core/refusal.ts";
import { planQuery } from "../../semantic/plan-query.ts";
import { querySpecSchema } from "../../semantic/spec/query-spec.ts";
import { hintsFor, readPlanned } from "../read-planned.ts";
import { timelinessOf, withTimeliness } from "../timeliness.ts";
import { semanticsOf } from "../context.ts";
import { readOptions, runStatement } from "./run-statement.ts";
import { defineTool, refusedOverData } from "./tool.ts";

export const runQuery = defineTool({
  name: "run_query",
  description: "Runs a query spec over the defined metrics, and stores its result under the next name.",
  input: z.strictObject({ spec: z.unknown(), stage: z.boolean().optional() }),
  shownAs: z.strictObject({ spec: querySpecSchema, stage: z.boolean().optional() }),
  needs: "semantics",
  example: { spec: { projections: [{ field: "Region" }, { field: "Revenue", order_by: "desc" }] } },
  reads: true,
  async run({ spec, stage }, run, call) {
    const semantics = semanticsOf(run);
    const plan = planQuery(semantics.model, spec, semantics.context);
    if (!plan.ok) return refusedOverData(plan, "The spec was not run.");
    const planned = plan.value;
    const [hints, keys] = await Promise.all([hintsFor(planned, semantics), semantics.checkKeys(planned.trustedKeys)]);
    const { sql, covered, reading } = planned;
    const timeliness = await timelinessOf(run, planned);
    const staged = stage || undefined;
    const read = (statement: string) => run.source.read(statement, readOptions(run, { staged }));
    // The reader sets a limit only for a ranking that it was asked for.
    const speaker = run.journal.state().briefing?.speaker;
    const isLimitAsked = speaker?.kind === "reader" || (speaker?.kind === "verified" && Boolean(speaker.reading));
    return runStatement(
      {
        kind: "spec",
        sql,
        spec: planned.spec,
        staged,
        covered,
        reading,
        async fetch() {
          const rows = await readPlanned(planned, { semantics, read, hints, keys, isLimitAsked });
          if (!rows.ok) return rows;
          const timely = withTimeliness(rows.value, timeliness);
          return accept({
            ...timely,
            facts: {
              ...timely.facts,
              shape: rows.value.shape,
              gist: planned.gist,
              ...(planned.corrections.length > 0 && { corrected: true }),
            },
          });
        },
      },
      run,
      call,
    );
  },
});
