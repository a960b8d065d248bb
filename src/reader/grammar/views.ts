import type { Clause, Order, Shown } from "./clause.ts";
import { after, before, either, map, meanings, optional, type Parser, say, sequence } from "./combinators.ts";
import { dimension } from "./mentions.ts";

const NAMED_VIEWS = {
  "(bar|column) (chart|graph)|bars": "bar",
  "line (chart|graph)": "line",
  "pie [chart]": "pie",
  "heatmap|heat map": "heatmap",
  table: "table",
} as const;

const asShown = (shown: Shown): Clause[] => [{ kind: "shown", shown }];

export const namedView = map(meanings<Shown>(NAMED_VIEWS), asShown);

const direction = meanings({
  "ascending|asc|increasing|(lowest|smallest) first|[from] (low|lowest|smallest) to (high|highest|largest)": false,
  "descending|desc|decreasing|(highest|largest|biggest) first|[from] (high|highest|largest) to (low|lowest|smallest)": true,
});

const order = either<Order>(
  map(before(after("[in]", direction), "[order]"), (descending) => ({ by: "figure", descending })),
  map(sequence(say("alphabetically|in alphabetical order|a to z"), optional(direction)), ([, descending]) => ({
    by: "label",
    descending: descending ?? false,
  })),
);

const SORT = "(sort|sorted|order) [it|that|this|them]";

/** How the rows are to be shown. */
export const viewRule: Parser<Clause[]> = either<Clause[]>(
  after("[as|in|into] [a]", namedView),
  map(
    after("(as|in|into) [a]", meanings<Shown>({ "chart|graph": "chart", line: "line", headline: "headline" })),
    asShown,
  ),
  map(after(`[${SORT}]`, order), (found) => [{ kind: "order", order: found }]),
  map(say(`${SORT} by name`), () => [{ kind: "order", order: { by: "label", descending: false } }]),
);

const REMOVE = "remove|drop|clear|undo|without|no";

/** Takes back what an earlier question left out. */
export const widenRule: Parser<Clause[]> = map(
  either<Extract<Clause, { kind: "widen" }>["of"]>(
    before(after("[for|in|include|back to] all [the|our]", dimension), "[again]"),
    before(after(`(${REMOVE}) [the]`, dimension), "filter"),
    after(`(${REMOVE}) the filter on`, dimension),
    meanings({ [`(${REMOVE}) [the|that|all|all the] (filter|filters)|unfiltered`]: "filters", "all of them": "rows" }),
  ),
  (of) => [{ kind: "widen", of }],
);
