import { setImmediate as breathe } from "node:timers/promises";
import { isOpenQuestion, type Publication } from "../access/audience.ts";
import { ALL_RIGHTS } from "../access/rights.ts";
import { DEFAULT_WORKFLOW } from "../agent/workflows.ts";
import { kindOf } from "../kinds/index.ts";
import { readerContext } from "../kinds/question/read-in-thread.ts";
import { type Activity, activityIn, questionsIn, type Span } from "../ledger/activity.ts";
import { lackingWords } from "../reader/unknown-words.ts";
import type { Place } from "../runs/place.ts";
import { semanticsFor } from "../runs/reading/source-access.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Services } from "../runs/services.ts";
import { commandFrom, type StoredCommand } from "../runs/stored-command.ts";
import { ENGINES } from "../engines/engines.ts";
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
  for (const [source, questions] of await openQuestions(span, services.ledger, isOpen)) {
    const words = await lacksOf(source, questions, services);
    if (words.length > 0) lacking.push({ source, words });
  }
  const [firstDay, lastDay] = [dayOf(from), dayOf(until.minus({ days: 1 }))];
  const { timeZone } = services.settings;
  return { firstDay, lastDay, timeZone, ...(await activityIn(services.ledger, span)), lacking };
}

/** By source. */
async function openQuestions(span: Span, ledger: Ledger, isOpen: IsOpen): Promise<Map<string, string[]>> {
  const channels = new Map<string, boolean>();
  const bySource = new Map<string, string[]>();
  for (const { command, ...run } of await questionsIn<Publication & { command: StoredCommand }>(
    ledger,
    span,
    QUESTIONS_READ,
  )) {
    const { place, source, question, job, workflow } = commandFrom(command);
    if (
      source === null ||
      !kindOf(job).traits.countsAsQuestion ||
      workflow !== DEFAULT_WORKFLOW ||
      !isOpenQuestion(place, run)
    )
      continue;
    if (!channels.has(place.channel)) channels.set(place.channel, await isOpen(place));
    if (!channels.get(place.channel)) continue;
    if (!bySource.has(source)) bySource.set(source, []);
    bySource.get(source)?.push(question);
  }
  return bySource;
}

async function lacksOf(
  source: string,
  questions: readonly string[],
  services: Services<"settings" | "sources" | "now">,
): Promise<Lack[]> {
  const configured = services.sources.get(source);
  if (!configured?.model || ENGINES[configured.source.dialect].lacks?.includes("free reads")) return [];
  // Values only rule words out and are never shown, so all of them are read.
  const { timeZone, weekStart } = services.settings;
  const options = { rights: ALL_RIGHTS, now: new Date(services.now()), timeZone, weekStart };
  const { model, values } = await readerContext(semanticsFor(configured, configured.model, options));
  const counts = new Map<string, number>();
  for (const question of questions) {
    for (const word of lackingWords(question, model, values)) counts.set(word, (counts.get(word) ?? 0) + 1);
    // Thousands of questions must not hold up the heartbeats of this worker's runs.
    await breathe();
  }
  return [...counts]
    .map(([word, count]) => ({ word, questions: count }))
    .sort((a, b) => b.questions - a.questions || a.word.localeCompare(b.word))
    .slice(0, WORDS_LISTED);
}
