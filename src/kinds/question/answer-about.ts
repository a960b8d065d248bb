import { runLoop, type Speaker } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { sayCalls } from "../../agent/plain-speaker.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import { capitalised, shorten } from "../../core/text.ts";
import { WHOLE_ONLY } from "../../reader/meaning/weigh.ts";
import { notesMentioning } from "../../reader/notes-mentioning.ts";
import { type About, readAbout } from "../../reader/read-about.ts";
import { readQuestion } from "../../reader/read-question.ts";
import { suggestQuestions } from "../../reader/suggest-questions.ts";
import { inSentence } from "../../reader/text/words.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { shownNameIn } from "../../semantic/model/dbt-rules.ts";
import { asChoice } from "./decline.ts";
import { isMeasure, threadOf } from "./read-in-thread.ts";

const MOST_OFFERS = 4;

/** Null unless the question asks what something means, or what there is to ask. A word that no field has is a model's to explain. */
export async function aboutIn(run: RunWithSource): Promise<About | Stop | null> {
  const { semantics, command, note } = run;
  if (!semantics) return readAbout(command.question, { model: null, measured: [] });
  const { model } = semantics;
  const shown = threadOf(await run.history(), model).previous?.projections?.map(({ field }) => field) ?? [];
  const measured = [...new Set(shown)].filter((name) => isMeasure(model, name));
  const read = readAbout(command.question, { model, measured });
  const word = read?.about.find((name) => !model.fields.has(name));
  if (word === undefined) return read;
  if (command.model) return null;
  if (note && notesMentioning(note, { terms: [word] }).length > 0) return read;
  const message = `No metric or note defines “${shorten(word, 60)}”.`;
  return { reason: "declined", message, choices: [asChoice("What can I ask?")] };
}

/** Reports the definitions, as a model would, and offers the figures. */
export async function answerAbout({ about, follows }: About, run: RunWithSource): Promise<Stop> {
  const facts = about.length > 0 ? about.map((name) => ({ kind: "definition", name })) : [{ kind: "definition" }];
  const speak: Speaker = async (context) =>
    eventsOf(context.journal.state(), "tool-replied").length > 0
      ? { reason: "declined", message: "I have no definitions that I may show you here." }
      : sayCalls([{ name: "compose_report", input: { facts } }], context);
  const stop = await runLoop(run, speak, toolsOf(run));
  return stop.reason === "reported" && !follows ? { ...stop, choices: offersAfter(about, run).map(asChoice) } : stop;
}

/** No values are given, so that no offer names one. */
function offersAfter(about: readonly string[], { semantics, command }: RunWithSource): string[] {
  if (!semantics) return [];
  const { model } = semantics;
  const context = { ...semantics.context, model, values: new Map(), recent: command.madeUp };
  if (about.length === 0) return suggestQuestions(context, MOST_OFFERS);
  const measures = about.filter((name) => isMeasure(model, name));
  const readable = (questions: readonly string[]) =>
    questions.filter((question) => readQuestion(question, { ...context, ...WHOLE_ONLY }).ok);
  return measures
    .flatMap((name) => {
      const subject = capitalised(inSentence(shownNameIn(model, name)));
      const [whole] = readable([`${subject} for all time`, `${subject} right now`]);
      return [...(whole ? [whole] : []), ...readable([`${subject} last month`, `${subject} by month`])].slice(
        0,
        measures.length > 1 ? 1 : undefined,
      );
    })
    .slice(0, MOST_OFFERS);
}
