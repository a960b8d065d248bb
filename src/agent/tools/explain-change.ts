import { z } from "zod";
import type { ChartSpec } from "../../../charts/spec.ts";
import { fence } from "../../core/fence.ts";
import { accept, refuse } from "../../core/refusal.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { Writer } from "../../facts/writer.ts";
import { type ChangeSpec, changeInputSchema } from "../../semantic/change/change-input.ts";
import { coverageChecksFor, type Explanation, explainPlanned } from "../../semantic/change/explain-change.ts";
import { planChange } from "../../semantic/change/plan-change.ts";
import { waterfallOf } from "../../semantic/change/describe-change.ts";
import { wallText } from "../../semantic/freshness/data-age.ts";
import { keysInScans } from "../../semantic/trusted-keys.ts";
import { orRefusal } from "../../semantic/spec/rejection.ts";
import type { ReadOptions } from "../../sources/source.ts";
import { asEvidence } from "../as-evidence.ts";
import type { Read } from "../events.ts";
import { gapsIn, hintsFor } from "../read-planned.ts";
import { previewResult } from "../result-preview.ts";
import { stretchRemarks, timelinessOf } from "../timeliness.ts";
import { semanticsOf } from "../context.ts";
import { runStatement } from "./run-statement.ts";
import { defineTool, refusedOverData, type ToolOutcome } from "./tool.ts";

const NOT_EXPLAINED = "The change was not explained.";

export const explainChangeTool = defineTool({
  name: "explain_change",
  description:
    "For why a measure rose, fell or changed. Compares a period with an earlier one across every dimension, and stores " +
    "the members that stand out beyond chance under the next name. It finds where a change happened, never its cause.",
  input: changeInputSchema,
  shownAs: changeInputSchema.extend({
    filters: z.array(z.record(z.string(), z.unknown())).optional().describe("As in a spec"),
  }),
  needs: "semantics",
  example: { measure: "Revenue", period: "last_month" },
  reads: true,
  async run(input, run, call) {
    const semantics = semanticsOf(run);
    const plan = orRefusal(() => planChange(semantics.model, input, semantics.context));
    if (!plan.ok) return refusedOverData(plan, NOT_EXPLAINED);
    const { whole, covered, measure } = plan.value;
    const timeliness = await timelinessOf(run, {
      sql: whole.sql,
      extent: {
        ...whole.extent,
        from: wallText(plan.value.periods.before.from),
        to: wallText(plan.value.periods.after.to),
      },
    });
    const aged = stretchRemarks(timeliness);
    const keys = await semantics.checkKeys(keysInScans(plan.value.aggregation.scans));
    const warnings = [...aged.warnings, ...whole.cautions, ...keys.warnings, ...(await hintsFor(whole, semantics))];
    const spec: ChangeSpec = { explain_change: { ...input, measure: measure.name, filters: whole.spec.filters } };

    const outcomes: ToolOutcome[] = [];
    async function read(sql: string) {
      const fetch = async (options: ReadOptions) => {
        const rows = await run.source.read(sql, options);
        return rows.ok ? accept({ result: rows.value }) : rows;
      };
      const outcome = await runStatement({ kind: "spec", sql, spec, covered, fetch }, run, call);
      outcomes.push(outcome);
      return outcome.result ? accept(outcome.result) : refuse(outcome.code ?? "", outcome.text);
    }
    const w = new Writer(run.language);
    const explained = await explainPlanned(plan.value, read, w);
    if (explained.ok) warnings.push(...(await gapsIn(coverageChecksFor(plan.value, semantics.context), read)));
    run.signal.throwIfAborted();

    const databaseMs = outcomes.reduce((total, outcome) => total + (outcome.databaseMs ?? 0), 0);
    const [first] = outcomes;
    if (first && first.code !== null) return first;
    if (!explained.ok) {
      const message = [explained.message, ...warnings].join(" ");
      return { ...refusedOverData({ ...explained, message }, NOT_EXPLAINED), databaseMs };
    }
    if (first?.effect?.kind !== "read") throw new Error("A change was explained without a read.");
    const told = readOf(explained.value, first.effect.read);
    const freshness = timeliness.ages.length > 0 && { freshness: timeliness.ages };
    const stored = {
      ...told,
      ...freshness,
      warnings,
      notes: [...aged.notes, ...told.notes, ...keys.notes],
      ms: databaseMs,
    };
    const { result } = explained.value;
    return {
      code: null,
      text: textFor(stored, result, waterfallOf(asEvidence(stored, result, run.command), w)),
      effect: { kind: "read", read: stored },
      result,
      databaseMs,
    };
  },
});

/** The drill-down's figures are in no cell, so the server tells them to the reader itself, as a note. */
function readOf({ result, shape, sql, reading, gist, notes, drillDown }: Explanation, first: Read): Read {
  return {
    ...first,
    sql: sql.join(";\n\n"),
    columns: result.columns,
    types: result.types,
    rowCount: result.rows.length,
    shape,
    reading,
    gist,
    notes: [...(drillDown ? [drillDown.sentence] : []), ...notes],
  };
}

function textFor({ name, reading, warnings, notes }: Read, result: ResultSet, chart: ChartSpec | null): string {
  const finding = { chart, facts: ["change", "explanation"].map((kind) => ({ kind, result: name })) };
  return [
    previewResult(name, result),
    "The reader is shown these notes. Do not repeat their figures.",
    fence("notes", [...reading, ...warnings, ...notes].join("\n")),
    'This chart and these facts fit the result. If the question assumes a fall, give the first "test": "<", and for a rise ">".',
    fence("finding", JSON.stringify(finding)),
  ].join("\n");
}
