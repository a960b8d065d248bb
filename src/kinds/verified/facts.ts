import type { ChartSpec } from "../../../charts/spec.ts";
import type { Report } from "../../agent/events.ts";
import type { Fact } from "../../facts/fact.ts";
import type { Evidence } from "../../facts/shape.ts";
import type { ResultFact } from "../../facts/state-fact.ts";
import { amountOf, tableOf } from "../../facts/table.ts";
import { mentions } from "./question-key.ts";

const MOST_FIGURES = 4;

/**
 * The facts of an answer that can be asked again of fresh rows. One that picks a row which the question does not name
 * took that from the rows of its day: it would go stale, and might quote what a later asker may not see.
 */
export function lastingFacts({ claims }: Report, result: string, question: string): Fact[] {
  const kept = claims.map(({ fact, evidence }) => {
    if (!fact || evidence.some((name) => name !== result)) return null;
    const { result: _result, against, ...rest } = fact;
    const selectors = [fact.where, fact.row, fact.from, fact.to, against?.where];
    const values = [...selectors.flatMap((selector) => Object.values(selector ?? {}).flat()), fact.than || []].flat();
    if (!values.every((value) => mentions(question, String(value)))) return null;
    return { ...rest, ...(against && { against: { ...against, result: undefined } }) };
  });
  // Without its headline, the rest would not answer the question.
  return kept[0] ? kept.filter((fact) => fact !== null) : [];
}

/** What might be said of any result, the most telling first. The first set whose headline stands is used. */
export function factsAbout(evidence: Evidence, chart: Pick<ChartSpec, "y"> | null): ResultFact[][] {
  const { columns, rows, naming, axis, shape } = tableOf(evidence);
  const figures = columns.filter(({ name, role }) => (chart ? chart.y.includes(name) : role === "measure"));
  const [figure] = figures;
  const column = (figure ?? naming[0] ?? columns[0])?.name;
  const amounts = rows.flatMap((row) => (figure && amountOf(row, figure)) ?? []);
  const rises = amounts.length > 1 && amounts.every((amount, at) => amount.gte(amounts[at - 1] ?? amount));
  const end = shape.cut?.kept?.column === figure?.index ? shape.cut?.kept?.end : undefined;
  const isOneRow = rows.length === 1 && !end;
  return [
    [{ kind: "none" }],
    isOneRow && figures.length <= MOST_FIGURES ? figures.map(({ name }) => ({ kind: "value", column: name })) : [],
    isOneRow ? [{ kind: "record" }] : [],
    end ? [] : [{ kind: "series", column }],
    figure ? [{ kind: "rank", column, end: end ?? (rises && !axis ? "lowest" : "highest") }] : [],
    [{ kind: "list", column }],
    [{ kind: "count" }],
  ];
}
