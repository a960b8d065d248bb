import type { Read } from "../agent/events.ts";
import { reasonFor } from "../agent/limit-words.ts";
import { commandNow, eventsOf, ownReads, type RunState } from "../agent/run-state.ts";
import { ageWarningsOf } from "../agent/timeliness.ts";
import { typedColumnNames } from "../agent/typed-in.ts";
import { SHORTFALLS } from "../agent/verdict.ts";
import { presentsRows, WORKFLOWS } from "../agent/workflows.ts";
import { countOf, listOf } from "../core/text.ts";
import type { Answer } from "../runs/answer.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { runningNotes } from "../semantic/freshness/unfinished.ts";
import { info, type Notice, warning } from "./message.ts";
import { callNotices } from "./prompt-message.ts";
import { gapsOf } from "./step-parts.ts";

/** All that a reader must know besides the finding: what went wrong, what was cut short, and what was left out. */
export function noticesOf(stored: StoredRun, answer: Answer): Notice[] {
  const said = stored.state.ending?.message ?? "";
  const unread = eventsOf(stored.state, "attached").flatMap((event) => event.unread);
  const calls = stored.state.ending ? callNotices(stored.state) : [];
  return [...calls, ...noticesOnWork(stored, answer), ...unread.filter((text) => !said.includes(text)).map(warning)];
}

function noticesOnWork({ run, state }: StoredRun, { claims, shown, more, cited, draft }: Answer): Notice[] {
  const { ending, report } = state;
  if (!ending) return [];
  if (ending.status === "cancelled") return [info(ending.message ?? "Stopped.")];
  const { workflow, ceilings } = commandNow(run.command, state);
  const cutShort = ending.limit ? [warning(`I stopped early: ${reasonFor(ending.limit, ceilings)}.`)] : [];
  const gaps = gapsOf(state, ceilings).map(warning);
  const cautions = (of: readonly Pick<Read, "warnings" | "item">[]) =>
    remarksOn(of, ({ warnings }) => warnings).map(warning);
  if (ending.status === "declined") {
    // Rows that have not arrived are easily taken for something that the data lacks.
    const aged = [...state.results.values()].flatMap(({ read }) =>
      cited.includes(read) ? [] : [{ ...read, warnings: ageWarningsOf(read, run.command.timeZone) }],
    );
    return [...cutShort, ...gaps, ...cautions([...cited, ...aged])];
  }
  if (ending.status === "failed" && claims.length === 0 && !shown)
    return [warning(ending.message ?? "The run failed.")];

  const unapplied = state.briefing?.speaker.kind === "reader" ? state.briefing.speaker.notes : [];
  // What a reading could not show is told whether or not the model cites it.
  const caveats = [...cited, ...ownReads(state, "reading"), ...(draft ? [draft] : [])];
  const repeated = notesSaidIn(claims, state);
  const typed = [shown, ...more].flatMap((each) => (each?.result ? typedColumnNames(each.read, each.result) : []));
  return [
    ...(ending.message ? [warning(ending.message)] : []),
    ...cutShort,
    ...gaps,
    ...ending.shortfalls.flatMap((shortfall) => {
      if (shortfall !== "empty-evidence") return warning(SHORTFALLS[shortfall].reader);
      return claims.some(({ checked }) => checked) ? [] : info(SHORTFALLS[shortfall].reader);
    }),
    ...(ending.stopReason === "ended-in-prose" && claims.length === 0
      ? [
          info(
            "The model replied without citing the data, and I do not post unchecked text. Try asking in other words.",
          ),
        ]
      : []),
    ...(shown?.unfinished
      ? [warning("Unfinished: these are the last rows that I read, and may not answer the question.")]
      : []),
    ...(shown && !shown.result ? [info("The rows are no longer stored.")] : []),
    ...withheld(report?.withheld ?? 0, "claim"),
    ...withheld(report?.withheldNotes ?? 0, "note"),
    ...(report?.notAnswered ? [warning(`Not answered: ${report.notAnswered}`)] : []),
    ...(typed.length > 0
      ? [warning(`The numbers under ${listOf(typed)} were written into the query, not read from the data.`)]
      : []),
    ...cautions(caveats),
    ...unapplied.map((text) =>
      warning(`I cannot apply the team's notes without a language model, and one says: ${text}`),
    ),
    ...remarksOn(cited, ({ notes }) => notes)
      .filter((note) => !repeated.includes(note))
      .map(info),
    ...(run.command.autoRun && !presentsRows(workflow)
      ? [info(`Auto-run does not apply to the ${WORKFLOWS[workflow].title} workflow, so it sent no file.`)]
      : []),
  ];
}

/** The notes that would only repeat a claim, which has said that its last period is not over. */
function notesSaidIn(claims: Answer["claims"], { results }: RunState): string[] {
  return claims.flatMap(({ saysRunning, evidence: [name = ""] }) =>
    saysRunning ? runningNotes(results.get(name)?.result?.unfinished ?? []) : [],
  );
}

/** Each remark once. One that holds for only some of a deep run's items says for which. */
function remarksOn<Of extends Pick<Read, "item">>(
  reads: readonly Of[],
  remarksOf: (read: Of) => readonly string[],
): string[] {
  return [...new Set(reads.flatMap(remarksOf))].map((text) => {
    const items = reads.filter((read) => remarksOf(read).includes(text)).map(({ item }) => item);
    return items.every((item) => item !== undefined) ? `${listOf([...new Set(items)])}: ${text}` : text;
  });
}

function withheld(count: number, noun: string): Notice[] {
  if (count === 0) return [];
  const verb = count === 1 ? "was withheld because its" : "were withheld because their";
  return [warning(`${countOf(count, noun)} ${verb} figures did not match the data.`)];
}
