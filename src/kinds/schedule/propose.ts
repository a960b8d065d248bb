import { IANAZone } from "luxon";
import type { Choice } from "../../agent/events.ts";
import type { Proposal } from "../../agent/job-events.ts";
import type { Stop } from "../../agent/next-step.ts";
import { hasOtherReaders } from "../../core/abilities.ts";
import { accept, type Refusal } from "../../core/refusal.ts";
import { capitalised } from "../../core/text.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { stepEvent, stepsOf } from "../../runs/job-steps.ts";
import type { ProposalJob } from "../../runs/job.ts";
import { withFigureNamed } from "./alerts/name-figure.ts";
import { ADJECTIVES } from "./alerts/read-condition.ts";
import { readWatch } from "./alerts/read-watch.ts";
import { lackOfRoom } from "./limits.ts";
import { readContent } from "./read-content.ts";
import { readRequest } from "./read-request.ts";
import type { ScheduleRequest } from "./schedule.ts";
import { completionsOf } from "./timing/completions.ts";
import { readTiming } from "./timing/read-timing.ts";

const ALERT_TIMING = "every day at 9am";
const HOW = "Say it as in “every weekday at 9am: revenue yesterday” or “send the board every Monday at 8”.";

const declined = (message: string): Stop => ({ reason: "declined", message });

/** Refusals that other words might mend. */
const UNREAD = new Set(["TIMING_UNREAD", "CONDITION_UNREAD", "METRIC_UNREAD"]);
/** No timing says these, so a model could only put another in their place. */
const UNSUPPORTED = /\b(?:other|fortnight|quarter|year|\d+ (?:day|week|month)s)/i;

/** What to say, with no model, to words that sound like a request and were not read as one. */
export const NOT_READ = declined(
  `That sounds like a schedule, but I could not read it as one. ${HOW} For an alert, say “alert me when weekly revenue drops more than 20%”.`,
);

/**
 * Reads a request for a digest or an alert, and records how. Nothing is scheduled until its creator confirms. Null
 * leaves its wording to the model, and only where there is one that has not had its turn.
 */
export async function propose(job: Omit<ProposalJob, "kind">, run: RunWithSource): Promise<Stop | null> {
  const { journal, session, services } = run;
  if (stepsOf(journal.state(), "proposed").length > 0) return { reason: "errand-done" };
  const { question, place, asker, timeZone, model } = run.command;
  const source = run.command.source ?? "";
  const [reworded] = stepsOf(journal.state(), "schedule-asked");
  const isForModel = ({ code }: Refusal) => model && !reworded && UNREAD.has(code);
  const request = reworded?.request ?? job.request ?? readRequest(question);
  if (!request) return NOT_READ;
  const timing = readTiming(
    request.timing ?? ALERT_TIMING,
    asker.timeZone && IANAZone.isValidZone(asker.timeZone) ? asker.timeZone : timeZone,
  );
  if (!timing.ok && isForModel(timing) && !UNSUPPORTED.test(request.timing ?? "")) return null;
  if (!timing.ok && request.subject === "") return declined(`${timing.message} ${HOW}`);
  if (!timing.ok) {
    const choices = completionsOf(request.timing ?? "").map((text) => choiceOf(text, { ...request, timing: text }));
    return { ...declined(timing.message), choices };
  }
  if (request.subject === "") return declined(`What should I send? ${HOW}`);
  const [, prefix = ""] = /^in\s+(\S+?)\s*:/i.exec(request.subject) ?? [];
  if (services.sources.get(prefix)) return declined(`Put “in ${prefix}:” at the very start, before the timing.`);
  const full = await lackOfRoom(session, { place, person: asker });
  if (full) return declined(full.message);

  const subject = request.kind === "alert" ? await withFigureNamed(request.subject, run) : accept(request.subject);
  if (!subject.ok) return isForModel(subject) ? null : declined(subject.message);
  const named = { ...request, subject: subject.value };
  const understood = await readContent(named, job.of, run);
  if (!understood.ok) {
    const { refusal, choices } = await periodChoices(understood, named, run);
    return isForModel(refusal) ? null : { ...declined(refusal.message), choices };
  }
  const { title, content, reading, warnings, restricted, quotes, tileIds = [] } = understood.value;
  const days =
    timing.value.zone === timeZone ? [] : [`Its days and weeks are those of ${timeZone}, as in every answer.`];
  const { rights, policies } = run.terms;
  const isPrivate = run.sourceSettings.private;
  const others = run.others
    .filter(({ terms }) => understood.value.otherSources?.includes(terms.source))
    .map(({ terms }) => ({
      source: terms.source,
      policies: terms.policies,
      private: services.sources.get(terms.source)?.settings.private ?? false,
    }));
  const consent = {
    rights,
    shared: place.shared,
    tileIds,
    policies,
    private: isPrivate,
    ...(others.length > 0 && { others }),
  };
  const mayQuote = journal.state().briefing?.usedPrivateHistory === true;
  const proposal: Proposal = {
    schedule: { title, creator: asker, place, source, timing: timing.value, content },
    reading: [...reading, ...days],
    warnings,
    quotes,
    consent: (restricted || mayQuote) && hasOtherReaders(place) ? consent : null,
  };
  await journal.record(stepEvent({ kind: "proposed", proposal }, `Proposed a schedule: ${title}`));
  return { reason: "errand-done" };
}

/** Offers each period with which an alert could be set up. Where none would do, what stands in the way is said instead. */
async function periodChoices(refusal: Refusal, request: ScheduleRequest, { semantics }: RunWithSource) {
  const choices: Choice[] = [];
  let obstacle = refusal;
  for (const often of refusal.code === "CONDITION_UNCLEAR" ? Object.values(ADJECTIVES) : []) {
    const subject = `${often} ${request.subject.replace(/^(?:the|our|my) /i, "")}`;
    const read = await readWatch(subject, semantics);
    if (read.ok) choices.push(choiceOf(often, { ...request, subject }));
    else obstacle = read;
  }
  return { refusal: choices.length > 0 ? refusal : obstacle, choices };
}

function choiceOf(label: string, { kind, subject, timing }: ScheduleRequest): Choice {
  const checked = timing === null ? "" : `, checked ${timing}`;
  return {
    label: capitalised(label),
    question: kind === "alert" ? `alert me when ${subject}${checked}` : `${timing}: ${subject}`,
  };
}
