import type { Settings } from "../../config/settings.ts";
import { SetupError } from "../../core/setup-error.ts";
import { listOf, messageOf, shorten } from "../../core/text.ts";
import { type Case, parseCases } from "../../eval/cases.ts";
import { inert } from "../../platforms/terminal/render.ts";
import { chooseSource } from "../../runs/admission/choose-source.ts";
import type { Place } from "../../runs/place.ts";
import type { SourceOptions } from "../pick-source.ts";
import { readInput } from "../read-input.ts";

const MOST_MEBIBYTES = 32;

export async function readCases(path: string): Promise<Case[]> {
  const name = path === "-" ? "Standard input" : path;
  const text = await readInput(path, MOST_MEBIBYTES * 1024 * 1024).catch((error: unknown) => {
    throw new SetupError(`${name} cannot be read: ${messageOf(error)}. Give a file of JSON lines.`);
  });
  if (!text.ok) {
    const problem = {
      TOO_LARGE: `is over ${MOST_MEBIBYTES} MiB. Split it.`,
      NOT_TEXT: "is not UTF-8. Save it as that.",
    };
    throw new SetupError(`${name} ${problem[text.code]}`);
  }
  const cases = parseCases(text.value);
  if (!cases.ok) throw new SetupError(inert(`${name} cannot be used.\n${cases.message}`));
  return cases.value;
}

/** The gold and the question must go to the same source: the flag's, else the line's, else the one that `ask` would take. */
export function sourceOf(each: Case, { sources }: Settings, options: SourceOptions, place: Place): string {
  const named = options.db === undefined ? (options.source ?? each.source) : null;
  const request = { text: each.text, place, mayAsk: () => true, named, inThread: null };
  const chosen = chooseSource(Object.values(sources), request);
  if (chosen.ok) return chosen.value.source.name;
  const problem =
    named === null ? "names no source that is set up" : `names the unknown source “${shorten(named, 60)}”`;
  const names = listOf(Object.keys(sources), "or");
  throw new SetupError(inert(`Line ${each.line} ${problem}. Set its "source", or pass --source, to ${names}.`));
}
