import type { Cell } from "../../core/result-set.ts";
import type { PlanContext } from "../plan-query.ts";

export interface Case {
  readonly what: string;
  readonly spec: object;
  /** In the order that the spec gives them, with a semicolon between rows. A null is left blank. */
  readonly rows: string;
  readonly context: Partial<PlanContext>;
}

type Projection = string | object;

const decorated = (field: string, type: string, more = {}) => ({ field, decorators: [{ type, ...more }] });
const by = (grain: string) => ({ ...decorated("Sold", "truncate", { grain }), order_by: "asc" });
const part = (extract: string) => ({ ...decorated("Sold", "extract", { extract }), order_by: "asc" });
const inOrder = (field: string, direction = "asc") => ({ field, order_by: direction });
const where = (field: string, predicate: string, value?: Cell) => ({ field, predicate, value });
const during = (period: string) => ({ filters: [where("Sold", "in_period", period)] });
const only = (predicate: string, value: string) => ({ filters: [where("Region", predicate, value)] });
const southern = (mode: string) => ({ segments: [{ keys: ["Buyer"], mode, ...only("equals", "south") }] });

function ask(what: string, projections: Projection[], rows: string, rest = {}, context: Case["context"] = {}): Case {
  const spec = { projections: projections.map((field) => (typeof field === "string" ? { field } : field)), ...rest };
  return { what, spec, rows, context };
}

const BERLIN = { timeZone: "Europe/Berlin" };
const [JANUARY, MARCH, QUARTER] = [during("2025-01"), during("2025-03"), during("2025-Q1")];
const TOP = { filters: [{ ...where("Buyer", "top_n", 1), top_n_measure: "Amount" }] };
const RUNNING = decorated("Amount", "window", { mode: "running", function: "sum" });
const MOVING = decorated("Amount", "window", { mode: "moving", function: "sum", size: 2 });
const YEAR_BEFORE = decorated("Amount", "temporalize", { transform: "year_over_year" });

/** Each construct of the planner, over the rows of `literalModel`. */
export const CASES: readonly Case[] = [
  ask("Sums and counts", ["Amount", "Sales", "Large", "Regions"], "35.4 6 3 3"),
  ask("Aggregates of no rows", ["Amount", "Least", "Sales"], "  0", only("equals", "west")),
  ask("An average of integers", ["Mean"], "3.5"),
  ask("Division, rounding and division by zero", ["Rate", "Rounded", "Undefined"], "0.07142857143 3 "),
  ask("Percentiles", ["Median", "High"], "5 16.04"),
  ask("A median of two", ["Median"], "12.5", only("equals", "south")),
  ask("Nulls sorted last", [inOrder("Buyer"), "Sales"], "ann 2;bo 3; 1"),
  ask("Nulls sorted last, descending", [inOrder("Buyer", "desc"), "Sales"], "bo 3;ann 2; 1"),
  ask("Groups that one table lacks", [inOrder("Buyer"), "Buyers", "Amount"], "ann 1 10.3;bo 1 25;cy 1 ; 0 0.1"),
  ask("Rows that a join repeats", ["Buyers"], "1", only("equals", "north")),
  ask("Capitals beyond ASCII", ["Sales"], "1", only("starts_with", "süd")),
  ask("Accents", ["Sales"], "0", only("starts_with", "sud")),
  ask("Wildcards as text", ["Sales"], "1", only("contains", "_%")),
  ask("Nulls under a negation", ["Sales"], "4", only("does_not_equal", "north")),
  ask("A segment", ["Sales"], "3", southern("include")),
  ask("An excluded segment", ["Sales"], "3", southern("exclude")),
  ask("A top list", ["Buyer", "Amount"], "bo 25", TOP),
  ask("A filter on a measure", ["Buyer"], "ann", { filters: [where("Amount", "equals", 10.3)] }),
  ask("A leap day", [by("day"), "Sales"], "2024-02-29 1", during("2024-02")),
  ask("Weeks from Monday", [by("week"), "Sales"], "2024-12-30 1", JANUARY),
  ask("Weeks from Sunday", [by("week"), "Sales"], "2025-01-05 1", JANUARY, { weekStart: "sunday" }),
  ask("Days of the week", [part("day_of_week"), "Sales"], "2 1;4 1;7 3; 1"),
  ask("Quarters", [by("quarter"), "Sales"], "2024-01-01 1;2024-10-01 1;2025-01-01 3; 1"),
  ask("Years in another zone", [by("year"), "Sales"], "2024-01-01 1;2025-01-01 4; 1", {}, BERLIN),
  ask("A period's edge in another zone", ["Sales"], "2", JANUARY, BERLIN),
  ask("A change of the clocks", [by("hour"), "Sales"], "2025-03-30T01:00:00 1;2025-03-30T03:00:00 1", MARCH, BERLIN),
  ask("An offset of 45 minutes", [part("hour"), "Sales"], "6 1;7 1", MARCH, { timeZone: "Asia/Kathmandu" }),
  ask("Shares", [inOrder("Buyer"), decorated("Large", "contribute")], "ann 0.3333333333;bo 0.6666666667; 0"),
  ask("Ranks", [inOrder("Buyer"), decorated("Amount", "window", { function: "rank" })], "ann 2;bo 1; 3"),
  ask("A running total", [by("month"), RUNNING], "2025-01-01 5;2025-03-01 25.1", QUARTER),
  ask("A moving total", [by("month"), MOVING], "2025-01-01 5.2;2025-03-01 20.1", QUARTER),
  ask("The year before", [by("year"), YEAR_BEFORE], "2025-01-01 10.3", during("2025")),
  ask("A closing balance", ["Closing"], "20.1", QUARTER),
  ask("Accumulated totals", ["Lifetime", "Quarterly"], "15.3 5.2", JANUARY),
  ask("Conversions", ["Returns"], "1"),
];
