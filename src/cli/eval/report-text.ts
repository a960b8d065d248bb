import { dollars, duration } from "../../messages/wording.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import type { Excerpt } from "../../eval/difference.ts";
import type { CaseOutcome } from "../../eval/score-case.ts";
import { inert, tableLines } from "../../platforms/terminal/render.ts";
import type { CaseReport, Report } from "./report.ts";

const LONGEST_SQL = 2_000;
const MOST_LINES_NAMED = 20;

const OUTCOMES: Record<CaseOutcome, string> = {
  correct: "correct",
  wrong: "wrong",
  declined: "declined",
  unanswered: "unanswered",
  failed: "failed",
  "gold-failed": "gold failed",
  "no-gold": "no gold yet",
  "cut-short": "cut short",
};

/** It holds no statement and no row, so it can be watched by someone who must not see the gold. */
export function progressLine({ outcome, question, goldEmpty }: CaseReport, done: number, total: number): string {
  const count = `${String(done).padStart(String(total).length)}/${total}`;
  const flag = goldEmpty ? "  (its gold has no rows)" : "";
  return inert(`${count}  ${OUTCOMES[outcome].padEnd(11)}  ${shorten(oneLine(question), 80)}${flag}\n`);
}

/** The misses, then the score, which is thus what is left on the screen. */
export function reportText(report: Report): string {
  const misses = report.cases.filter(({ correct, outcome }) => !correct && outcome !== "cut-short");
  return inert(`${[...misses.map(missLines), summaryLines(report)].map((lines) => lines.join("\n")).join("\n\n")}\n`);
}

function missLines({ id, line, outcome, question, message, difference, goldSql, sql, runId }: CaseReport): string[] {
  const statement = (label: string, text: string | null) => (text ? [label + shorten(oneLine(text), LONGEST_SQL)] : []);
  const details = [
    ...(message?.split("\n") ?? []),
    ...(difference
      ? [...excerptLines("Gold", difference.expected), ...excerptLines("Presented", difference.presented)]
      : []),
    ...statement("Gold SQL: ", goldSql),
    ...statement("Its SQL:  ", sql),
    ...(runId ? [`Steps:    footnote runs ${runId}`] : []),
  ];
  const title = `Line ${line}${id === null ? "" : ` (${id})`}, ${OUTCOMES[outcome]}: ${oneLine(question)}`;
  return [title, ...details.map((detail) => `  ${detail}`)];
}

function excerptLines(title: string, { columns, rows, count }: Excerpt): string[] {
  if (count === 0) return [];
  const table = tableLines({
    columns: columns.map((label) => ({ label, align: "left" })),
    rows: rows.map((row) => row.map((cell) => String(cell ?? "NULL"))),
    totalRows: rows.length,
  });
  const more = count > rows.length ? [`… ${countOf(count - rows.length, "more row")}`] : [];
  return [`${title}:`, ...[...table, ...more].map((line) => `  ${line}`)];
}

function summaryLines(report: Report): string[] {
  const { cases, total, correct, accuracy, minAccuracy, usage, medianMs, slowestMs } = report;
  const count = (test: (each: CaseReport) => unknown) => cases.filter(test).length;
  const others = Object.entries(OUTCOMES).flatMap(([name, words]) => {
    const number = count(({ outcome }) => outcome === name);
    return name === "wrong" || name === "declined" || (name !== "correct" && number > 0) ? [`${number} ${words}`] : [];
  });
  const asked = count(({ runId }) => runId);
  const tokens = countOf(usage.inputTokens + usage.outputTokens, "token");
  const unaided = count(({ answeredBy }) => answeredBy && answeredBy !== "model");
  const thrifty = count(({ economy }) => economy);
  const empty = cases.flatMap(({ goldEmpty, line }) => (goldEmpty ? String(line) : []));
  const emptyLines = listOf(empty.length > MOST_LINES_NAMED ? [...empty.slice(0, MOST_LINES_NAMED), "others"] : empty);
  const cut = cases.find(({ outcome }) => outcome === "cut-short");
  return [
    `${correct} of ${total} correct (${percent(accuracy)}): ${others.join(", ")}.`,
    asked > 0 &&
      `${listOf(report.models) || "No model"}: ${countOf(usage.modelCalls, "turn")} (${(usage.modelCalls / asked).toFixed(1)} a question), ` +
        `${tokens}, ${usage.costUsd === null ? "no known price" : dollars(usage.costUsd)}.`,
    asked > 0 &&
      `${duration(report.ms)} in all; the median question took ${duration(medianMs ?? 0)} and the slowest ${duration(slowestMs ?? 0)}.`,
    unaided > 0 && report.models.length > 0 && `${countOf(unaided, "question")} did not need the model.`,
    thrifty > 0 && `A budget ran low, and sent ${countOf(thrifty, "question")} to the economy model.`,
    empty.length > 0 &&
      `The gold of ${countOf(empty.length, "question")} has no rows, which any empty result matches. Check ${empty.length > 1 ? "lines" : "line"} ${emptyLines}.`,
    report.tolerance,
    report.verified && "Verified answers were replayed and shown as examples.",
    cut && `This score is incomplete. ${cut.message}`,
    minAccuracy !== null && `${report.passed ? "Passed" : "Failed"}: the minimum is ${percent(minAccuracy)}.`,
  ].filter((line) => typeof line === "string");
}

/** Rounded down, so that 100% means every one. */
function percent(share: number): string {
  return `${Math.floor(share * 1_000 + 1e-9) / 10}%`;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}
