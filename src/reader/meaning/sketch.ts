import type { Clause, FilterClause } from "../grammar/clause.ts";
import { doubtful, impossible, type Objection } from "./request.ts";

type Of<Kind> = Extract<Clause, { kind: Kind }>;

/** The clauses of one parse, sorted by what they say. Its fields are not chosen yet. */
export interface Sketch {
  readonly clauses: readonly Clause[];
  readonly all: <Kind extends Clause["kind"]>(kind: Kind) => Of<Kind>[];
  readonly one: <Kind extends Clause["kind"]>(kind: Kind) => Of<Kind> | undefined;
}

export function sketchOf(clauses: readonly Clause[]): Sketch {
  const all = <Kind extends Clause["kind"]>(kind: Kind) =>
    clauses.filter((clause): clause is Of<Kind> => clause.kind === kind);
  return { clauses, all, one: (kind) => all(kind)[0] };
}

const SAID_ONCE = ["metrics", "ranked", "period", "date", "verb", "order", "step"] as const;

/** It bounds the work. How many can be answered is checked later. */
const MOST_GROUPS = 4;

export const NOT_A_QUESTION = "I know each of those words, but not what they ask together.";

/** Each phrase was read, but they may not make one question. */
const CHECKS: readonly ((sketch: Sketch) => Objection | null)[] = [
  ({ all }) => (SAID_ONCE.some((kind) => all(kind).length > 1) ? impossible(NOT_A_QUESTION) : null),
  ({ all }) =>
    all("baseline").filter(({ baseline }) => baseline.kind !== "unsaid").length > 1 ? impossible(NOT_A_QUESTION) : null,
  ({ all }) => (all("shown").filter(({ shown }) => shown !== "chart").length > 1 ? impossible(NOT_A_QUESTION) : null),
  // These change the last answer, and mean nothing beside a period or a measure of their own.
  ({ one }) => ((one("step") && one("period")) || (one("widen") && one("metrics")) ? impossible(NOT_A_QUESTION) : null),
  // "The top 3 regions with the most orders" gives its direction twice.
  ({ all }) =>
    new Set(all("direction").map(({ direction }) => direction)).size > 1 ? impossible(NOT_A_QUESTION) : null,
  ({ one, all }) =>
    one("ranked") && !one("metrics") && all("group").some(({ axis }) => axis.kind === "dimension")
      ? impossible(NOT_A_QUESTION)
      : null,
  ({ all }) => (all("group").length > MOST_GROUPS ? doubtful("That breaks a figure down in too many ways.") : null),
  (sketch) => (isWholeRanking(sketch) ? null : impossible(NOT_A_QUESTION)),
  ({ all }) =>
    all("group").filter(({ axis }) => axis.kind !== "dimension" && !(axis.kind === "time" && axis.grain === "any"))
      .length > 1
      ? doubtful("I can follow only one kind of period at a time.")
      : null,
  ({ one }) =>
    !one("metrics") && (one("verb") ?? (one("follows") || one("ranked") ? null : one("link")))
      ? impossible("I found nothing to measure in that.")
      : null,
  ({ one, all }) => {
    const groups = all("group");
    const isWithin =
      groups.some(({ each, axis }) => each || axis.kind !== "time") || (groups.length > 0 && !one("ranked")?.top);
    return one("direction") && isWithin ? doubtful("I cannot rank within each of several groups.") : null;
  },
  ({ one }) =>
    one("direction") && one("baseline")
      ? doubtful("I cannot rank by a change, or tell it from a ranking with a comparison.")
      : null,
];

export function objectionTo(sketch: Sketch): Objection | null {
  return CHECKS.map((check) => check(sketch)).find((objection) => objection !== null) ?? null;
}

/** What is ranked comes before what it is ranked by, and neither stands alone. */
function isWholeRanking({ clauses, one }: Sketch): boolean {
  const [ranked, metrics] = [one("ranked"), one("metrics")];
  // "By revenue" alone changes what the last answer was ranked by.
  const isAlone = clauses.every(({ kind }) => kind === "metrics" || kind === "follows");
  if (!ranked) return !one("direction") && (!metrics?.criterion || isAlone);
  if (!metrics?.criterion) return ranked.top && (ranked.axis !== null || !metrics);
  return (
    clauses.indexOf(ranked) < clauses.indexOf(metrics) &&
    (typeof ranked.count !== "number" || one("direction") !== undefined)
  );
}

/** In "excluding online in Germany", the second value may narrow the answer or only what is left out of it. */
export function hasOpenNegation({ all }: Sketch): boolean {
  const filters = all("filter");
  return filters.some(
    ({ negated }, at) => !negated && filters.slice(0, at).some((earlier) => earlier.negated && earlier.link !== "bare"),
  );
}

/**
 * In a question about a share, the filter that names the part: "online" in "what share of orders in Germany are online".
 * Null where every filter only narrows the whole, and `unclear` where one could be either.
 */
export function partOf({ clauses, all, one }: Sketch): FilterClause | "unclear" | null {
  if (!one("share")) return null;
  const [group, filters] = [all("group").find(({ axis }) => axis.kind === "dimension"), all("filter")];
  if (group) {
    const isScope = (filter: FilterClause) =>
      filter.link === "in" && (filter.negated || clauses.indexOf(filter) > clauses.indexOf(group));
    return filters.every(isScope) ? null : "unclear";
  }
  if (one("ranked")) return filters.length > 0 ? "unclear" : null;
  const stated = filters.filter(
    (filter) => filter.link === "verb" || clauses[clauses.indexOf(filter) - 1]?.kind === "link",
  );
  const [part, second] = stated.length > 0 ? stated : filters;
  return second || part?.negated ? "unclear" : (part ?? null);
}
