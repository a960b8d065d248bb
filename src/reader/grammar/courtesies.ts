import { fieldPhrases } from "../lexicon/field-phrases.ts";
import { eventKey } from "../lexicon/things.ts";
import { isPast } from "../text/inflect.ts";
import type { Clause } from "./clause.ts";
import { after, either, interpret, map, optional, type Parser, say, sequence, word } from "./combinators.ts";
import { namedView } from "./views.ts";

const nothing = (...patterns: string[]): Parser<Clause[]> => map(say(...patterns), () => []);
const marks = (kind: "list" | "spread" | "link" | "asks" | "overall", ...patterns: string[]): Parser<Clause[]> =>
  map(say(...patterns), () => [{ kind }]);
const follows = (how: "change" | "add", ...patterns: string[]): Parser<Clause[]> =>
  map(say(...patterns), () => [{ kind: "follows", how }]);

/** What may come before the question itself, in any number. */
export const openingRule: Parser<Clause[]> = either(
  nothing(
    ",|hi|hey|hello|ok|okay|so|please|pls|thanks|thank you|great|quick question|[good] (morning|afternoon)",
    "actually|put|sorry|no|i (mean|meant)",
  ),
  marks(
    "asks",
    "(can|could|would|will) you|do you know|(can|could|may) (i|we) (see|get|have)",
    "(i|we) ('d like|would like|want|need) [to (see|know)]|let 's (see|look at)|let me (see|know)",
    "(show|give|tell|get) [me|us]|display|calculate|pull up",
    "what (is|are|was|were|'s|'re)|whats|how (is|are|was|were|has|have|did|does|do|'s)",
  ),
  marks("list", "list|[a|the] list of|find|(who|which) (is|are|was|were|'s|'re)"),
  marks(
    "spread",
    "plot|chart|graph|draw|compare|break [down]|split|[a|the] (breakdown|chart|graph|plot|split|comparison) of",
  ),
  map(sequence(after("[a]", namedView), say("of")), ([clauses]) => clauses),
  follows(
    "change",
    "now|and|but|then|just|(what|how) about|[do] [the] same [thing] [but]|(show|do|make|put|turn) (that|it|this)",
    "(what|how) (is|was|does|did) (that|it|this)|(switch|change) [that|it|this] to|[go] back to",
  ),
  map(say("(plot|chart|graph|draw) (that|it|this)"), () => [
    { kind: "follows", how: "change" },
    { kind: "shown", shown: "chart" },
  ]),
  map(say("what (happened|has happened|'s happening|is happening) (to|with)"), () => [
    { kind: "asks" },
    { kind: "baseline", baseline: { kind: "unsaid" } },
  ]),
  follows("add", "also|add|include|(put|bring) back|(break|split) (that|it|this)"),
);

/** What may come after it. */
export const closingRule: Parser<Clause[]> = either(
  nothing(",|please|pls|thanks|thank you|thx|for me"),
  follows("change", "instead|then|again"),
  follows("add", "too|as well|back [in]"),
);

const LIGHT = "have|has|had|get|got|make|made|generate|generated|(bring|brought) in|earn|earned|see|saw|placed";

const light = marks(
  "link",
  "(is|are|was|were) there|(has|have) there been|there (is|are|was|were)|is|are|was|were|(has|have) been|been",
  "[that|which] (has|have|had|got|made|generate|generated|generates|(bring|brings|brought) in|earn|earned|earns|saw|placed|gets|makes)",
  `(do|did|have) we (${LIGHT}|do|done|receive|received|take)|we (${LIGHT})|(came|come) in|doing|do|(look|looks) like`,
);

/** A verb that the model may account for: "shipped" by a Shipped Date, "sold" by Units Sold. */
function verb(isForm: (key: string) => boolean): Parser<Clause[]> {
  const main = word((key) => (isForm(key) ? key : null));
  return interpret(sequence(main, optional(say("up|in|out"))), (keys, { model }): Clause[][] => {
    const said = keys.filter((key) => key !== null);
    const { events, roots } = fieldPhrases(model);
    const event = eventKey(said);
    return events.has(event) || roots.has(event) ? [[{ kind: "verb", text: said.join(" "), event }]] : [];
  });
}

/** Words within the question that ask for no data. */
export const linkRule: Parser<Clause[]> = either<Clause[]>(
  nothing(",|'s"),
  marks("overall", "in total|overall|altogether"),
  marks("spread", "breakdown"),
  light,
  after("[have we|we]", verb(isPast)),
  after(
    "(did|do) we",
    verb(() => true),
  ),
  map(say("for us"), () => [{ kind: "unclear", message: 'I cannot tell whom "us" stands for.' }]),
);
