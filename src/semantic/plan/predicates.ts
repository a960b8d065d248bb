import type { ColumnType } from "../../core/result-set.ts";
import { shorten } from "../../core/text.ts";
import type { Span } from "../../core/wall-time.ts";
import { isTime } from "../model/metric-time.ts";
import {
  type Calendar,
  dayAgo,
  isFiscalName,
  isMidnight,
  NO_FISCAL_YEAR,
  type Period,
  periodNamed,
} from "../spec/periods.ts";
import type { FilterCondition, Predicate } from "../spec/query-spec.ts";
import { reject } from "../spec/rejection.ts";
import type { Column, Condition, Scalar, Test, TextPosition } from "./plan.ts";

type Given = string | number | boolean;
type Operator = Extract<Test, { kind: "compare" }>["operator"];

interface Input {
  readonly filter: FilterCondition;
  readonly type: ColumnType;
  readonly calendar: Calendar;
}

type Build = (input: Input) => readonly Test[];

const DATE_FORMS = "Use 2025-03-14, 2025-03, 2025-Q1, 2025, today, yesterday, this_week, last_month or last_28d";
const FISCAL_FORMS =
  "Use FY2025, FY2025-Q1, this_fiscal_year, last_fiscal_quarter, fiscal_year_to_date or last_4_fiscal_quarters.";

export function numberFrom(text: string): number | bigint | null {
  const plain = text.trim();
  if (/^-?\d{16,38}$/.test(plain)) return BigInt(plain);
  return /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?$/i.test(plain) && plain.length < 60 ? Number(plain) : null;
}

function badValue({ filter }: Input, value: Given, remedy: string): never {
  return reject("InvalidValue", `${shorten(JSON.stringify(value), 80)} does not fit ${filter.field}. ${remedy}`);
}

function misfit({ filter, type }: Input, remedy: string): never {
  return reject("InvalidSpec", `${filter.predicate} does not apply to ${filter.field}, which is a ${type}. ${remedy}`);
}

function single({ filter }: Input, key: "value" | "value_end" = "value"): Given {
  const value = filter[key];
  if (value !== undefined && !Array.isArray(value)) return value;
  const remedy = value ? "For a list, use in_list or exclude_list." : `Add "${key}".`;
  return reject("InvalidValue", `${filter.predicate} on ${filter.field} needs one ${key}. ${remedy}`);
}

function scalarOf(input: Input, value: Given): Scalar {
  if (input.type === "string") return String(value);
  if (input.type === "number") {
    return (typeof value === "number" ? value : numberFrom(String(value))) ?? badValue(input, value, "Write a number.");
  }
  if (!/^(?:true|false|1|0)$/i.test(String(value))) badValue(input, value, "Write true or false.");
  return /^(?:true|1)$/i.test(String(value));
}

function periodOf(input: Input, value: Given): Period {
  const ago = dayAgo(String(value), input.calendar);
  if (ago && input.filter.predicate === "in_period") badValue(input, value, `That is one day. Write last_${value}.`);
  const period = ago ?? periodNamed(String(value), input.calendar);
  if (!period && isFiscalName(String(value)))
    badValue(input, value, input.calendar.fiscalYear ? FISCAL_FORMS : NO_FISCAL_YEAR);
  if (!period) badValue(input, value, `${DATE_FORMS}; or, to compare with, 28d, 3m or 1y for that long ago.`);
  if (input.type === "timestamp" || (isMidnight(period.from) && isMidnight(period.to))) return period;
  if (!isMidnight(period.from)) badValue(input, value, "It is a date, so leave out the time.");
  return { from: period.from, to: period.from.plus({ day: 1 }) };
}

function oneOf(input: Input, values: readonly Given[]): Test[] {
  if (values.length === 0) reject("InvalidValue", `${input.filter.predicate} on ${input.filter.field} needs a value.`);
  if (isTime(input.type)) return [{ kind: "within", spans: values.map((value) => periodOf(input, value)) }];
  return [{ kind: "one-of", values: values.map((value) => scalarOf(input, value)) }];
}

const SPANS: Record<Operator, (period: Period) => Span> = {
  "<": ({ from }) => ({ from: null, to: from }),
  "<=": ({ to }) => ({ from: null, to }),
  ">": ({ to }) => ({ from: to, to: null }),
  ">=": ({ from }) => ({ from, to: null }),
};

function compare(input: Input, operator: Operator, value: Given): Test {
  if (input.type === "boolean") misfit(input, "Use equals.");
  if (isTime(input.type)) return { kind: "within", spans: [SPANS[operator](periodOf(input, value))] };
  return { kind: "compare", operator, value: scalarOf(input, value) };
}

const between: Build = (input) => {
  const [low, high] = [single(input), single(input, "value_end")];
  const backwards = () => badValue(input, low, `It comes after ${JSON.stringify(high)}. Swap value and value_end.`);
  if (isTime(input.type)) {
    const span = { from: periodOf(input, low).from, to: periodOf(input, high).to };
    return span.from < span.to ? [{ kind: "within", spans: [span] }] : backwards();
  }
  if (input.type === "number" && scalarOf(input, low) > scalarOf(input, high)) backwards();
  return [compare(input, ">=", low), compare(input, "<=", high)];
};

const isNull: Build = ({ filter }) =>
  filter.value === undefined ? [{ kind: "null" }] : reject("InvalidSpec", `${filter.predicate} takes no value.`);
const equals: Build = (input) => oneOf(input, [single(input)]);
const inList: Build = (input) => oneOf(input, [input.filter.value ?? []].flat());
const inPeriod: Build = (input) => (isTime(input.type) ? equals(input) : misfit(input, "Filter a date dimension."));

function comparing(operator: Operator): Build {
  return (input) => [compare(input, operator, single(input))];
}

function matching(position: TextPosition): Build {
  return (input) => {
    if (input.type !== "string") misfit(input, "Use equals or between.");
    return [{ kind: "match", position, text: String(single(input)) }];
  };
}

const PREDICATES: Record<Predicate, readonly [build: Build, negated?: true]> = {
  equals: [equals],
  does_not_equal: [equals, true],
  is_null: [isNull],
  is_not_null: [isNull, true],
  between: [between],
  greater_than: [comparing(">")],
  greater_than_or_equal_to: [comparing(">=")],
  less_than: [comparing("<")],
  less_than_or_equal_to: [comparing("<=")],
  in_list: [inList],
  exclude_list: [inList, true],
  contains: [matching("anywhere")],
  does_not_contain: [matching("anywhere"), true],
  starts_with: [matching("start")],
  does_not_start_with: [matching("start"), true],
  ends_with: [matching("end")],
  does_not_end_with: [matching("end"), true],
  in_period: [inPeriod],
  top_n: [() => reject("InvalidSpec", 'top_n cannot be inside "or". List it with the filters that must all hold.')],
};

/** One filter of a spec as checks on a column, with its values read as that column's type. */
export function conditionOf(filter: FilterCondition, subject: Column, calendar: Calendar): Condition<Column> {
  const { predicate, value_end: end, top_n_measure: measure } = filter;
  if (end !== undefined && predicate !== "between") reject("InvalidSpec", "value_end goes only with between.");
  if (measure !== undefined && predicate !== "top_n") reject("InvalidSpec", "top_n_measure goes only with top_n.");
  const [build, negated = false] = PREDICATES[predicate];
  const checks = build({ filter, type: subject.type, calendar }).map((test): Condition<Column> => ({
    kind: "check",
    subject,
    test,
    negated,
  }));
  return checks.length === 1 && checks[0] ? checks[0] : { kind: "and", parts: checks };
}
