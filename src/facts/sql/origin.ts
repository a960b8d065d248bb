import type { Decimal } from "decimal.js";
import { Exact, exactOf, floatOf } from "../../core/format-value.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { distinctBy } from "../../core/group-by.ts";

/** Something that was done to a value on its way into a result. */
export type Trait =
  | "sum"
  | "count"
  | "distinct"
  | "average"
  | "extreme"
  | "window"
  | "rank"
  | "subtracted"
  | "divided"
  | "hundredfold"
  /** A number of the statement was added to it or taken from it. */
  | "padded"
  /** It is 1 or 0 by a condition, so its sum is a count. */
  | "condition"
  /** Rows were grouped by it or generated from it, and it has not been aggregated since. */
  | "key";

interface Literal {
  readonly value: Decimal;
  /** A 0 or 1 that the data chooses, as in `COALESCE(x, 0)` or `CASE WHEN … THEN 1`. It reports a fact. */
  readonly isFlag: boolean;
}

/** Where the values of an expression come from. */
export interface Origin {
  /** At least some of them depend on the data. */
  readonly read: boolean;
  /** Numbers of the statement that can come out as they are. */
  readonly literals: readonly Literal[];
  /** Some come from constants in a way that is not followed here, so none can be trusted. */
  readonly opaque: boolean;
  /** Strings of the statement that can come out, whole or as a part. */
  readonly texts: readonly string[];
  readonly traits: readonly Trait[];
}

const MAX_LITERALS = 200;
const LARGEST_STEP = 60;
const YEAR = /^(?:19|20)\d\d$/;

export const NOTHING: Origin = { read: false, literals: [], opaque: false, texts: [], traits: [] };
export const READ: Origin = { ...NOTHING, read: true };
export const OPAQUE: Origin = { ...NOTHING, opaque: true };

export function constant(value: Decimal.Value): Origin {
  return { ...NOTHING, literals: [{ value: new Exact(value), isFlag: false }] };
}

export function fromString(text: string): Origin {
  if (text.toLowerCase() === "now") return READ;
  const value = exactOf(/^\W{0,3}?(-?\d[\d,]*(?:\.\d+)?(?:e\d{1,2})?)/.exec(text)?.[1]?.replaceAll(",", ""));
  return { ...(value ? constant(value) : NOTHING), texts: [text] };
}

export function isConstant(origin: Origin, value: number): boolean {
  return !origin.read && origin.literals.length === 1 && origin.literals.every((literal) => literal.value.eq(value));
}

export function withTraits(origin: Origin, ...traits: readonly Trait[]): Origin {
  return { ...origin, traits: [...new Set([...origin.traits, ...traits])] };
}

/** A value that is any one of these. */
export function anyOf(origins: readonly Origin[]): Origin {
  const all = origins.flatMap((origin) => origin.literals);
  const literals = distinctBy(all, ({ value, isFlag }) => `${value.toString()} ${isFlag}`);
  const texts = [...new Set(origins.flatMap((origin) => origin.texts))];
  return {
    read: origins.some((origin) => origin.read),
    literals: literals.slice(0, MAX_LITERALS),
    opaque: literals.length > MAX_LITERALS || origins.some((origin) => origin.opaque),
    texts,
    traits: [...new Set(origins.flatMap((origin) => origin.traits))],
  };
}

/** A value that the data picks from these. */
export function chosenByData(origins: readonly Origin[]): Origin {
  const merged = anyOf(origins);
  const literals = merged.literals.map(({ value, isFlag }) => ({ value, isFlag: isFlag || isFlagLike(value) }));
  const isCondition = !merged.read && literals.every(({ value }) => value.isZero() || value.eq(1));
  return { ...merged, read: true, literals, traits: isCondition ? ["condition"] : merged.traits };
}

function isFlagLike(value: Decimal): boolean {
  return [0, 1, 100].some((flag) => value.abs().eq(flag));
}

