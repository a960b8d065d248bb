import { setImmediate as breathe } from "node:timers/promises";
import { isOpenQuestion, type Publication } from "../access/audience.ts";
import { ALL_RIGHTS } from "../access/rights.ts";
import { DEFAULT_WORKFLOW } from "../agent/workflows.ts";
import { groupBy } from "../core/group-by.ts";
import { ENGINES } from "../engines/engines.ts";
import { kindOf } from "../kinds/index.ts";
import { readerContext } from "../kinds/question/read-in-thread.ts";
import { type Activity, activityIn, questionsIn, type Span } from "../ledger/activity.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { lackingWords } from "../reader/unknown-words.ts";
import type { Command } from "../runs/command.ts";
import type { Place } from "../runs/place.ts";
import { semanticsFor } from "../runs/reading/source-access.ts";
import type { Services } from "../runs/services.ts";
import { commandFrom, type StoredCommand } from "../runs/stored-command.ts";
import { dayOf, type Week } from "./week.ts";

const QUESTIONS_READ = 5_000;
const WORDS_LISTED = 15;

export interface WeeklyReport extends Activity {
  /** Both as `YYYY-MM-DD`. */
  readonly firstDay: string;
  readonly lastDay: string;
  readonly timeZone: string;
  /** For each source with a model file, the commonest first, each with how many questions used it. */
  readonly lacking: readonly { readonly source: string; readonly words: readonly Lack[] }[];
}

interface Lack {
  readonly word: string;
  readonly questions: number;
}

/** Whether a channel can be read by more than those who were invited to it. Only its platform knows. */
type IsOpen = (place: Place) => Promise<boolean>;

export async function weeklyReport(
  { from, until }: Week,
  services: Services<"settings" | "ledger" | "sources" | "now">,
  isOpen: IsOpen,
): Promise<WeeklyReport> {
  const span = { from: from.toJSDate(), until: until.toJSDate() };
  const lacking = [];
  const asked = await openQuestions(span, services.ledger, isOpen);
  for (const [source, questions] of groupBy(asked, (command) => command.source)) {
    if (source === null) continue;
    const words = await lacksOf(source, questions, services);
    if (words.length > 0) lacking.push({ source, words });
  }
  const [firstDay, lastDay] = [dayOf(from), dayOf(until.minus({ days: 1 }))];
  const { timeZone } = services.settings;
  return { firstDay, lastDay, timeZone, ...(await activityIn(services.ledger, span)), lacking };
}

async function openQuestions(span: Span, ledger: Ledger, isOpen: IsOpen): Promise<Command[]> {
  const runs = await questionsIn<Publication & { command: StoredCommand }>(ledger, span, QUESTIONS_READ);
  const channels = new Map<string, boolean>();
  const open: Command[] = [];
  for (const run of runs) {
    const command = commandFrom(run.command);
    const { place, job, workflow } = command;
    if (!kindOf(job).traits.countsAsQuestion || workflow !== DEFAULT_WORKFLOW || !isOpenQuestion(place, run)) continue;
    if (!channels.has(place.channel)) channels.set(place.channel, await isOpen(place));
    if (channels.get(place.channel)) open.push(command);
  }
  return open;
}

async function lacksOf(
  source: string,
  questions: readonly Command[],
  services: Services<"settings" | "sources" | "now">,
): Promise<Lack[]> {
  const configured = services.sources.get(source);
  if (!configured?.model || ENGINES[configured.source.dialect].lacks?.includes("free reads")) return [];
  // Values only rule words out and are never shown, so all of them are read.
  const { timeZone, weekStart } = services.settings;
  const options = { rights: ALL_RIGHTS, now: new Date(services.now()), timeZone, weekStart };
  const { model, values } = await readerContext(semanticsFor(configured, configured.model, options));
  const counts = new Map<string, number>();
  for (const { question } of questions) {
    for (const word of lackingWords(question, model, values)) counts.set(word, (counts.get(word) ?? 0) + 1);
    // Thousands of questions must not hold up the heartbeats of this worker's runs.
    await breathe();
  }
  return [...counts]
    .map(([word, count]) => ({ word, questions: count }))
    .sort((a, b) => b.questions - a.questions || a.word.localeCompare(b.word))
    .slice(0, WORDS_LISTED);
}
