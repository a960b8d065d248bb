import { type Semantics } from "../../agent/context.ts";
import { runLoop } from "../../agent/loop.ts";
import type { Stop } from "../../agent/next-step.ts";
import { plainSpeaker } from "../../agent/plain-speaker.ts";
import { toolsOf } from "../../agent/tools/index.ts";
import { notesMentioning } from "../../reader/notes-mentioning.ts";
import { type About, isAbout } from "../../reader/read-about.ts";
import { asksWhy } from "../../reader/read-why.ts";
import type { Reading } from "../../reader/reading.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { aboutIn, answerAbout } from "./answer-about.ts";
import { declineAfterPrivate, declineOf } from "./decline.ts";
import { readInThread } from "./read-in-thread.ts";

const MOST_NOTES = 3;

/** Answers with no model where the question is plain. Null leaves it to the model, and only where there is one. */
export async function tryPlainQuestion(run: RunWithSource): Promise<Stop | null> {
  const speaker = run.journal.state().briefing?.speaker;
  if (!run.command.plain || speaker?.kind === "model") return null;

  const reading = speaker?.kind === "reader" ? (speaker.reading as Reading | About) : await briefReader(run);
  if (!reading || "reason" in reading) return reading;
  const stop = await (isAbout(reading) ? answerAbout(reading, run) : runLoop(run, plainSpeaker(reading), toolsOf(run)));
  return stop.reason === "declined" && run.command.model ? null : stop;
}

async function briefReader(run: RunWithSource): Promise<Reading | About | Stop | null> {
  const { command, journal, semantics } = run;
  const reading = (await aboutIn(run)) ?? (semantics && (await readFigures(run, semantics)));
  if (!reading || "reason" in reading) return reading;
  const notes = run.note && !isAbout(reading) ? notesMentioning(run.note, reading) : [];
  if (notes.length > 0 && command.model) return null;

  const { latest, nextResult, earlier } = await run.history();
  const name =
    !isAbout(reading) && hasSameRows(reading, latest?.reading as Reading | undefined) ? latest?.result : undefined;
  await journal.record({
    type: "briefed",
    speaker: { kind: "reader", reading, notes },
    ...run.terms,
    firstResult: Math.max(nextResult, journal.state().nextResult),
    earlier: name && earlier[name] ? { [name]: earlier[name] } : {},
    usedPrivateHistory: reading.follows && latest?.isPrivate === true,
  });
  return reading;
}

async function readFigures(run: RunWithSource, semantics: Semantics): Promise<Reading | Stop | null> {
  const { read, context, asked } = await readInThread(run, semantics);
  if (read.ok) return read.value;
  if (run.command.model) return null;
  const { latest } = await run.history();
  const decline =
    latest?.isPrivate && !run.command.place.direct
      ? declineAfterPrivate(read, asked, context, semantics)
      : declineOf(read, asked, context, semantics);
  // The word may be missing because of how a file was read.
  const notes = new Set(run.catalogue.tables.flatMap((table) => table.notes ?? []));
  return { ...decline, message: [decline.message, ...[...notes].slice(0, MOST_NOTES)].join("\n") };
}

/** Only the view has changed, so the last answer's rows are shown again. */
function hasSameRows(reading: Reading, last: Reading | undefined): boolean {
  const queryOf = (each: Reading) => JSON.stringify(asksWhy(each) ? each.why.input : each.spec);
  return reading.follows && last !== undefined && queryOf(reading) === queryOf(last);
}
