import type { Visibility } from "../access/history.ts";
import type { Read } from "../agent/events.ts";
import { answerOf } from "../runs/answer.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { describeRead } from "./answer-message.ts";
import type { Message, Part } from "./message.ts";
import { duration, moment } from "./wording.ts";
import { findingParts, statementParts } from "./work-product.ts";

/** Each footnote's statement, row count and time, and whatever the answer had to leave out. */
export function workMessage({ run, state }: StoredRun, visibility: Visibility): Message {
  const answer = answerOf(state);
  const more = [...(visibility === "all" ? statementParts(answer) : []), ...findingParts(answer)];
  const parts = [...footnoteWork({ run, state }, visibility), ...more];
  return { summary: "The work behind this answer", parts: [...parts, { kind: "footer", text: run.id }] };
}

export function footnoteWork({ run, state }: StoredRun, visibility: Visibility): Part[] {
  return answerOf(state).cited.map((read, index): Part => {
    if (read.kind === "schema") return { kind: "footnotes", notes: [{ number: index + 1, text: describeRead(read) }] };
    const title = `[${index + 1}] ${describeRead(read)}, in ${duration(read.ms)}, on ${moment(read.at, run.command.timeZone)}`;
    if (visibility === "all") return { kind: "code", title, code: withSteps(read) };
    return {
      kind: "list",
      title,
      items: ["The statement is not shown, because a policy limits what you may see here."],
    };
  });
}

function withSteps({ sql, steps }: Read): string {
  return steps ? `${sql}\n\n${steps.replace(/^/gm, "-- ")}` : sql;
}
