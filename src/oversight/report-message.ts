import { countOf } from "../core/text.ts";
import type { Message, Part } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import { day, dollars } from "../messages/wording.ts";
import type { WeeklyReport } from "./weekly-report.ts";

const figure = (count: number) => count.toLocaleString("en-US");

export function reportMessage(report: WeeklyReport): Message {
  const asked = `${countOf(report.questions, "question")} from ${countOf(report.people, "person", "people")}`;
  const summary = `The week of ${day(report.firstDay, report.timeZone)} to ${day(report.lastDay, report.timeZone)}: ${asked}, and ${dollars(report.spentUsd)} spent.`;
  const list = (title: string, counts: Record<string, number>): Part => ({
    kind: "list",
    title,
    items: Object.entries(counts).map(([label, count]) => `${label}: ${figure(count)}`),
  });
  return plainMessage(summary, [
    list("Questions", {
      Answered: report.answered,
      "Not fully answered": report.unanswered,
      Declined: report.declined,
      Failed: report.failed,
      Stopped: report.cancelled,
      "Scheduled runs, besides": report.scheduledRuns,
    }),
    list("Approvals", {
      "Run in full, approved by a person": report.approvedByPeople,
      "Run in full, by auto-run": report.approvedByAutoRun,
      Dismissed: report.dismissed,
      "CSV downloads": report.downloads,
    }),
    list("Feedback", {
      "Thumbs up": report.thumbsUp,
      "Thumbs down": report.thumbsDown,
      "Asked the data team": report.askedDataTeam,
      Retracted: report.retracted,
    }),
    ...report.lacking.map(({ source, words }): Part => ({
      kind: "list",
      title: `Words that the model file of ${source} lacks`,
      items: words.map(({ word, questions }) => `${word}: ${countOf(questions, "question")}`),
    })),
    { kind: "footer", text: `Days are in ${report.timeZone}. Spend leaves out any model with no known price.` },
  ]);
}
