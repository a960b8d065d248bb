import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { chartsOf, drawChart } from "../../messages/draw-answer.ts";
import type { Log } from "../../config/log.ts";
import { fence } from "../../core/fence.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { MCP_LIMITS } from "./limits.ts";
import { type Reply, replyOf } from "./reply.ts";

/** Some clients give their model only the text and others only the structure, so each is complete. */
export async function render(stored: StoredRun, log: Log): Promise<CallToolResult> {
  const reply = replyOf(stored);
  const isDirect = stored.run.command.job.kind === "direct";
  const drawings = await Promise.all(
    chartsOf(stored).map(([, charted]) => drawChart(charted, stored, log, MCP_LIMITS.imagePixels)),
  );
  const images = drawings
    .filter((drawing) => drawing !== null)
    .map(({ png }) => ({ type: "image", mimeType: "image/png", data: Buffer.from(png).toString("base64") }) as const);
  // "That is not in the data" is an answer, where a refusal asks for another call.
  const isRefused = stored.state.ending?.stopReason === "refused" || (isDirect && reply.status !== "answered");
  return {
    content: [{ type: "text", text: textOf(reply, isDirect) }, ...images],
    structuredContent: reply,
    isError: isRefused || reply.status === "failed" || reply.status === "cancelled",
  };
}

/** It is read by a model, so whatever can quote the database is fenced. A tool's own reply comes that way. */
function textOf(reply: Reply, isDirect: boolean): string {
  const { runId, status, source, thread, message } = reply;
  const section = (kind: string, lines: readonly string[]) => (lines.length > 0 ? [fence(kind, lines.join("\n"))] : []);
  const facts = [
    `Status: ${status}.`,
    source && `Source: ${source}.`,
    thread && `Thread: ${thread}.`,
    `Run: ${runId}.`,
  ];
  return [
    ...(message ? [isDirect ? message : fence("message", message)] : []),
    ...section("options", reply.options),
    ...section(
      "claims",
      reply.claims.map(
        ({ text, evidence, checked }) => `${text} [${evidence.join(", ")}]${checked ? "" : " (unchecked wording)"}`,
      ),
    ),
    ...section("unchecked-comment", reply.comment ? [reply.comment] : []),
    ...section("notices", reply.notices),
    ...[reply, ...reply.moreTables].flatMap(({ columns, rows }) =>
      section("rows", columns.length > 0 ? [columns, ...rows].map((row) => JSON.stringify(row)) : []),
    ),
    ...section("assumptions", reply.assumptions),
    ...section(
      "footnotes",
      reply.footnotes.map(({ name, text, sql }) => `[${name}] ${text}\n${sql}`.trim()),
    ),
    facts.filter(Boolean).join(" "),
  ].join("\n");
}
