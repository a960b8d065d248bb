import { humanise, inSentence, oneLine } from "../../charts/labels.ts";

const SPELLED_OUT: readonly (readonly [RegExp, string])[] = [
  [/^(.+) (avg|p\d\d)$/i, "$2 $1"],
  [/\bp50\b/i, "median"],
  [/\bp(\d[05]|99)\b/i, "$1th percentile"],
  [/\bavg\b/i, "average"],
  [/\bqty\b/i, "quantity"],
  [/^(?:num|n|nb|cnt) /i, "number of "],
  [/ cnt$/i, " count"],
];

/** `first_response_p50` is `Median first response`. A name that someone wrote out is left alone. */
export function labelFor(name: string): string {
  if (!/^[\p{L}\p{N}_.]+$/u.test(name) || /^\p{Lu}[\p{Lu}\d]{1,4}$/u.test(name)) return oneLine(name);
  return capitalised(
    SPELLED_OUT.reduce((text, [short, long]) => text.replace(short, long), inSentence(humanise(name))),
  );
}

export function capitalised(text: string): string {
  return text.replace(/^\p{Ll}(?!\p{Lu})/u, (first) => first.toUpperCase());
}

/** Equal for spellings of one name: `Net Revenue`, `net_revenue`. */
export function nameKey(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "") || name;
}
