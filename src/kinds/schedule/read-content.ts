import { asEvidence } from "../../agent/as-evidence.ts";
import { hasPolicies } from "../../agent/context.ts";
import type { Proposal } from "../../agent/job-events.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { countOf, shorten } from "../../core/text.ts";
import { notesMentioning } from "../../reader/notes-mentioning.ts";
import { asksForecast } from "../../reader/read-forecast.ts";
import { asksWhy } from "../../reader/read-why.ts";
import type { Reading } from "../../reader/reading.ts";
import { orderOf } from "../../reader/write-finding.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { loadRun } from "../../runs/stored-run.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { answerMeant } from "../board/answer-meant.ts";
import { EMPTY_BOARD } from "../board/board.ts";
import { briefWithoutModel } from "../board/record-panels.ts";
import { isRestricted, tilesFor } from "../board/run-board.ts";
import { readPlainly } from "../question/read-in-thread.ts";
import { readSaved } from "../saved/read-saved.ts";
import { otherSourcesIn } from "../saved/recipe.ts";
import { saveAnswer, titleOf } from "../saved/save-answer.ts";
import { conditionsIn, fixedDateWarnings, isDate, periodInWords } from "../saved/spec-dates.ts";
import { verifiedQueryFor } from "../verified/verified-query.ts";
import { judge } from "./alerts/judge.ts";
import { readWatch, watchTitle } from "./alerts/read-watch.ts";
import { arrivedPart } from "./alerts/wait.ts";
import { LIMITS } from "./limits.ts";
import type { Content, SavedQuery, ScheduleRequest } from "./schedule.ts";

const THE_BOARD = /^(?:show (?:me |us )?)?(?:the |this |our )?board$/i;
const THIS_ANSWER = /^(?:this|that|it)(?: (?:answer|report|chart|table|one))?$/i;

const NO_PERIOD = "It names no period. For the latest figures alone, ask again with “yesterday” or “last week” in it.";
const VERIFIED = "That is the verified query for these words, and is used for as long as it is verified.";

/** What a request asks to have run, and what its creator should know of that. */
interface Understood {
  readonly title: string;
  readonly content: Content;
  readonly reading: readonly string[];
  readonly warnings: readonly string[];
  /** It would be for its creator alone, unless they consent. */
  readonly restricted: boolean;
  readonly tileIds?: readonly string[];
  /** Those besides the run's own that its saved queries read. */
  readonly otherSources?: readonly string[];
  readonly quotes?: Proposal["quotes"];
}

/** Reads what is to be scheduled and, where that takes no model, tries it once. `of` names an answer to schedule. */
export function readContent(
  request: ScheduleRequest,
  of: string | undefined,
  run: RunWithSource,
): Promise<Outcome<Understood>> {
  const { kind, subject } = request;
  if (kind === "alert") return readAlert(subject, run);
  if (THE_BOARD.test(subject)) return readBoard(run);
  return THIS_ANSWER.test(subject) ? readAnswer(of, run) : readAsked(subject, run);
}

async function readBoard(run: RunWithSource): Promise<Outcome<Understood>> {
  const tiles = await tilesFor(run);
  if (tiles.length === 0) return refuse("BOARD_EMPTY", EMPTY_BOARD);
  await briefWithoutModel(
    run,
    tiles.some(({ personal }) => personal),
  );
  const model = run.semantics?.model ?? null;
  const restricted = tiles.filter((tile) => isRestricted(tile, run));
  const titles = tiles.map((tile) => `${tile.title}${restricted.includes(tile) ? " (restricted)" : ""}`);
  return accept({
    title: "The board",
    content: { kind: "board" },
    reading: [
      `It shows the tiles that are pinned at the time, and calls no model. Now they are: ${titles.join("; ")}.`,
    ],
    warnings: tiles.flatMap((tile) => fixedDateWarnings(tile, model).map((warning) => `${tile.title}: ${warning}`)),
    restricted: restricted.length > 0,
    otherSources: [...new Set(tiles.flatMap(otherSourcesIn))],
    tileIds: tiles.map(({ id }) => id),
    quotes: tiles.map(({ from }) => ({ from })),
  });
}

async function readAnswer(of: string | undefined, run: RunWithSource): Promise<Outcome<Understood>> {
  const { session, command } = run;
  const stored = of ? await loadRun(session, of) : await answerMeant(command.place, command.asker, session);
  if (!stored || stored.run.command.source !== run.command.source)
    return refuse(
      "NOTHING_TO_SAVE",
      "There is no answer here to schedule. Say it as in “every weekday at 9am: revenue yesterday”.",
    );
  const saved = saveAnswer(stored, run.command.asker, run.services);
  return saved.ok ? tryQuery(saved.value, run) : saved;
}

