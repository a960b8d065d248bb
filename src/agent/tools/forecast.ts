import { z } from "zod";
import { inGist } from "../../core/account.ts";
import { fence } from "../../core/fence.ts";
import { Writer } from "../../facts/writer.ts";
import { forecastResult } from "../../forecast/forecast-result.ts";
import { asEvidence } from "../as-evidence.ts";
import type { Read } from "../events.ts";
import { previewResult } from "../result-preview.ts";
import { isDataRead } from "../run-state.ts";
import { typedColumnNames } from "../typed-in.ts";
import { findResult, inFull } from "./evidence.ts";
import { defineTool, refused, refusedOverData } from "./tool.ts";

const MOST_PERIODS = 200;

const offered = z.strictObject({
  result: z.string(),
  column: z.string().optional(),
  periods: z.int().min(1).max(MOST_PERIODS),
});

export const forecastTool = defineTool({
  name: "forecast",
  description:
    "The only way to predict. From a result with years of one amount by period, it stores estimates, to so many periods " +
    "past the current one, under the next name. Present that as a line, with the fact forecast.",
  input: offered.extend({ after: z.int().min(0).max(MOST_PERIODS).optional() }),
  shownAs: offered,
  example: { result: "r1", periods: 6 },
  reads: true,
  async run({ result: named, ...request }, run, { resultName: name }) {
    const found = await findResult(inFull(named, run), run);
    if (!found.ok) return refused(found);
    const { read: history, result: rows } = found.value;
    const typed = typedColumnNames(history, rows);
    if (!isDataRead(history) || typed.some((column) => column === (request.column ?? column)))
      return refused({
        code: "NOT_A_TIME_SERIES",
        message: `${history.name} was not read from the data. Read the history first.`,
      });
    const made = forecastResult(asEvidence(history, rows, run.command), request, new Writer(run.language));
    if (!made.ok) return refusedOverData(made, "No forecast was made. If it cannot be mended, decline and say why.");

    const { result, shape, reading, warnings, notes } = made.value;
    const read: Read = {
      ...history,
      name,
      // Run again, the history's own spec would give no estimates.
      spec: history.spec === undefined ? undefined : { forecast: { ...request, history: history.spec } },
      columns: result.columns,
      types: result.types,
      rowCount: result.rows.length,
      ms: 0,
      shape,
      reading: [...history.reading, reading],
      ...(history.gist && { gist: [...history.gist, inGist(reading)] }),
      warnings: [...history.warnings, ...warnings],
      // No unfinished period was used.
      notes: [...history.notes.filter((note) => !rows.unfinished?.some(({ label }) => note.includes(label))), ...notes],
    };
    const remarks = fence("notes", [reading, ...read.warnings, ...read.notes].join("\n"));
    return { code: null, text: `${previewResult(name, result)}\n${remarks}`, effect: { kind: "read", read }, result };
  },
});
