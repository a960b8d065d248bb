import { checkChart } from "../../charts/check-chart.ts";
import { chartSpecSchema } from "../../charts/spec.ts";
import type { ResultSet } from "../../src/core/result-set.ts";
import { type QuestionContext, readQuestion } from "../../src/reader/read-question.ts";
import type { Reading } from "../../src/reader/reading.ts";
import { writeFinding } from "../../src/reader/write-finding.ts";
import type { SemanticModel } from "../../src/semantic/model/model.ts";
import { MOST_VALUES, valuesQuery } from "../../src/semantic/values.ts";
import type { Dialect } from "../../src/sources/source.ts";
import { CONTEXT, type Engine, valueOf } from "../semantic/support/engines.ts";

/** A reader's context, with the values that the database has. */
export async function contextOn(engine: Engine, model: SemanticModel, now: Date): Promise<QuestionContext> {
  const values = new Map<string, string[]>();
  for (const field of model.fields.values()) {
    if (field.kind !== "dimension" || !field.values) continue;
    const { sql } = valueOf(valuesQuery(model, field.name, { ...CONTEXT, dialect: engine.source.dialect }));
    const { rows } = await engine.read(sql);
    if (rows.length <= MOST_VALUES)
      values.set(
        field.name,
        rows.map(([value]) => String(value)),
      );
  }
  return { model, values, now, timeZone: "UTC", previous: null, inThread: false };
}

interface Read {
  readonly result: ResultSet;
  readonly sql: string;
  readonly dialect: Dialect;
}

/** A finding as a person sees it. It throws for whatever `present_answer` or `compose_report` would refuse. */
export function shown(question: string, reading: Reading, read: Read, context: QuestionContext) {
  const { chart, claims, assumptions } = writeFinding(reading, read.result, context);
  const evidence = {
    cited: [{ ...read, name: "r1", written: "server" as const }],
    question,
    today: context.now.toISOString().slice(0, 10),
  };
  const about = (text: string) => `${question}\n${text}\n${JSON.stringify(read.result.rows.slice(0, 12))}`;
  const prose = (text: string) => valueOf(checkProse(text, evidence), about(text));
  if (chart) valueOf(checkChart(chartSpecSchema.parse(chart), read.result), about(chart.type));
  return {
    chart: chart && { ...chart, caption: prose(chart.caption) },
    claims: claims.map((text) => valueOf(checkClaim(text, evidence), about(text))),
    assumptions: assumptions.map(prose),
  };
}

/** From a question to what is shown, by way of the planner and a real database. */
export async function answer(question: string, engine: Engine, context: QuestionContext) {
  const reading = valueOf(readQuestion(question, context), question);
  const { planned, result, rows } = await engine.ask(context.model, reading.spec, { now: context.now });
  return {
    reading,
    rows,
    ...shown(question, reading, { result, sql: planned.sql, dialect: engine.source.dialect }, context),
  };
}
