import type { DateTime } from "luxon";
import type { Grain } from "../../core/result-set.ts";
import { wallClock } from "../time-columns.ts";
import { bare, callOf, type Expression, referenceOf } from "./select.ts";
import { is, nameOf, splitAt } from "./tree.ts";

/** No hours, since only the day is known of the present. */
const STEP = /^([-+]?\d{1,4}) (day|week|month|year)s?$/i;
const GRAINS: readonly string[] = ["hour", "day", "week", "month", "quarter", "year"];
const PATTERNS: Readonly<Record<string, Grain>> = {
  "%Y": "year",
  "%Y-%m": "month",
  "%Y-%m-01": "month",
  "%Y-%m-%d": "day",
  YYYY: "year",
  "YYYY-MM": "month",
  "YYYY-MM-DD": "day",
  "start of month": "month",
  "start of year": "year",
};
const PREFIXES: Readonly<Record<string, Grain>> = { 4: "year", 7: "month", 10: "day" };

const isGrain = (text: string | null | undefined): text is Grain => GRAINS.includes(text ?? "");
const textOf = (nodes: Expression = []) => (nodes.length === 1 ? (nodes[0]?.value ?? "") : "");

/** The moment that a constant expression names, such as `date '2025-03-01'` or `current_date - interval '30 days'`. */
export function momentOf(written: Expression, today: string): DateTime | null {
  const [first, ...steps] = splitAt(bare(written), "+", "-");
  let time = first ? startOf(bare(first.nodes), today) : null;
  for (const { after, nodes } of steps) {
    const text = nodes.flatMap((node) => (is(node, "interval", "::") ? [] : node.value)).join(" ");
    time = time && stepped(time, /^\d+$/.test(text) ? `${text} days` : text, after === "-" ? -1 : 1);
  }
  return time?.isValid ? time : null;
}

function stepped(time: DateTime, step: string, sign: number): DateTime | null {
  const [, count, unit] = STEP.exec(step.trim()) ?? [];
  return unit ? time.plus({ [unit.toLowerCase()]: sign * Number(count) }) : null;
}

function startOf(nodes: Expression, today: string): DateTime | null {
  const literal = nodes.length === 1 || (nodes.length === 2 && nodes[0]?.kind === "word") ? nodes.at(-1) : undefined;
  const call = callOf(nodes);
  if (is(literal, "current_date", "current_timestamp") || call?.name === "now") return wallClock(today);
  if (literal?.kind === "string") {
    if (literal.value === "now") return wallClock(today);
    return /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d|$)/.test(literal.value)
      ? wallClock(literal.value.replace(/(?<=:\d\d)[-+Z].*/, ""))
      : null;
  }
  const [head = [], ...rest] = call?.args ?? [];
  const unit = textOf(head).toLowerCase();
  if (call?.name === "date_trunc" && isGrain(unit) && unit !== "hour")
    return momentOf(rest[0] ?? [], today)?.startOf(unit) ?? null;
  if (call?.name !== "date" && call?.name !== "datetime") return null;
  return rest
    .map((modifier) => textOf(modifier))
    .reduce(
      (time: DateTime | null, modifier) => {
        const grain = PATTERNS[modifier];
        return time && (grain ? time.startOf(grain) : stepped(time, modifier, 1));
      },
      momentOf(head, today),
    );
}

/** A date cut down to a period, as `date_trunc`, `strftime` and their kin do. */
export function truncationOf(written: Expression): { of: Expression; grain: Grain } | null {
  const call = callOf(bare(written));
  const [first = [], second = [], third] = call?.args ?? [];
  const found = (of: Expression, grain: string | undefined) => (isGrain(grain) ? { of: bare(of), grain } : null);
  switch (call?.name) {
    case "date_trunc":
      return found(second, textOf(first).toLowerCase()) ?? found(first, textOf(second).toLowerCase());
    case "strftime":
      return third ? null : (found(second, PATTERNS[textOf(first)]) ?? found(first, PATTERNS[textOf(second)]));
    case "to_char":
    case "date_format":
      return found(truncationOf(first)?.of ?? first, PATTERNS[textOf(second)]);
    case "date":
      return third ? null : found(first, second.length > 0 ? PATTERNS[textOf(second)] : "day");
    case "year":
      return found(first, "year");
    case "substr":
    case "substring":
      return textOf(second) === "1" && /date|time|_at$|_on$/i.test(referenceOf(first)?.name ?? "")
        ? found(first, PREFIXES[textOf(third)])
        : null;
    case "date_part":
      return textOf(first) === "year" ? found(second, "year") : null;
    case "extract":
      return nameOf(first[0]) === "year" ? found(first.slice(2), "year") : null;
    default:
      return null;
  }
}

/** The period that `2025` or `2025-03` spells. */
export function spelledPeriod(text: string): { start: DateTime; grain: Grain } | null {
  const grain = /^(?:19|20)\d\d(?:-\d\d){0,2}$/.test(text) ? PREFIXES[text.length] : undefined;
  const start = wallClock(text);
  return grain && start.isValid ? { start, grain } : null;
}
