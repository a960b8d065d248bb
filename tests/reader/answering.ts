import { checkChart } from "../../charts/check-chart.ts";
import { chartSpecSchema } from "../../charts/spec.ts";
import type { ResultSet } from "../../src/core/result-set.ts";
import { factSchema } from "../../src/facts/fact.ts";
import type { Shape } from "../../src/facts/shape.ts";
import { stateFact } from "../../src/facts/state-fact.ts";
import { Writer } from "../../src/facts/writer.ts";
import { type QuestionContext, readQuestion } from "../../src/reader/read-question.ts";
import type { Reading } from "../../src/reader/reading.ts";
import { writeFinding } from "../../src/reader/write-finding.ts";
import type { SemanticModel } from "../../src/semantic/model/model.ts";
import { MOST_VALUES, valuesQuery } from "../../src/semantic/values.ts";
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
  readonly shape: Shape;
  readonly isDoubtful?: boolean;
}

/** A finding as a person sees it. It throws for whatever `present_answer` or `compose_report` would refuse. */
export function shown(
  asked: string,
  reading: Reading,
  read: Read,
  { model, now }: Pick<QuestionContext, "model" | "now">,
  w = new Writer(),
) {
  const evidence = { ...read, name: "r1", today: now.toISOString().slice(0, 10) };
  const { chart, facts, assumptions } = writeFinding(reading, evidence, { model, asked, w });
  const about = (part: unknown) => `${asked}\n${JSON.stringify([part, read.result.rows.slice(0, 12)])}`;
  if (chart) valueOf(checkChart(chartSpecSchema.parse(chart), read.result), about(chart));
  const claims = facts.map((fact, at) =>
    valueOf(
      stateFact({ ...factSchema.parse(fact), kind: fact.kind }, evidence, w, { isScopeSaid: at > 0 }),
      about(fact),
    ),
  );
  return { chart, claims, assumptions };
}

/** From a question to what is shown, by way of the planner and a real database. */
export async function answer(question: string, engine: Engine, context: QuestionContext) {
  const reading = valueOf(readQuestion(question, context), question);
  const { result, shape, rows } = await engine.ask(context.model, reading.spec, { now: context.now });
  return {
    reading,
    rows,
    ...shown(question, reading, { result, shape }, context),
  };
}
