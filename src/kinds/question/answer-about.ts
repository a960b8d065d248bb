import { runLoop, type Speaker } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { sayCalls } from "../../agent/plain-speaker.ts";
import { eventsOf } from "../../agent/run-state.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import { shorten } from "../../core/text.ts";
import { type About, readAbout } from "../../reader/read-about.ts";
import { readQuestion } from "../../reader/read-question.ts";
import { suggestQuestions } from "../../reader/suggest-questions.ts";
import { capitalised, inSentence } from "../../reader/text/words.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { asChoice } from "./decline.ts";
import { readerContext, threadOf } from "./read-in-thread.ts";

const MOST_OFFERS = 4;

/** Null unless the question asks what something means, or what there is to ask. */
export async function aboutIn(run: RunWithSource): Promise<About | null> {
  const { semantics, command } = run;
  if (!semantics) return readAbout(command.question, { model: null, values: new Map(), measured: [] });
  const [{ model, values }, history] = await Promise.all([readerContext(semantics), run.history()]);
  const shown = threadOf(history, model).previous?.projections?.map(({ field }) => field) ?? [];
  const measured = [...new Set(shown)].filter((name) => (model.fields.get(name)?.kind ?? "dimension") !== "dimension");
  return readAbout(command.question, { model, values, measured });
}

/** Reports the definitions, as a model would, and offers the figures. */
export async function answerAbout({ about, follows }: About, run: RunWithSource): Promise<Stop> {
  const facts = about.length > 0 ? about.map((name) => ({ kind: "definition", name })) : [{ kind: "definition" }];
  const undefinedWord: Stop = {
    reason: "declined",
    message: `No metric or note defines “${shorten(about[0] ?? "", 60)}”.`,
    choices: [asChoice("What can I ask?")],
  };
  const speak: Speaker = async (context) =>
    eventsOf(context.journal.state(), "tool-replied").length > 0
      ? undefinedWord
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
  const measures = about.filter((name) => (model.fields.get(name)?.kind ?? "dimension") !== "dimension");
  const readable = (questions: readonly string[]) =>
    questions.filter((question) => readQuestion(question, { ...context, previous: null, inThread: true }).ok);
  return measures
    .flatMap((name) => {
      const subject = capitalised(inSentence(name));
      const [whole] = readable([`${subject} for all time`, `${subject} right now`]);
      return [...(whole ? [whole] : []), ...readable([`${subject} last month`, `${subject} by month`])].slice(
        0,
        measures.length > 1 ? 1 : undefined,
      );
    })
    .slice(0, MOST_OFFERS);
}
