import { type Semantics } from "../../agent/context.ts";
import type { Choice } from "../../agent/events.ts";
import type { Stop } from "../../agent/next-step.ts";
import { listOf, shorten } from "../../core/text.ts";
import { isPlace } from "../../reader/meaning/reach.ts";
import { ALONE } from "../../reader/meaning/weigh.ts";
import { type Pass, type QuestionContext, readQuestion } from "../../reader/read-question.ts";
import { inSentence } from "../../reader/text/words.ts";
import { isOpenToAll, listedDimensions } from "../../semantic/values.ts";

const MOST_DEFINITIONS = 2;
const MOST_LISTS = 3;
const MOST_VALUES = 12;
const LONGEST_VALUE = 40;
const OPTIONS_WITHHELD =
  "I would have to ask what you mean, and the options could give away a private answer. Ask it as a whole question, or in a direct message.";

export const asChoice = (question: string): Choice => ({ label: question, question });

/**
 * Says what stood in the way, and offers only the question's own readings, or else what its measures mean. A decline is
 * posted to the thread, so it shows no value that a policy covers, unless the asker named it first.
 */
export function declineOf(
  pass: Pass,
  asked: string,
  context: QuestionContext & { readonly unlisted?: readonly string[] },
  semantics: Semantics,
): Stop {
  const { model, values } = context;
  const isOpen = (dimension: string) => isOpenToAll(model, dimension, semantics.context);
  const isNamedIn = (option: string, value: string) =>
    option.includes(value) && !asked.toLowerCase().includes(value.toLowerCase());
  const isSafe = (option: string) =>
    [...values].every(([dimension, list]) => !list.some((value) => isNamedIn(option, value)) || isOpen(dimension));
  const options = pass.options.filter(isSafe);
  if (options.length > 0) {
    const message = pass.code === "UNKNOWN_WORDS" ? `${pass.message} Did you mean this?` : pass.message;
    return { reason: "declined", message, choices: options.map(asChoice), unsettled: asked };
  }
  const measures = pass.mentioned.filter((name) => model.fields.get(name)?.kind !== "dimension");
  const definitions = measures.slice(0, MOST_DEFINITIONS).map((name) => `Define ${inSentence(name)}`);
  const lists = [
    ...(pass.lacksValue ? valueLists(pass, context, isOpen) : []),
    ...unreadLists(semantics.unread(context.unlisted ?? [])),
  ];
  const limit =
    pass.code === "UNKNOWN_WORDS" && lists.length === 0 ? ["With no language model I read only plain questions."] : [];
  return {
    reason: "declined",
    message: [pass.message, ...lists, ...limit].join(" "),
    choices: [...definitions, "What can I ask?"].map(asChoice),
  };
}

/** The thread has not seen the last answer, so no option may repeat what that was filtered by. */
export function declineAfterPrivate(pass: Pass, asked: string, context: QuestionContext, semantics: Semantics): Stop {
  const alone = { ...context, ...ALONE };
  const options = pass.options.filter((option) => {
    const read = readQuestion(option, alone);
    return read.ok && read.value.filters.length + read.value.part.length === 0;
  });
  const isWithheld = options.length === 0 && pass.options.length > 0 && pass.code !== "UNKNOWN_WORDS";
  return declineOf({ ...pass, options, ...(isWithheld && { message: OPTIONS_WITHHELD }) }, asked, alone, semantics);
}

/** What an unknown value might have been: one of a dimension that was named or is in use, or else a place. */
function valueLists(
  { mentioned }: Pass,
  { model, values, previous }: QuestionContext,
  isOpen: (dimension: string) => boolean,
): string[] {
  const listed = listedDimensions(model).filter(({ name }) => values.get(name)?.length);
  const used = [...(previous?.projections ?? []), ...[previous?.filters ?? []].flat()];
  const inUse = [...mentioned, ...used.flatMap((each) => ("field" in each ? each.field : []))];
  return [...new Set([...listed.filter(({ name }) => inUse.includes(name)), ...listed.filter(isPlace)])]
    .flatMap(({ name }) => {
      const all = (values.get(name) ?? []).map((value) => shorten(value, LONGEST_VALUE));
      if (all.length > MOST_VALUES || !isOpen(name)) return [];
      return `${name} is ${all.length > 1 ? "one of" : "only ever"} ${listOf(all, "or")}.`;
    })
    .slice(0, MOST_LISTS);
}

/** The unknown word may be in one of these. */
function unreadLists(unread: ReturnType<Semantics["unread"]>): string[] {
  const namesOf = (loading: boolean) => {
    const names = unread.filter(({ isLoading }) => isLoading === loading).map(({ dimension }) => dimension);
    const more = names.length > MOST_LISTS ? [`${names.length - MOST_LISTS} more`] : [];
    return listOf([...names.slice(0, MOST_LISTS), ...more]);
  };
  const [loading, failed] = [namesOf(true), namesOf(false)];
  return [
    ...(loading
      ? [`I am still reading the values of ${loading}, so ask again in a few minutes if it is one of them.`]
      : []),
    ...(failed
      ? [`I could not read the values of ${failed}. An admin can see why by listing them with “footnote query”.`]
      : []),
  ];
}