export function mapLiterals(origin: Origin, map: (value: Decimal) => Decimal): Origin {
  return { ...origin, literals: origin.literals.map(({ value, isFlag }) => ({ value: map(value), isFlag })) };
}

const OPERATIONS: Readonly<Record<string, (left: Decimal, right: Decimal) => Decimal>> = {
  "+": (left, right) => left.plus(right),
  "-": (left, right) => left.minus(right),
  "*": (left, right) => left.times(right),
  "/": (left, right) => left.div(right),
  "%": (left, right) => left.mod(right),
};

export function calculate(left: Origin, operator: string, right: Origin): Origin {
  const vanishes = operator === "*" ? isConstant(right, 0) : operator === "%" && isConstant(right, 1) && !left.read;
  if (vanishes || ("*/%".includes(operator) && isConstant(left, 0))) return constant(0);
  const tooMany = left.literals.length * right.literals.length > MAX_LITERALS;
  const literals = (tooMany ? [] : left.literals).flatMap((a) =>
    right.literals.flatMap((b) => {
      const value = OPERATIONS[operator]?.(a.value, b.value);
      if (!value?.isFinite()) return [];
      return [{ value, isFlag: (a.isFlag && b.isFlag) || ((a.isFlag || b.isFlag) && isFlagLike(value)) }];
    }),
  );
  const isPureData = (origin: Origin) =>
    origin.read && !origin.opaque && origin.literals.every(({ value }) => value.isZero());
  const opaque = tooMany || ((left.opaque || right.opaque) && !isPureData(left) && !isPureData(right));
  const traits: Trait[] = [...left.traits, ...right.traits];
  if ("+-".includes(operator) && (pads(left, right) || pads(right, left))) traits.push("padded");
  if (operator === "-") traits.push("subtracted");
  if (operator === "/" && right.read) traits.push("divided");
  if (operator === "*" && (isConstant(left, 100) || isConstant(right, 100))) traits.push("hundredfold");
  return withTraits({ read: left.read || right.read, literals, opaque, texts: [], traits: [] }, ...traits);
}

/**
 * Honest statements add constants too: 1 to a span or a ratio, 100 to a percentage, and years, dates and small steps to
 * single values, as in `2025 - birth_year` or `(month + 2) / 3`. None of them adds anything else to a total.
 */
function pads(addend: Origin, measure: Origin): boolean {
  const has = (...traits: Trait[]) => traits.some((trait) => measure.traits.includes(trait));
  const isTime = addend.texts.some((text) => !exactOf(text.trim()));
  if (!measure.read || isTime) return false;
  const isTotal = has("sum", "count", "average");
  const isUsual = (size: number) =>
    size === 0 ||
    size === 1 ||
    (size === 100 && (!isTotal || has("hundredfold", "divided"))) ||
    (!isTotal && (size <= LARGEST_STEP || YEAR.test(String(size))));
  if (!addend.read && addend.opaque) return isTotal;
  return addend.literals.some(({ value, isFlag }) => !isFlag && !isUsual(value.abs().toNumber()));
}

/** The rows in which a column has a number that was typed into the statement, wholly or in part, rather than read. */
export function typedRows(origin: Origin, rows: ResultSet["rows"], column: number): number[] {
  const literals = origin.literals.flatMap(({ isFlag, value }) => (isFlag ? [] : value.toNumber()));
  const isAllTyped = !origin.read || origin.opaque || origin.traits.includes("padded");
  if (!isAllTyped && literals.length === 0) return [];
  const isTyped = (value: number | null) =>
    value !== null && (isAllTyped || literals.some((literal) => Math.abs(literal - value) <= Math.abs(value) * 1e-11));
  const typed: number[] = [];
  for (let at = 0; at < rows.length; at++) if (isTyped(floatOf(rows[at]?.[column]))) typed.push(at);
  return typed;
}
