import { runLoop } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { plainSpeaker } from "../../agent/plain-speaker.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import { type Semantics, semanticsOf } from "../../agent/context.ts";
import { notesMentioning } from "../../reader/notes-mentioning.ts";
import { type Pass, type ReaderContext, readQuestion } from "../../reader/read-question.ts";
import type { Reading } from "../../reader/reading.ts";
import { suggestQuestions } from "../../reader/suggest-questions.ts";
import type { Thread } from "../../reader/meaning/weigh.ts";
import { soughtIn } from "../../reader/unknown-words.ts";
import { querySpecSchema } from "../../semantic/spec/query-spec.ts";
import { listedDimensions, valuesQuery } from "../../semantic/values.ts";
import type { RunWithSource } from "../../runs/context.ts";

const MOST_SUGGESTIONS = 4;

/** Answers with no model where the question is plain. Null leaves it to the model, and only where there is one. */
export async function tryPlainQuestion(run: RunWithSource): Promise<Stop | null> {
  const { semantics } = run;
  const speaker = run.journal.state().briefing?.speaker;
  if (!semantics || !run.command.plain || speaker?.kind === "model") return null;

  const reading = speaker?.kind === "reader" ? (speaker.reading as Reading) : await briefReader(run, semantics);
  if (!reading || "reason" in reading) return reading;
  const stop = await runLoop(run, plainSpeaker(reading), toolsOf(run));
  return stop.reason === "declined" && run.command.model ? null : stop;
}

async function briefReader(run: RunWithSource, semantics: Semantics): Promise<Reading | Stop | null> {
  const { command, journal } = run;
  const { latest, nextResult } = await run.history();
  const previous = querySpecSchema.safeParse(latest?.spec).data ?? null;
  const { read, context } = await readPlainly(command.question, semantics, { previous, inThread: latest !== null });
  if (!read.ok)
    return command.model ? null : declineOf(latest?.isPrivate ? { ...read, options: [] } : read, run, context);

  const reading = read.value;
  const notes = run.note ? notesMentioning(run.note, reading) : [];
  if (notes.length > 0 && command.model) return null;
  await journal.record({
    type: "briefed",
    speaker: { kind: "reader", reading, notes },
    ...run.terms,
    firstResult: Math.max(nextResult, journal.state().nextResult),
    earlier: {},
    usedPrivateHistory: reading.follows && latest?.isPrivate === true,
  });
  return reading;
}

const ALONE: Thread = { previous: null, inThread: false };

/** Reads a question, and again if its unknown words turn out to be values of dimensions that have too many to list. */
export async function readPlainly(text: string, semantics: Semantics, thread = ALONE) {
  const listed = { ...(await readerContext(semantics)), ...thread };
  const first = readQuestion(text, listed);
  const sought = first.ok ? null : soughtIn(text, first.unknown);
  const unlisted = listedDimensions(semantics.model).flatMap(({ name, type }) =>
    type === "string" && !listed.values.has(name) ? name : [],
  );
  const found = sought ? [...(await semantics.lookUp(unlisted, sought))] : [];
  if (found.length === 0) return { read: first, context: listed };
  const context = { ...listed, values: new Map([...listed.values, ...found]) };
  return { read: readQuestion(text, context), context };
}

export async function readerContext(semantics: Semantics): Promise<ReaderContext> {
  const { model, context } = semantics;
  const { now, timeZone, weekStart, fiscalYear } = context;
  return {
    model,
    now,
    timeZone,
    weekStart,
    fiscalYear,
    values: await semantics.values(listedDimensions(model).map(({ name }) => name)),
  };
}

/** A decline is posted to the thread, so it offers no value that a policy covers, unless the asker named it first. */
function declineOf(pass: Pass, run: RunWithSource, context: ReaderContext): Stop {
  const semantics = semanticsOf(run);
  const question = run.command.question.toLowerCase();
  const open = new Map(
    [...context.values].filter(([dimension]) => {
      const query = valuesQuery(semantics.model, dimension, semantics.context);
      return query.ok && !query.value.covered;
    }),
  );
  const hidden = [...context.values].flatMap(([dimension, values]) => (open.has(dimension) ? [] : values));
  const isSafe = (option: string) =>
    hidden.every((value) => !option.includes(value) || question.includes(value.toLowerCase()));
  const options = pass.options.filter(isSafe);
  const wishes = { values: open, favour: pass.mentioned, recent: run.command.madeUp };
  const offered = options.length > 0 ? options : suggestQuestions({ ...context, ...wishes }, MOST_SUGGESTIONS);
  const lead = options.length > 0 ? "" : " With no language model I read only plain questions, such as these.";
  return {
    reason: "declined",
    message: `${pass.message}${offered.length > 0 ? lead : ""}`,
    choices: offered.map((label) => ({ label, question: label })),
  };
}