async function readAsked(text: string, run: RunWithSource): Promise<Outcome<Understood>> {
  const { command, semantics, note } = run;
  const read = semantics && run.command.plain ? (await readPlainly(text, semantics)).read : null;
  const notes = read?.ok && note ? notesMentioning(note, read.value) : [];
  const isPlain = read?.ok === true && !(notes.length > 0 && command.model);
  const isQuery = isPlain && !asksWhy(read.value) && !asksForecast(read.value);
  const query = isQuery ? queryOf(read.value, semantics?.model ?? null) : null;
  const asked: Content = query ? { kind: "query", query, words: text } : { kind: "question", text, plain: isPlain };
  const timeless = read?.ok && !read.value.period && !read.value.time ? [NO_PERIOD] : [];
  const verified = await verifiedQueryFor(text, run);
  const tried = verified
    ? await tryQuery(verified, run)
    : query && (await tryQuery(query, run, [...timeless, ...notes.map(unapplied)]));
  if (tried && !tried.ok) return tried;
  if (tried) {
    const about = verified && { reading: [...tried.value.reading, VERIFIED], quotes: [{ from: verified.from }] };
    // A title outlives the verification, and so says only what was asked.
    return accept({
      ...tried.value,
      ...about,
      title: verified ? shorten(text, LIMITS.title) : tried.value.title,
      content: asked,
    });
  }
  if (!isPlain && !command.model) {
    const why = read && !read.ok ? `${read.message} ` : "";
    return refuse(
      "NO_MODEL",
      `${why}With no language model I can schedule only plain questions about defined metrics.`,
    );
  }
  await briefWithoutModel(run, false);
  const limit = command.model?.prices ? `$${command.ceilings.usd}` : countOf(command.ceilings.tokens, "token");
  const byModel = `The model answers it afresh each time, for at most ${limit}, and may not always read it the same way.`;
  return accept({
    title: shorten(text, LIMITS.title),
    content: asked,
    reading: [isPlain ? "It is answered afresh each time, with no model." : byModel],
    warnings: fixedDateWarnings({ sql: text }, null),
    restricted: command.confidential || (hasPolicies(run) && !run.terms.cleared),
  });
}

function queryOf(reading: Reading, model: SemanticModel | null): SavedQuery {
  const { spec, shown, time } = reading;
  const order = orderOf(reading);
  // A chart keeps its periods in order, so a trend that is sorted is listed.
  const isListed = shown === "table" || (order && time?.grain && !shown);
  return { title: titleOf(spec, model), spec, chart: isListed ? null : "auto", order, personal: false };
}

function unapplied(note: string): string {
  return `The team's notes are not applied to it, and one says: ${note}`;
}

async function tryQuery(
  query: SavedQuery,
  run: RunWithSource,
  more: readonly string[] = [],
): Promise<Outcome<Understood>> {
  await briefWithoutModel(run, query.personal);
  const tried = await readSaved(query, run);
  if (!tried.ok) return refuse(tried.code, `That cannot be scheduled. ${tried.message}`);
  const { read, result } = tried.value;
  const model = run.semantics?.model ?? null;
  const fixed = fixedDateWarnings(query, model);
  const moves = fixed.length === 0 && asEvidence(read, result, run.command).shape.period !== null;
  return accept({
    title: query.title,
    content: { kind: "query", query },
    reading: [
      ...(moves ? [periodMoves(query, model)] : []),
      ...read.reading,
      query.spec
        ? "It is planned again each time, with no model."
        : query.recipe
          ? "Each query behind it is run again each time, with no model."
          : "Its statement is run again each time, with no model.",
    ],
    warnings: [...fixed, ...read.warnings, ...more],
    restricted: isRestricted(query, run),
    otherSources: otherSourcesIn(query),
  });
}

/** A reading has the dates of one run, which would pass for those of every run. */
function periodMoves({ spec = {} }: SavedQuery, model: SemanticModel | null): string {
  const [only, other] = conditionsIn(spec).filter(({ field }) => model && isDate(model, field));
  const name = only?.predicate === "in_period" && !other ? `, ${periodInWords(String(only.value))},` : "";
  return `Its period${name} moves with each run. The dates below are what it would read today.`;
}

async function readAlert(text: string, run: RunWithSource): Promise<Outcome<Understood>> {
  const read = await readWatch(text, run.semantics);
  if (!read.ok) return read;
  const { watch, reading } = read.value;
  await briefWithoutModel(run, false);
  const judged = await judge(watch, run);
  if (!judged.ok) return judged;
  const arrived = arrivedPart(judged.value)?.latest;
  const { id, holds, sentence } = arrived ?? judged.value.latest;
  const verdict =
    holds === null ? "That cannot be judged." : holds ? "That would set it off." : "That would not set it off.";
  const notes = run.note ? notesMentioning(run.note, reading) : [];
  return accept({
    title: watchTitle(watch),
    content: { kind: "alert", watch: { ...watch, after: id } },
    reading: [
      `It judges each finished ${watch.grain}, and posts when the condition starts to hold, when it stops, and when data is missing.`,
      arrived ? `${sentence} ${verdict}` : "It will wait until its data is known to have arrived.",
    ],
    warnings: [...judged.value.read.warnings, ...notes.map(unapplied)],
    restricted: isRestricted({ spec: watch.spec, personal: false }, run),
  });
}
