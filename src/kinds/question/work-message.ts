import type { Visibility } from "../../access/history.ts";
import type { Read } from "../../agent/events.ts";
import { type Answer, answerOf } from "../../runs/answer.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { panelsOf } from "../../runs/job-steps.ts";
import { describeRead } from "../../messages/footnotes.ts";
import type { Message, Part } from "../../messages/message.ts";
import { duration, moment } from "../../messages/wording.ts";
import { findingParts, statementParts } from "../../messages/work-product.ts";

/** The footnotes in full, and whatever the answer had to leave out. */
export function workMessage(stored: StoredRun, visibility: Visibility): Message {
  const answer = answerOf(stored.state);
  const more = [...(visibility === "all" ? statementParts(answer) : []), ...findingParts(answer)];
  const parts = [...footnoteWork(stored, visibility), ...more];
  return { summary: "The work behind this answer", parts: [...parts, { kind: "footer", text: stored.run.id }] };
}

/** Each footnote's statement, row count, time and reading, and then what the answer assumed. */
export function footnoteWork({ run, state }: StoredRun, visibility: Visibility): Part[] {
  const answer = answerOf(state);
  const shown = new Set([leadOf(answer)?.name, ...panelsOf(state).map(({ result }) => result)]);
  const footnotes = answer.cited.flatMap((read, index): Part[] => {
    const number = index + 1;
    if (read.kind === "schema") return [{ kind: "footnotes", notes: [{ number, text: describeRead(read) }] }];
    const title = `[${number}] ${describeRead(read)}, in ${duration(read.ms)}, on ${moment(read.at, run.command.timeZone)}`;
    // A reading quotes its filters, so one who may not see statements gets it only for what the message shows.
    const lines = visibility === "all" || shown.has(read.name) ? read.reading : [];
    return [
      visibility === "all"
        ? { kind: "code", title, code: withSteps(read) }
        : {
            kind: "list",
            title,
            items: ["The statement is not shown, because a policy limits what you may see here."],
          },
      ...(lines.length > 0 ? [{ kind: "reading", lines } as const] : []),
      ...(visibility === "all" ? inputParts(read, run.command.timeZone) : []),
    ];
  });
  const assumptions = state.report?.assumptions ?? [];
  return assumptions.length > 0 ? [...footnotes, { kind: "list", title: "Assumed", items: assumptions }] : footnotes;
}

/** Each read and file behind a combined result, from the last back. */
function inputParts({ uses, inputs = [] }: Read, zone: string): Part[] {
  const names = [uses, ...inputs.map((input) => input.uses)].flatMap((each) => Object.entries(each ?? {}));
  return inputs.toReversed().flatMap((input): Part[] => {
    const [written] = names.find(([, name]) => name === input.name) ?? [input.name];
    const title = `${written} is ${describeRead(input).replace(/^(?:No|The) /, (word) => word.toLowerCase())}`;
    if (input.kind === "file")
      return [{ kind: "list", title, items: input.notes.length > 0 ? input.notes : ["Nothing was assumed."] }];
    return [
      {
        kind: "code",
        title: `${title}, in ${duration(input.ms)}, on ${moment(input.at, zone)}`,
        code: withSteps(input),
      },
      ...(input.reading.length > 0 && !input.uses ? [{ kind: "reading", lines: input.reading } as const] : []),
    ];
  });
}

function leadOf({ shown, cited }: Answer): Read | undefined {
  return shown?.read ?? cited[0];
}

function withSteps({ steps, ...read }: Read): string {
  const sql = read.call?.arguments ?? read.expanded ?? read.sql;
  return steps ? `${sql}\n\n${steps.replace(/^/gm, "-- ")}` : sql;
}
