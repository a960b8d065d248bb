import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { listOf } from "../core/text.ts";

/** What a file's own values may leave open. */
export const CONVENTIONS = {
  dates: ["day-first", "month-first"],
  decimals: ["point", "comma"],
  totals: ["drop", "keep"],
} as const;

export type Topic = keyof typeof CONVENTIONS;
export type Convention = (typeof CONVENTIONS)[Topic][number];
/** How a value is written. */
export type Notation = Exclude<Convention, "drop" | "keep">;

/** They settle only what is ambiguous. Commands hold them, so this is a released format. */
export type Conventions = { readonly [Key in Topic]?: Convention };

/** A column or a row that can be read in two ways. */
export interface Ambiguity {
  readonly topic: Topic;
  /** Each with what the value in question then means. */
  readonly options: readonly { readonly convention: Convention; readonly meaning: string }[];
}

const SUFFIX = /\?(\w+=[^?/\\]*)$/;
const PAIRS = Object.entries(CONVENTIONS).flatMap(([topic, values]) => values.map((value) => `${topic}=${value}`));

/** Splits `sales.csv?dates=day-first&decimals=comma`. */
export function splitConventions(text: string): Outcome<{ path: string; conventions: Conventions }> {
  const pairs = SUFFIX.exec(text)?.[1]?.split("&") ?? [];
  const unknown = pairs.find((pair) => !PAIRS.includes(pair));
  if (unknown !== undefined)
    return refuse("CONVENTION_UNKNOWN", `“${unknown}” cannot follow a file's path. Use ${listOf(PAIRS, "or")}.`);
  const conventions: Conventions = Object.fromEntries(new URLSearchParams(pairs.join("&")));
  return accept({ path: text.replace(SUFFIX, ""), conventions });
}

export function suffixOf(conventions: Conventions): string {
  const pairs = Object.entries(conventions).map(([topic, value]) => `${topic}=${value}`);
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

/** For someone who gave a path, and has no buttons. */
export function howToSettle({ topic, options }: Ambiguity, given: Conventions): string {
  const suffixes = options.map(({ convention }) => suffixOf({ ...given, [topic]: convention }));
  return `To say which, end its path with ${listOf(suffixes, "or")}.`;
}
