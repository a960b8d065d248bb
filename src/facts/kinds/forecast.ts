import { Exact, exactOf, formatExactly } from "../../core/format-value.ts";
import type { Cell } from "../../core/result-set.ts";
import { reject } from "../fact.ts";
import { FORECAST_PHRASES } from "../forecast-phrases.ts";
import { scopeOf } from "../subject.ts";
import type { Table } from "../table.ts";
import type { Writer } from "../writer.ts";
import type { Kind } from "./kind.ts";

/** What was estimated, with the filters of its history and then `when`. */
export function forecastSubject(w: Writer, table: Table, ...when: string[]): string {
  const scope = scopeOf(w, { table: { ...table, naming: [] }, rows: [], by: [] });
  return w.say.subject(w.say.name(table.shape.forecast?.measure ?? ""), [...scope, ...when]);
}

/** A line for the estimate with its interval, and one for how its method did on the past, which is never left out. */
export const forecast: Kind = ({ table, w }) => {
  const { name, shape, rows, axis, columns } = table;
  const [start, last] = [rows[shape.forecast?.from ?? 0]?.starts[0], rows.at(-1)];
  const [end, period] = [last?.starts[0], axis?.period];
  if (!shape.forecast || !start || !last || !end || !period)
    return reject("FACT_INVALID", `${name} is not a result of forecast. Call that tool on it first.`);
  const { method, level, error, total } = shape.forecast;
  const say = w.from(FORECAST_PHRASES);
  const format = columns[1]?.format ?? null;
  const figures = (cells: readonly Cell[]) => {
    const amounts = cells.map((cell) => exactOf(cell) ?? new Exact(0));
    // Cents would make a rounded estimate look exact.
    const money = format?.style === "currency" && amounts.every((amount) => amount.isInteger()) && format;
    const [amount = "", low = "", high = ""] = money
      ? amounts.map((each) =>
          formatExactly(each, w.language, { maximumFractionDigits: 0, ...(money.currency && money) }),
        )
      : w.figures(amounts, format, true);
    return { amount, low, high };
  };
  const own = figures(last.cells.slice(1));
  const lead = total ? figures(total) : own;
  const when = total ? w.say.between(w.period(start, period), w.period(end, period)) : w.during(end, period);
  const sentences = [
    say.estimate(forecastSubject(w, table, when), lead.amount, w.percent(new Exact(level)), lead.low, lead.high),
    total && say.alone(w.period(end, period), own.amount, own.low, own.high),
    say.tested(say.methods[method](period.grain === "day"), w.percent(new Exact(error))),
  ];
  return sentences.flatMap((sentence) => (sentence ? w.paragraph(sentence) : [])).join("\n");
};
