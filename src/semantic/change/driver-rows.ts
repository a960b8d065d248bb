import type { Decimal } from "decimal.js";
import { Exact } from "../../core/format-value.ts";
import type { Cell, ResultSet, ValueFormat } from "../../core/result-set.ts";
import { ALL_OTHERS, OVERALL } from "../../facts/kinds/explanation.ts";
import { shownName } from "../model/dbt-rules.ts";
import type { Attribute } from "../plan/plan.ts";
import type { Sides } from "./compared-periods.ts";
import type { Lead } from "./find-drivers.ts";
import { type Member, type Tally, together, without } from "./tallies.ts";

const RATIO_DIGITS = 15;
const SUM_COLUMNS = ["before", "after", "change"];
const RATIO_COLUMNS = [...SUM_COLUMNS, "contribution", "rate", "mix"];

type Pair = Sides<Tally>;

/** What a ratio's change owes to members' own values, and to their weights. */
interface Effects {
  readonly rate: Decimal;
  readonly mix: Decimal;
}

/**
 * The drivers and then all others, which add up to the whole. With no lead there is only the whole. A ratio's rows
 * cannot be added, so they have their contributions beside them, and the whole as a last row.
 */
export function driverRows(
  whole: Pair,
  lead: Lead | undefined,
  isRatio: boolean,
  format: ValueFormat | null,
): ResultSet {
  const dimension = lead ? shownName(lead.dimension.dimension) : null;
  const { drivers = [], members = [] } = lead ?? {};
  const row = (label: string, pair: Pair, parts: readonly Pair[]): Cell[] => [
    dimension,
    label,
    ...(isRatio ? ratioCells(pair, lead ? parts.map((part) => effectsOf(part, whole)) : null) : sumCells(pair)),
  ];
  const others = members.filter((member) => !drivers.includes(member));
  const rows = lead
    ? [
        ...drivers.map((driver) => row(memberLabel(driver, lead.dimension), driver, [driver])),
        row(ALL_OTHERS, without(whole, together(drivers)), others),
      ]
    : [];
  const figures = isRatio && lead ? RATIO_COLUMNS : SUM_COLUMNS;
  return {
    columns: ["dimension", "member", ...figures],
    types: ["string", "string", ...figures.map(() => "number" as const)],
    formats: [null, null, ...figures.map(() => format)],
    rows: isRatio || !lead ? [...rows, row(OVERALL, whole, members)] : rows,
  };
}

export function memberLabel({ key }: Member, { type }: Attribute): string {
  if (key === null) return "(no value)";
  if (type === "boolean") return key === "1" || key === "true" ? "true" : "false";
  if (key === ALL_OTHERS || /^(?:overall|total)$/i.test(key)) return `“${key}”`;
  return key.trim() === "" ? "(empty)" : key;
}

/** A number where that loses nothing. */
function cellOf(value: Decimal): Cell {
  return value.eq(value.toNumber()) ? value.toNumber() + 0 : value.toFixed();
}

function sumCells({ before, after }: Pair): Cell[] {
  return [before.top, after.top, after.top.minus(before.top)].map(cellOf);
}

const ratioOf = ({ top, bottom }: Tally) => (bottom.isZero() ? null : top.div(bottom));

function ratioCells({ before, after }: Pair, parts: readonly Effects[] | null): Cell[] {
  const [from, to] = [ratioOf(before), ratioOf(after)];
  const total = (effect: keyof Effects) => Exact.sum(0, ...(parts ?? []).map((part) => part[effect]));
  const effects = parts ? [total("rate").plus(total("mix")), total("rate"), total("mix")] : [];
  return [from, to, from && to && to.minus(from), ...effects].map(
    (value) => value && cellOf(value.toDecimalPlaces(40).toSignificantDigits(RATIO_DIGITS)),
  );
}

/** Each is taken at the midpoint of the other, which leaves no remainder. One that came or went is all mix. */
function effectsOf(member: Pair, whole: Pair): Effects {
  const midpoint = ({ before, after }: Pair) => {
    const known = [ratioOf(before), ratioOf(after)].filter((ratio) => ratio !== null);
    return Exact.sum(0, ...known).div(known.length || 1);
  };
  const shift = (part: "top" | "bottom") =>
    member.after[part].div(whole.after.bottom).minus(member.before[part].div(whole.before.bottom));
  return {
    rate: shift("top").minus(midpoint(member).times(shift("bottom"))),
    mix: midpoint(member).minus(midpoint(whole)).times(shift("bottom")),
  };
}
