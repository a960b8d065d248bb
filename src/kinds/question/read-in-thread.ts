import type { ListWait, Semantics } from "../../agent/context.ts";
import { endedRunsIn } from "../../ledger/runs.ts";
import { thingOf } from "../../reader/lexicon/things.ts";
import { ALONE, type Thread, WHOLE_ONLY } from "../../reader/meaning/weigh.ts";
import { type Pass, type QuestionContext, type ReaderContext, readQuestion } from "../../reader/read-question.ts";
import { asksWhy } from "../../reader/read-why.ts";
import type { Reading } from "../../reader/reading.ts";
import { relatedTables } from "../../reader/related-tables.ts";
import { completions, isSuperseded, optionNamed, soundsWhole } from "../../reader/replies.ts";
import { keysOf } from "../../reader/text/words.ts";
import { soughtIn } from "../../reader/unknown-words.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { declineAwaiting } from "../../runs/open-question.ts";
import { runsFrom } from "../../runs/stored-command.ts";
import type { ThreadHistory } from "../../runs/thread-history.ts";
import type { SemanticModel, Table } from "../../semantic/model/model.ts";
import { querySpecSchema } from "../../semantic/spec/query-spec.ts";
import { listedDimensions } from "../../semantic/values.ts";

const AFTER_A_DECLINE = "I could not answer your last message, so nothing of it is carried over.";

/** In words. So few, after a decline, are more likely meant to complete it than to stand alone. */
const LONGEST_BARE = 2;

/** A capital or a long number within the sentence. Each look-up may scan a table, so most unknown words get none. */
const LOOKS_LIKE_A_NAME = /\s(?:\p{Lu}\p{L}|(?!(?:19|20)\d\d\b)\d{3})/u;

/** Keywords that are often values too, as where a plan is called Annual. */
const MAY_BE_A_VALUE = /\b(?:annual|(?:dai|week|month|quarter|year)ly)\b/i;

/**
 * Reads a question with the values of the tables that it is about. Unless that settles it, it is read again with those
 * of every table that joins to them, and then with a look-up of its unknown words. No other list has a part in it, so
 * the reading is the same whichever lists earlier questions have loaded.
 */
export async function readPlainly(text: string, semantics: Semantics, thread = ALONE, builtOn = thread.previous) {
  const { model } = semantics;
  const related = relatedTables(text, model, builtOn?.projections?.map(({ field }) => field) ?? []);
  const readWith = (context: QuestionContext) => ({ read: readQuestion(text, context), context });
  const readAmong = async (tables: ReadonlySet<Table> | undefined, wait: ListWait) =>
    readWith({ ...(await readerContext(semantics, tables, wait)), ...thread });
  const soughtAfter = ({ read }: ReturnType<typeof readWith>) => (read.ok ? null : soughtIn(text, read.unknown));

  // With no field there is nothing to answer, and values can only improve what is offered instead.
  if (!related) return readAmong(undefined, "briefly");

  const near = await readAmong(related.near, "loaded");
  if (near.read.ok && near.read.value.filters.length + near.read.value.part.length === 0 && !MAY_BE_A_VALUE.test(text))
    return near;
  // An unknown word may be a value that is newer than its list.
  const joined = await readAmong(related.joined, soughtAfter(near) ? "fresh" : "loaded");
  const sought = soughtAfter(joined);
  if (!sought) return joined;

  const { values } = joined.context;
  const unlisted = listedDimensions(model, related.joined).flatMap(({ name, type }) =>
    type === "string" && !values.has(name) ? name : [],
  );
  const names = LOOKS_LIKE_A_NAME.test(text) ? namesIn(model, related.joined) : [];
  const found = await semantics.lookUp([...unlisted, ...names], sought);
  if (found.size > 0) return readWith({ ...joined.context, values: new Map([...values, ...found]) });
  return { ...joined, context: { ...joined.context, unlisted } };
}

