import {
  anyOf,
  chosenByData,
  constant,
  isConstant,
  mapLiterals,
  NOTHING,
  OPAQUE,
  type Origin,
  READ,
  type Trait,
  withTraits,
} from "./origin.ts";

interface Call {
  readonly first: Origin;
  readonly all: readonly Origin[];
  /** The rows that an aggregate would run over come from a table. */
  readonly overData: boolean;
}

type Rule = (call: Call) => Origin;

const counting =
  (trait: Trait): Rule =>
  ({ overData }) =>
    overData ? withTraits(READ, trait) : OPAQUE;

const choosing: Rule = ({ all }) => (all.some((origin) => origin.read) ? chosenByData(all) : anyOf(all));

const summing: Rule = (call) => {
  if (isConstant(call.first, 1)) return counting("count")(call);
  if (!call.first.read) return OPAQUE;
  const traits = call.first.traits
    .map((trait) => (trait === "condition" ? "count" : trait))
    .filter((trait) => ["count", "hundredfold", "subtracted", "padded"].includes(trait));
  return { ...withoutFlags(call.first), traits: [...traits, "sum"] };
};

const averaging: Rule = ({ first }) => {
  const isPercentage = first.literals.some(({ value, isFlag }) => isFlag && value.eq(100));
  return withTraits(aggregated(withoutFlags(first)), "average", isPercentage ? "hundredfold" : "average");
};

function aggregated(origin: Origin): Origin {
  return { ...origin, traits: origin.traits.filter((trait) => trait !== "key") };
}

function withoutFlags(origin: Origin): Origin {
  return { ...origin, literals: origin.literals.filter((literal) => !literal.isFlag) };
}

const rounding: Rule = ({ first, all: [, places] }) => {
  const decimals = places?.literals[0]?.value.clamp(0, 20).trunc().toNumber() ?? 0;
  return mapLiterals(first, (value) => value.toDecimalPlaces(decimals));
};

const RULES: readonly (readonly [names: string, rule: Rule])[] = [
  ["count", counting("count")],
  ["row_number rank dense_rank ntile", counting("rank")],
  ["percent_rank cume_dist", counting("divided")],
  ["sum total", summing],
  ["avg median mode percentile_cont percentile_disc stddev stddev_pop stddev_samp variance", averaging],
  ["min max", (call) => (call.all.length > 1 ? choosing(call) : withTraits(aggregated(call.first), "extreme"))],
  ["coalesce ifnull greatest least", choosing],
  ["iif if", ({ first, all }) => (first.read ? chosenByData : anyOf)(all.slice(1))],
  [
    "lag lead",
    ({ first, all: [, , fallback = NOTHING], ...call }) => choosing({ ...call, first, all: [first, fallback] }),
  ],
  ["nullif cast first_value last_value nth_value any_value to_char to_number", ({ first }) => first],
  ["round", rounding],
  ["abs", ({ first }) => mapLiterals(first, (value) => value.abs())],
  ["floor trunc", ({ first }) => mapLiterals(first, (value) => value.floor())],
  ["ceil ceiling", ({ first }) => mapLiterals(first, (value) => value.ceil())],
  ["sign", ({ first }) => (first.read ? chosenByData([{ ...first, literals: [] }, TRUTH]) : OPAQUE)],
  ["concat concat_ws", ({ all }) => concatenate(all)],
  [
    "printf format",
    ({ first, all }) => ({ ...anyOf(all.slice(1)), texts: [first.texts.join("").replace(/%[-+,.\d]*[a-z]/gi, "")] }),
  ],
  ["generate_series generate_date_array", ({ all, overData }) => withTraits(applyFunction("", all, overData), "key")],
  ["now clock_timestamp statement_timestamp transaction_timestamp", () => READ],
];

const FUNCTIONS = new Map(RULES.flatMap(([names, rule]) => names.split(" ").map((name) => [name, rule] as const)));

/** What a comparison gives. */
export const TRUTH: Origin = chosenByData([constant(0), constant(1)]);

export function concatenate(parts: readonly Origin[]): Origin {
  const merged = anyOf(parts);
  const isMixed = parts.some((part) => !part.read && part.literals.length > 0);
  return merged.read ? { ...merged, opaque: merged.opaque || isMixed } : { ...OPAQUE, texts: merged.texts };
}

export function applyFunction(name: string, all: readonly Origin[], overData: boolean): Origin {
  const rule = FUNCTIONS.get(name);
  if (rule) return rule({ first: all[0] ?? NOTHING, all, overData });
  const reading = all.filter((origin) => origin.read);
  if (reading.length === 0) return { ...OPAQUE, texts: anyOf(all).texts };
  const merged = anyOf(reading);
  return name === "replace" ? { ...merged, texts: [...merged.texts, ...(all[2]?.texts ?? [])] } : merged;
}
