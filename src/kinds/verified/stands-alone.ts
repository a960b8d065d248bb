import type { Person } from "../../runs/place.ts";
import type { SavedQuery } from "../schedule/schedule.ts";
import { mentions, wordsOf } from "./question-key.ts";

const OPENS_AS_FOLLOW_UP =
  /^(?:now|and|but|also|then|ok|okay|only|just|by|per|without|excluding|same|what about|how about)\b/;
const POINTS_BACK =
  /\b(?:instead|again|the same for|the above|(?:of|for|show|split|break|chart|plot|sort|group|filter) (?:that|it|those|these|them))\b/;

/** Ways of asking that say "me" or "I" and mean nobody in particular. */
const COURTESY =
  /\b(?:show|give|tell|get|send|find|bring|draw|help|let|remind) me\b|\b(?:can|could|may) i (?:see|get|have)\b|\bi (?:want|need|would like|wonder)\b|^(?:id like)\b/g;
const FIRST_PERSON = /\b(?:my|mine|myself|me|i|im|ive)\b/;

/** Whether a question's words lean on something that was said before it. */
export function soundsLikeFollowUp(question: string): boolean {
  const words = wordsOf(question).join(" ");
  return OPENS_AS_FOLLOW_UP.test(words) || POINTS_BACK.test(words);
}

/** Whether the same words would mean something else from another person: by their sound, or by the query's. */
export function dependsOnAsker(
  question: string,
  query: Pick<SavedQuery, "spec" | "sql" | "recipe">,
  asker: Person,
): boolean {
  if (query.recipe) return query.recipe.some((step) => dependsOnAsker(question, step, asker));
  if (FIRST_PERSON.test(wordsOf(question).join(" ").replace(COURTESY, ""))) return true;
  const written = query.sql
    ? (query.sql.match(/'(?:[^']|'')*'/g) ?? []).join(" ")
    : JSON.stringify(query.spec?.filters ?? []);
  const names = [asker.id, asker.email ?? "", asker.name ?? ""].filter((name) => wordsOf(name).length > 0);
  return names.some((name) => mentions(written, name) && !mentions(question, name));
}