/** The dimensions that name a table's rows and are never listed, as customers' names are. */
function namesIn(model: SemanticModel, tables: Iterable<Table>): string[] {
  return [...tables].flatMap((table) => {
    const { label } = thingOf(model, table);
    return label && !label.values ? label.name : [];
  });
}

export async function readerContext(
  semantics: Semantics,
  tables?: ReadonlySet<Table>,
  wait?: ListWait,
): Promise<ReaderContext> {
  const { model, context } = semantics;
  const { now, timeZone, weekStart, fiscalYear } = context;
  const names = listedDimensions(model, tables).map(({ name }) => name);
  return { model, now, timeZone, weekStart, fiscalYear, values: await semantics.values(names, wait) };
}

export function isMeasure({ fields }: SemanticModel, name: string): boolean {
  return fields.has(name) && fields.get(name)?.kind !== "dimension";
}

/** What a fragment builds on: the last answer or, where another measure has been defined since, that measure. */
export function threadOf({ latest, defined }: ThreadHistory, model: SemanticModel): Thread {
  const reading = latest?.reading as Reading | undefined;
  const wasWhy = reading !== undefined && asksWhy(reading);
  const previous = querySpecSchema.safeParse(wasWhy ? reading.spec : latest?.spec).data ?? null;
  const [measure, other] = defined.filter((name) => isMeasure(model, name));
  if (measure && !previous?.projections?.some(({ field }) => defined.includes(field)))
    return { previous: other ? null : { projections: [{ field: measure }] }, inThread: true };
  const kept = reading && { shown: reading.shown, order: reading.order ?? null };
  return { previous, inThread: latest !== null, kept, wasWhy };
}

/**
 * Reads what was said, at its place in the conversation. A whole question is read as it would be anywhere. Anything
 * else first answers the question that is open, if one is. `asked` is the question that this amounts to.
 */
export async function readInThread(run: RunWithSource, semantics: Semantics) {
  const { question, asker } = run.command;
  const thread = threadOf(await run.history(), semantics.model);
  const read = async (asked: string, within: Thread) => ({
    ...(await readPlainly(asked, semantics, within, thread.previous)),
    asked,
  });
  const whole = await read(question, WHOLE_ONLY);
  if (whole.read.ok) return whole;

  const own = await read(question, thread);
  const [last] = await runsFrom(endedRunsIn(run.session, { thread: run.thread, withEvent: "ended", most: 1 }));
  const open = await declineAwaiting(run.session, last, asker.id);
  if (!open) return own;
  const { unsettled, choices = [] } = open.state.ending ?? {};
  const chosen = unsettled && optionNamed(question, choices);
  for (const asked of chosen ? [chosen.question] : unsettled ? completions(unsettled, question) : []) {
    const settled = await read(asked, thread);
    if (settled.read.ok) return settled;
  }

  if (unsettled && !own.read.ok && own.read.options.length === 0 && !soundsWhole(question, semantics.model)) {
    const again = await read(unsettled, thread);
    if (!again.read.ok)
      return { ...again, read: { ...again.read, message: `${own.read.message} ${again.read.message}` } };
  }

  // The asker may take it that what was declined still counts, so a fragment is only offered, in full words.
  const leans = whole.read.code === "NEEDS_CONTEXT";
  const isBare = whole.read.options.length === 0 || keysOf(question).length <= LONGEST_BARE;
  const isFragment = (own.read.ok && own.read.value.follows) || (leans && isBare);
  if (!isFragment || isSuperseded(open.run.command.question, question)) return own;
  if (!own.read.ok)
    return own.read.options.length > 0
      ? { ...own, read: { ...own.read, message: `${AFTER_A_DECLINE} ${own.read.message}` } }
      : own;
  const pass: Pass = {
    ok: false,
    code: "NEEDS_CONTEXT",
    message: `${AFTER_A_DECLINE} Do you mean this?`,
    unknown: [],
    mentioned: [],
    options: [own.read.value.question],
  };
  return { ...own, read: pass };
}
