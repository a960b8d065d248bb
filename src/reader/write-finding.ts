import type { ChartSpec } from "../../charts/spec.ts";
import type { RowOrder } from "../core/result-set.ts";
import type { Evidence } from "../facts/shape.ts";
import { type ResultFact, stateFact } from "../facts/state-fact.ts";
import { tableOf } from "../facts/table.ts";
import type { Writer } from "../facts/writer.ts";
import { waterfallOf } from "../semantic/change/describe-change.ts";
import { assumptionsOf, restated } from "./finding/assumptions.ts";
import { chooseChart, whyUndrawn } from "./finding/choose-chart.ts";
import { chooseFacts } from "./finding/choose-facts.ts";
import { FINDING_PHRASES } from "./finding/phrases.ts";
import type { FindingContext } from "./finding/sheet.ts";
import type { WhyReading } from "./read-why.ts";
import type { Reading } from "./reading.ts";

const MOST_ASSUMPTIONS = 8;

/** What `present_answer` and `compose_report` take. */
export interface Finding {
  readonly chart: ChartSpec | null;
  readonly order?: RowOrder;
  /** Why the chart that was asked for is not the one given. It is among the assumptions too. */
  readonly undrawn?: string;
  /** At least one, and each of them stands. */
  readonly facts: ResultFact[];
  readonly assumptions: string[];
}

/** The chart and the facts for the result of a reading's spec. */
export function writeFinding(reading: Reading, evidence: Evidence, context: FindingContext): Finding {
  const sheet = { ...context, reading, evidence, table: tableOf(evidence) };
  const { time, shown } = reading;
  const order = orderOf(reading);
  // A chart keeps its periods in order, so a trend that is sorted is listed.
  const chart = order && time?.grain && !shown ? null : chooseChart(sheet);
  const undrawn = whyUndrawn(sheet, chart);
  return {
    chart,
    ...(order && { order }),
    ...(undrawn && { undrawn }),
    facts: chooseFacts(sheet).map((fact) => ({ ...fact, result: evidence.name })),
    assumptions: [...restated(reading, context.w), ...(undrawn ? [undrawn] : []), ...assumptionsOf(sheet)].slice(
      0,
      MOST_ASSUMPTIONS,
    ),
  };
}

export function orderOf({ figures, groups, time, order }: Reading): RowOrder | undefined {
  const column = (order?.by === "label" ? (groups[0] ?? time) : figures[0])?.column;
  return order && column ? { column, descending: order.descending } : undefined;
}

/** The same for a question why. A change is drawn in one way only. */
export function whyFinding(reading: WhyReading, evidence: Evidence, w: Writer): Finding {
  const { chart, facts } = changeFinding(evidence, w, reading.why.premise);
  const { shown, order } = reading;
  const isDrawn = !order && (!shown || shown === "table" || (shown === "chart" && chart !== null));
  return {
    chart: shown === "table" ? null : chart,
    ...(!isDrawn && { undrawn: w.from(FINDING_PHRASES).undrawn.change }),
    facts,
    assumptions: restated(reading, w),
  };
}

/** The chart and the facts for a result of `explain_change`. `premise` is the direction that the question assumed. */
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
