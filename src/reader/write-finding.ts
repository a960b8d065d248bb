import type { ChartSpec } from "../../charts/spec.ts";
import type { Evidence } from "../facts/shape.ts";
import { type ResultFact, stateFact } from "../facts/state-fact.ts";
import { tableOf } from "../facts/table.ts";
import type { Writer } from "../facts/writer.ts";
import { waterfallOf } from "../semantic/change/describe-change.ts";
import { assumptionsOf } from "./finding/assumptions.ts";
import { chooseChart } from "./finding/choose-chart.ts";
import { chooseFacts } from "./finding/choose-facts.ts";
import type { FindingContext } from "./finding/sheet.ts";
import type { WhyReading } from "./read-why.ts";
import type { Reading } from "./reading.ts";

/** What `present_answer` and `compose_report` take. */
export interface Finding {
  readonly chart: ChartSpec | null;
  /** At least one, and each of them stands. */
  readonly facts: ResultFact[];
  readonly assumptions: string[];
}

/** The chart and the facts for the result of a reading's spec. */
export function writeFinding(reading: Reading, evidence: Evidence, context: FindingContext): Finding {
  const sheet = { ...context, reading, evidence, table: tableOf(evidence) };
  return {
    chart: chooseChart(sheet),
    facts: chooseFacts(sheet).map((fact) => ({ ...fact, result: evidence.name })),
    assumptions: assumptionsOf(sheet),
  };
}

/** The same for a result of `explain_change`. `premise` is the direction that the question assumed. */
export function changeFinding(evidence: Evidence, w: Writer, premise?: WhyReading["why"]["premise"]): Finding {
  const result = evidence.name;
  const test = premise === "fell" ? "<" : premise === "rose" ? ">" : null;
  const explanation = { kind: "explanation", result } as const;
  return {
    chart: waterfallOf(evidence, w),
    // A read that an earlier release stored does not say what it compared.
    facts: stateFact(explanation, evidence, w).ok
      ? [{ kind: "change", result, ...(test && { test }) }, explanation]
      : [{ kind: "list", result, column: "change" }],
    assumptions: [],
  };
}
