import { thingOf } from "../lexicon/things.ts";
import { isPlural } from "../text/inflect.ts";
import type { Axis, Clause, Direction } from "./clause.ts";
import { after, either, interpret, last, map, meanings, optional, type Parser, say, sequence } from "./combinators.ts";
import { adjectives } from "./filters.ts";
import { axis } from "./groups.ts";
import { count } from "./mentions.ts";
import { criterion, verbFor } from "./metrics.ts";

const adjective = meanings<Direction>({
  "top|highest|biggest|largest|leading|main|most popular": "highest",
  "bottom|lowest|smallest": "lowest",
  "(best|strongest) [performing|selling]|top (performing|selling)": "best",
  "(worst|weakest) [performing|selling]": "worst",
});

const superlative = meanings<Direction>({
  "[the] (most|highest|largest|biggest|greatest)": "highest",
  "[the] (least|fewest|lowest|smallest)": "lowest",
  "the best": "best",
  "the worst": "worst",
});

/** An axis, and whether its last word asks for one member or for several. */
const members: Parser<{ readonly found: Axis; readonly number: "one" | "some" }> = (input, at) =>
  axis(input, at).map(({ value: found, next }) => ({
    value: { found, number: isPlural(input.words[next - 1]?.key ?? "") ? "some" : "one" },
    next,
  }));

const towards = (direction: Direction): Clause => ({ kind: "direction", direction });

const top = either(
  sequence(adjective, optional(count)),
  map(sequence(count, adjective), ([number, direction]): [Direction, number] => [direction, number]),
);

/** "The most common complaint reasons" are ranked by how many of those events have each. */
const commonest = interpret(
  sequence(
    after("[the|our]", optional(count)),
    meanings({ most: "highest", least: "lowest" }),
    after("common|frequent", members),
  ),
  ([size, direction, { found, number }], { model }): Clause[][] =>
    (found.kind === "dimension" ? found.dimension.fields : []).flatMap((field) => {
      const counted = field.table.time === null ? null : thingOf(model, field.table).count;
      if (!counted || found.kind !== "dimension") return [];
      const measure = { text: counted.name, fields: [counted], fit: "named" } as const;
      return [
        [
          {
            kind: "ranked",
            axis: { ...found, dimension: { ...found.dimension, fields: [field] } },
            count: size ?? number,
            top: true,
          },
          towards(direction),
          { kind: "metrics", metrics: [{ measure, as: "count", per: null, isListable: false }], criterion: true },
        ],
      ];
    }),
);

/** "Top 5 customers", "the three biggest regions", without the article. */
const leaders = map(sequence(top, adjectives, members), ([[direction, size], filters, { found, number }]): Clause[] => [
  { kind: "ranked", axis: found, count: size ?? number, top: true },
  towards(direction),
  ...filters,
]);

export const rankingRule: Parser<Clause[]> = either<Clause[]>(
  commonest,
  after("[for|of|from] [the|our]", leaders),
  // "What were the main reasons?" speaks of a time, and names none.
  last(
    map(after("(what|who|which) (was|were) the", either(leaders, commonest)), (clauses): Clause[] => [
      { kind: "follows", how: "change" },
      { kind: "asks" },
      ...clauses,
    ]),
  ),
  // "The lowest margin products".
  map(sequence(after("[the|our]", top), criterion, members), ([[direction, size], clauses, { found, number }]) => [
    { kind: "ranked", axis: found, count: size ?? number, top: true },
    towards(direction),
    ...clauses,
  ]),
  // "Just the top 3", of what the last answer showed.
  map(sequence(after("[only|just] [the]", adjective), count, optional(say("only"))), ([direction, size]) => [
    { kind: "ranked", axis: null, count: size, top: true },
    towards(direction),
  ]),
  // "And the worst?" and "which region?" say no more, and so can only be about the last answer.
  last(
    map(after("[which [one] (is|was)] [the]", adjective), (direction) => [
      { kind: "ranked", axis: null, count: "some", top: true },
      towards(direction),
    ]),
  ),
  last(
    map(after("[in|for] which|what were the", axis), (found) => [
      { kind: "follows", how: "change" },
      { kind: "group", axis: found, each: false },
    ]),
  ),
  map(
    sequence(after("which|what", members), after("(is|was|are|were|did) [the]", adjective)),
    ([{ found, number }, direction]) => [
      { kind: "link" },
      { kind: "ranked", axis: found, count: number, top: true },
      towards(direction),
    ],
  ),
  // "Which region", "the 5 products", "rank regions": a criterion must follow.
  map(
    sequence(after("[[in] which|what|the|rank|rank the|rank our]", optional(count)), adjectives, members),
    ([size, filters, { found, number }]) => [
      { kind: "ranked", axis: found, count: size ?? number, top: false },
      ...filters,
    ],
  ),
  map(sequence(after("[with]", superlative), criterion), ([direction, clauses]) => [towards(direction), ...clauses]),
  // "Which region sold the most?"
  map(sequence(verbFor("amount", true), superlative), ([clauses, direction]) => [towards(direction), ...clauses]),
  after("[ranked|sorted|rank them|rank that] by|in terms of|based on|for", criterion),
);
