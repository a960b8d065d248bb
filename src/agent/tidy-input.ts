import { isRecord, parseJson } from "../core/json.ts";

const MOST_DEPTH = 20;
/** In these, a fact picks rows by their cells, and a null is a cell. */
const SELECTORS = new Set(["where", "row", "from", "to"]);

/**
 * Forgives two habits of real models, each of which would cost a paid turn: filling an optional field with null or
 * nothing, and sending an object or a list as a string of JSON.
 */
export function tidyInput(input: unknown): unknown {
  if (!isRecord(input)) return input;
  const given = Object.entries(input).filter(([, value]) => value !== "");
  return withoutNulls(Object.fromEntries(given.map(([key, value]) => [key, unquoted(value)])), 0);
}

function unquoted(value: unknown): unknown {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
}

function withoutNulls(value: unknown, depth: number): unknown {
  if (depth > MOST_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth + 1));
  if (!isRecord(value)) return value;
  const present = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(
    present.map(([key, item]) => [key, SELECTORS.has(key) ? item : withoutNulls(item, depth + 1)]),
  );
}
