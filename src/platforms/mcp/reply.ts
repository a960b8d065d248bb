import { z } from "zod";
import { eventsOf } from "../../agent/run-state.ts";
import { footnotesOf } from "../../messages/footnotes.ts";
import { verifiedParts } from "../../kinds/verified/verified-parts.ts";
import { noticesOf } from "../../messages/notices.ts";
import { findingParts, statementParts } from "../../messages/work-product.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { countOf, shorten } from "../../core/text.ts";
import { answerOf, publicClaims, type Shown } from "../../runs/answer.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { renderForTerminal } from "../terminal/render.ts";
import { MCP_LIMITS } from "./limits.ts";

const texts = z.array(z.string());

const tableSchema = z.object({
  columns: texts,
  rows: z
    .array(z.array(z.union([z.string(), z.number(), z.boolean(), z.null()])))
    .describe("Exact cells: a decimal is a string"),
  rowCount: z.number(),
  truncated: z.boolean().describe("Whether rows holds only the first of rowCount"),
});

/** What every tool gives. This is a released format: add to it, but keep what is here. */
export const replySchema = z.object({
  runId: z.string(),
  status: z.enum(["answered", "unanswered", "declined", "cancelled", "failed"]),
  source: z.string().nullable(),
  thread: z.string().nullable().describe("Pass it to ask for a follow-up"),
  message: z.string().nullable().describe("The fields that were found, a recommendation, or why there is no answer"),
  options: texts.describe("What could be asked instead"),
  claims: z
    .array(z.object({ text: z.string(), evidence: texts, checked: z.boolean() }))
    .describe("The finding. The server computed and worded each that is checked"),
  comment: z.string().nullable().describe("A model's own reading of the finding, unchecked"),
  notices: texts.describe("What a reader must know"),
  assumptions: texts.describe("How the question was read"),
  ...tableSchema.shape,
  moreTables: z.array(tableSchema).describe("What a deep report shows after the first"),
  footnotes: z.array(z.object({ name: z.string(), text: z.string(), sql: z.string() })),
});

export type Reply = z.infer<typeof replySchema>;

export function replyOf(stored: StoredRun): Reply {
  const { run, state } = stored;
  const { job, source, place, madeUp } = run.command;
  const answer = answerOf(state);
  const { shown, cited } = answer;
  const tableOf = (each: Shown | null) =>
    tableWithin(each?.result ?? { columns: [], rows: [] }, MCP_LIMITS.rowBytes / (1 + answer.more.length));
  const [table, moreTables] = [tableOf(shown), answer.more.map(tableOf)];
  const notes = footnotesOf(stored, answer);
  const leftOut: string[] = [];
  function bounded<Item>(noun: string, items: readonly Item[]): Item[] {
    const kept = within(items, MCP_LIMITS.listBytes);
    if (kept.length < items.length) leftOut.push(`Left out for size: ${countOf(items.length - kept.length, noun)}.`);
    return kept;
  }

  const lists = {
    options: bounded("option", state.ending?.choices?.map(({ label }) => label) ?? []),
    claims: bounded("claim", publicClaims(answer)),
    comment: answer.comment,
    assumptions: bounded("assumption", [...(shown?.read.reading ?? []), ...(state.report?.assumptions ?? [])]),
    footnotes: bounded(
      "footnote",
      cited.map((read, index) => ({
        name: read.name,
        text: notes[index]?.text ?? "",
        sql: shorten(read.expanded ?? read.sql, MCP_LIMITS.sqlCharacters),
      })),
    ),
  };
  const notices = bounded("notice", [
    ...[table, ...moreTables]
      .filter(({ truncated }) => truncated)
      .map(
        ({ rows, rowCount }) =>
          `A table has only the first ${rows.length} of ${countOf(rowCount, "row")}. Draw no total or ranking from them: ` +
          "filter or aggregate further, or ask for fewer columns.",
      ),
    ...(madeUp ? ["The data is a made-up sample."] : []),
    ...noticesOf(stored, answer).map(({ text }) => text),
    ...verifiedParts(stored).flatMap((part) => (part.kind === "notice" ? part.text : [])),
    ...chartRefusals(stored),
  ]);
  const message = messageOf(stored);
  return {
    runId: run.id,
    status: state.ending?.status ?? "failed",
    source,
    thread: job.kind === "direct" ? null : place.thread,
    message: message ? shorten(message, MCP_LIMITS.textCharacters) : null,
    ...lists,
    notices: [...notices, ...leftOut],
    ...table,
    moreTables,
  };
}

function messageOf({ run, state }: StoredRun): string | undefined {
  const [first] = eventsOf(state, "tool-replied");
  if (run.command.job.kind === "direct" && first && state.results.size === 0 && state.ending?.status !== "failed") {
    // The tools' own words for these speak of calls that a client does not have.
    if (first.code === "TOO_COSTLY") return `${first.code}: That would scan too much data. Add a period.`;
    if (first.code === "STATEMENT_TIMEOUT") return `${first.code}: That took too long. Add a period or a filter.`;
    return first.content?.text.replace(/\nThe next result will be r\d+\.$/, "");
  }
  const answer = answerOf(state);
  const parts = [...statementParts(answer), ...findingParts(answer)];
  if (parts.length > 0) return renderForTerminal({ summary: "", parts }).trim();
  return state.ending?.status === "declined" ? state.ending.message : undefined;
}

function chartRefusals({ run, state }: StoredRun): string[] {
  const refusal = eventsOf(state, "tool-replied").find(({ tool, code }) => tool === "present_answer" && code);
  const { job } = run.command;
  const why =
    job.kind === "direct" && job.call.chart ? /<data[^>]*>\n([^]*)\n<\/data>/.exec(refusal?.content?.text ?? "") : null;
  return why ? [`The chart was not drawn. ${why[1]}`] : [];
}

/** No cell is ever shortened, since a number that is cut reads as another number. */
function tableWithin(result: Pick<ResultSet, "columns" | "rows">, bytes: number) {
  const columns = within(result.columns, MCP_LIMITS.listBytes);
  const fits = columns.length === result.columns.length;
  const rows = within(result.rows.slice(0, fits ? MCP_LIMITS.rows : 0), bytes).map((row) => [...row]);
  return { columns, rows, rowCount: result.rows.length, truncated: rows.length < result.rows.length };
}

function within<Item>(items: readonly Item[], bytes: number): Item[] {
  let left = bytes;
  const firstOver = items.findIndex((item) => (left -= Buffer.byteLength(JSON.stringify(item)) + 1) < 0);
  return items.slice(0, firstOver === -1 ? undefined : firstOver);
}
