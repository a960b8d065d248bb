import { checkAgainst } from "../../config/schema-problems.ts";
import { isRecord } from "../../core/json.ts";
import { conditionSchema, type QuerySpec, querySpecSchema, SPEC_LIMITS } from "./query-spec.ts";
import { reject } from "./rejection.ts";

const MOST_PROBLEMS_SHOWN = 8;
/** Each level of filters is an object and a list, and a segment adds a few more. */
const MOST_NESTING = 2 * SPEC_LIMITS.filterDepth + 8;
const TOO_DEEP = `The spec nests too deeply. Use at most ${SPEC_LIMITS.filterDepth} levels of "and" and "or".`;

/** The spec, if it has the right shape and is within the limits. */
export function checkSpec(input: unknown): QuerySpec {
  if (!isRecord(input)) reject("InvalidSpec", 'A spec is an object, such as {"projections": [{"field": "Revenue"}]}.');
  checkSize(input);

  // Zod can say only that a filter fits no branch of its union, so conditions are first checked one by one.
  const segments: unknown[] = Array.isArray(input["segments"]) ? input["segments"] : [];
  const conditions = [
    ...conditionsIn(input["filters"], "filters", 0),
    ...segments.flatMap((each, at) =>
      isRecord(each) ? conditionsIn(each["filters"], `segments[${at}].filters`, 0) : [],
    ),
  ];
  if (conditions.length > SPEC_LIMITS.conditions) {
    reject("InvalidSpec", `A spec holds at most ${SPEC_LIMITS.conditions} conditions. Use in_list for many values.`);
  }
  const faults = conditions.flatMap(({ path, value }) => {
    if (!isRecord(value)) return `${path} must be {field, predicate, value}, {"and": […]} or {"or": […]}.`;
    const checked = checkAgainst(conditionSchema, value);
    return checked.ok ? [] : checked.problems.map(({ message }) => `${path}.${message}`);
  });
  if (faults.length > 0) rejectAll(faults);

  const checked = checkAgainst(querySpecSchema, input);
  return checked.ok ? checked.value : rejectAll(checked.problems.map(({ message }) => message));
}

function rejectAll(faults: readonly string[]): never {
  return reject("InvalidSpec", faults.slice(0, MOST_PROBLEMS_SHOWN).join(" "));
}

function checkSize(input: unknown): void {
  let characters = 0;
  const visit = (value: unknown, depth: number): void => {
    if (depth > MOST_NESTING) reject("InvalidSpec", TOO_DEEP);
    characters += typeof value === "string" ? value.length + 1 : 1;
    if (characters > SPEC_LIMITS.characters) {
      reject(
        "InvalidSpec",
        `A spec holds at most ${SPEC_LIMITS.characters} characters. Use a segment for a long list.`,
      );
    }
    if (typeof value === "string" && /[\0\p{Surrogate}]/u.test(value)) {
      reject("InvalidValue", "The spec holds a NUL or half of a Unicode character. Remove it.");
    }
    if (typeof value === "object" && value !== null) for (const part of Object.values(value)) visit(part, depth + 1);
  };
  visit(input, 0);
}

function conditionsIn(value: unknown, path: string, depth: number): { path: string; value: unknown }[] {
  if (depth > SPEC_LIMITS.filterDepth) reject("InvalidSpec", TOO_DEEP);
  if (value === undefined) return [];
  if (Array.isArray(value)) return value.flatMap((part, at) => conditionsIn(part, `${path}[${at}]`, depth));
  const joiner = ["and", "or"].find((key) => isRecord(value) && key in value);
  if (!joiner || !isRecord(value)) return [{ path, value }];
  const parts = value[joiner];
  if (Object.keys(value).length > 1 || !Array.isArray(parts) || parts.length === 0) {
    reject("InvalidSpec", `${path} must hold only "${joiner}", with a list of at least one filter.`);
  }
  return conditionsIn(parts, `${path}.${joiner}`, depth + 1);
}
