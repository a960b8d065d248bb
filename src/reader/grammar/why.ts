import { tidy, type Word, wordSet, wordsOf } from "../text/words.ts";

export type Premise = "rose" | "fell" | null;

/** A question about a change, with the words that ask why taken out. */
export interface WhyFrame {
  /** What is left: a plain question for the figure itself. */
  readonly rest: string;
  readonly premise: Premise;
}

const MOVES: readonly (readonly [Premise, ReadonlySet<string>])[] = [
  [
    "fell",
    wordSet(`drop drops dropped dropping fall falls fell fallen falling decline declined declining decrease decreased
      decreasing dip dipped shrink shrank shrunk slump slumped plunge plunged down lower`),
  ],
  [
    "rose",
    wordSet(`rise rises rose risen rising increase increased increasing grow grew grown growing growth jump jumped
      spike spiked surge surged climb climbed up higher`),
  ],
  [null, wordSet("change changes changed changing move moved shift shifted different")],
];

const OPENING =
  /^(?:(?:hi|hey|so|ok|and|but|please|,|can you|could you|tell me|explain) )*(?:why|how come)(?: (?:did|do|does|has|have|is|are|was|were|'s))?(?: there)? /;
const OPENING_OF_A_NOUN =
  /^(?:(?:please|can you|could you) )*(?:explain|what (?:drove|caused|explains|is behind|'s behind|is driving|'s driving)) (?=the )/;
const BARE =
  /^(?:(?:and|but|ok|,) )*(?:(?:why|how come)(?: (?:is|was|'s) that| did (?:that|this|it) happen)?|what (?:drove|caused|(?:is|'s) (?:driving|behind)) (?:that|this|it)) (?:, )*$/;
const BEFORE_A_PARTICLE = wordSet("go goes going gone went");
const ARTICLES = wordSet("the a an");
const FILLERS = wordSet("so much sharply suddenly");

const keysIn = (words: readonly Word[]) => `${words.map(({ key }) => key).join(" ")} `;

/** Null unless it opens by asking why. A field's name may hold such a verb too, so each one gives a frame. */
export function whyFrames(question: string): WhyFrame[] | null {
  // "Orders are down, why?" But "ok, why?" is bare.
  const text = tidy(question).replace(/^(.+ .*\w)[,.:;]\s*why[\s?!]*$/i, "why $1");
  const all = wordsOf(text);
  if (BARE.test(keysIn(all))) return [{ rest: "it", premise: null }];
  const [opening] = OPENING.exec(keysIn(all)) ?? OPENING_OF_A_NOUN.exec(keysIn(all)) ?? [];
  if (!opening) return null;
  const words = all.slice(opening.trim().split(" ").length);
  const offsetOf = (at: number) => words[at]?.offset ?? text.length;
  const keyAt = (at: number) => words[at]?.key ?? "";

  return words.flatMap(({ key }, at) => {
    const move = MOVES.find(([, keys]) => keys.has(key));
    if (!move) return [];
    let [from, to] = [at, at + 1];
    if (at === 1 && ARTICLES.has(keyAt(0))) [from, to] = [0, ["in", "of"].includes(keyAt(to)) ? to + 1 : to];
    while (FILLERS.has(keyAt(from - 1)) || BEFORE_A_PARTICLE.has(keyAt(from - 1))) from--;
    while (FILLERS.has(keyAt(to)) && keyAt(to + 1) !== "far") to++;
    const rest = `${text.slice(offsetOf(0), offsetOf(from))} ${text.slice(offsetOf(to))}`;
    return [
      {
        rest: rest
          .replace(/\s+/g, " ")
          .replace(/[\s?!.]+$/, "")
          .trim(),
        premise: move[0],
      },
    ];
  });
}
