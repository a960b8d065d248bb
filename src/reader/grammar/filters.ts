import type { Clause, FilterClause } from "./clause.ts";
import {
  after,
  before,
  either,
  interpret,
  list,
  map,
  meanings,
  optional,
  type Parser,
  sequence,
  shared,
} from "./combinators.ts";
import { VERSUS } from "./comparisons.ts";
import { dimension, namedValue, thing, value } from "./mentions.ts";

type Values = Pick<FilterClause, "values" | "named" | "owners">;

const AND_OR = ",|[,] (and|or) [in|the]";
const PLAIN: Omit<FilterClause, "values"> = {
  kind: "filter",
  link: "bare",
  negated: false,
  only: false,
  named: null,
  owners: null,
};

const values = list(value, AND_OR);
const namedValues = list(namedValue, AND_OR);
const alone = map(values, (found): Values => ({ values: found, named: null, owners: null }));

const withDimension = either<Values>(
  map(sequence(values, dimension), ([found, named]) => ({ values: found, named, owners: null })),
  map(sequence(dimension, after("[of|,]", namedValues)), ([named, found]) => ({ values: found, named, owners: null })),
);

const withOwner = either<Values>(
  map(sequence(values, thing), ([found, owners]) => ({ values: found, named: null, owners })),
  map(sequence(thing, after("(in|from) [the]", values)), ([owners, found]) => ({ values: found, named: null, owners })),
);

const target = shared(after("[the|our]", either(alone, withDimension, withOwner)));

const link = meanings<FilterClause["link"]>({
  "in|for|within|at|on|of|across|with|about|(based|located) in": "in",
  "from|through|via|(placed|made) by": "from",
  "[that|which] (is|are|was|were) [in|from|on|via|through]": "verb",
  "(comes|come|came) (from|through|via)": "verb",
});

const NOT =
  "[but] not [in|from|for|counting|including]|excluding|exclude|except [for|in]|without|other than|apart from|" +
  "outside [of]|leaving out|leave out|ignoring";

const NOT_VERB = "[that|which] ((is|are|was|were) not|isn't|aren't|wasn't|weren't) [in|from]";

const linked = map(
  sequence(
    optional(meanings({ "[but] (only|just)": true })),
    link,
    optional(meanings({ just: true })),
    target,
    optional(meanings({ "only|alone": true })),
  ),
  ([first, how, second, found, third]): FilterClause => ({
    ...PLAIN,
    ...found,
    link: how,
    only: first ?? second ?? third ?? false,
  }),
);

const IS = meanings({ "is|are|was|=|equals|is in": false, "is not|isn't|is not in|!=": true });

const conditioned = sequence(after("(where|whose|with|when|and) [the]", dimension), IS);

const condition = either<FilterClause>(
  map(sequence(conditioned, namedValues), ([[named, negated], found]) => ({
    ...PLAIN,
    values: found,
    link: "in",
    named,
    negated,
  })),
  map(before(conditioned, "true"), ([named, negated]) => {
    const candidates = named.fields
      .filter(({ type }) => type === "boolean")
      .map((flag) => ({ dimension: flag, value: true as const }));
    return { ...PLAIN, values: [{ text: "true", candidates }], link: "in", named, negated };
  }),
);

const contest = interpret(
  sequence(after("[in|for|between] [the]", list(value, `(${VERSUS}) [in|the]`)), optional(dimension)),
  ([found, named]): FilterClause[] => (found.length > 1 ? [{ ...PLAIN, values: found, link: "versus", named }] : []),
);

const bare = either<FilterClause>(
  map(before(after("[the]", either(alone, withDimension)), "['s]"), (found) => ({ ...PLAIN, ...found })),
  map(after("non", value), (found) => ({ ...PLAIN, values: [found], negated: true })),
);

/** Values before a noun: "online", in "how many online orders". */
export const adjectives: Parser<Clause[]> = shared(
  map(optional(list(either(bare, contest), "")), (found) => found ?? []),
);

export const filterRule: Parser<Clause[]> = map(
  either<FilterClause>(
    bare,
    linked,
    condition,
    contest,
    map(either(after("[but] (only|just)", target), before(target, "only")), (found) => ({
      ...PLAIN,
      ...found,
      link: "in",
      only: true,
    })),
    map(after(NOT, target), (found) => ({ ...PLAIN, ...found, link: "in", negated: true })),
    map(after(NOT_VERB, target), (found) => ({ ...PLAIN, ...found, link: "verb", negated: true })),
  ),
  (found) => [found],
);
