import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import pLimit from "p-limit";
import { callName } from "../../agent/calls.ts";
import type { ExternalCall, Read } from "../../agent/event-parts.ts";
import { previewResult } from "../../agent/result-preview.ts";
import { refused, refusedOverData, type ToolOutcome } from "../../agent/tools/tool.ts";
import type { McpServerSettings } from "../../config/mcp-servers.ts";
import { fence } from "../../core/fence.ts";
import { accept, type Outcome, type Refusal, refuse } from "../../core/refusal.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import type { Connection, InputAnswer, InputRequest } from "../../external/connect.ts";
import { formOf } from "../../external/form.ts";
import { besideTable, resultOf, textOf } from "../../external/result-table.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { hasRoomForPrompt, prompt, waitForForm } from "./prompts.ts";

const LONGEST_REPLY = 7_000;
const LONGEST_BESIDE = 1_000;
const LONGEST_ERROR = 1_000;
/** How long a server has to end its call, once its request for input has been turned down. */
const WIND_DOWN_MS = 2_000;

export const UNKNOWN_OUTCOME = {
  code: "OUTCOME_UNKNOWN",
  message:
    "It is not known whether the call took effect, so it must not be repeated. The reader is told. Go on without it.",
};

export interface Request {
  readonly server: McpServerSettings;
  readonly tool: string;
  readonly input: Record<string, unknown>;
  readonly resultName: string;
}

interface Sending {
  readonly call: ExternalCall;
  readonly connection: Connection;
  readonly canAsk: boolean;
}

/** Sends a call whose intent is on the record, and sees it through any forms to its result. */
export async function sendCall(request: Request, sending: Sending, run: RunWithSource): Promise<ToolOutcome> {
  const { call, connection } = sending;
  const over = new AbortController();
  const end = () => over.abort();
  const inTurn = pLimit(1);
  const noInput: Refusal[] = [];
  const faults: unknown[] = [];

  async function onInput(asked: InputRequest): Promise<InputAnswer> {
    if (noInput.length > 0 || over.signal.aborted) return { action: "cancel" };
    const answer = await inputFor(asked, request, sending, run, over.signal).catch((error: unknown) => {
      faults.push(error);
      return refuse("INPUT_LAPSED", "");
    });
    if (answer.ok) return answer.value;
    noInput.push(answer);
    setTimeout(end, WIND_DOWN_MS).unref();
    return { action: answer.code === "INPUT_LAPSED" ? "cancel" : "decline" };
  }

  const began = run.now();
  run.signal.throwIfAborted();
  run.signal.addEventListener("abort", end);
  const reply = await connection.call(call.tool, request.input, {
    signal: over.signal,
    onInput: (asked) => inTurn(onInput, asked),
  });
  run.signal.removeEventListener("abort", end);
  end();
  // A form may still be open, and the journal takes one event at a time.
  await inTurn(() => {});
  run.signal.throwIfAborted();
  if (faults.length > 0) throw faults[0];

  const [stopped] = noInput;
  if (stopped)
    return refused({ ...stopped, message: `The server ${stopped.message}. The call has ended. Do not repeat it.` });
  if (!reply.ok) {
    run.services.log.warn({ runId: run.id, server: call.server, code: reply.code }, "A call to an MCP server failed");
    const lead = reply.code === UNKNOWN_OUTCOME.code ? UNKNOWN_OUTCOME.message : "The call failed.";
    return refusedOverData({ ...reply, message: shorten(reply.message, LONGEST_ERROR) }, lead);
  }
  if (reply.value.isError)
    return refusedOverData(
      { code: "TOOL_FAILED", message: shorten(textOf(reply.value), LONGEST_ERROR) },
      "The call failed.",
    );
  const result = resultOf(reply.value);
  const { resultName: name } = request;
  const read: Read = {
    name,
    kind: "external",
    call,
    dialect: run.catalogue.dialect,
    sql: "",
    tables: [callName(call)],
    columns: result.columns,
    types: result.types,
    rowCount: result.rows.length,
    ms: run.now() - began,
    at: new Date(run.now()).toISOString(),
    covered: false,
    reading: [],
    warnings: [],
    notes: [`What comes from ${call.server} is that system's word, which I cannot check.`],
  };
  return { code: null, text: describe(read, result, reply.value, call), effect: { kind: "read", read }, result };
}

/** A refusal ends the sentence "The server …". */
async function inputFor(
  asked: InputRequest,
  { server }: Request,
  { call, canAsk }: Sending,
  run: RunWithSource,
  callEnded: AbortSignal,
): Promise<Outcome<InputAnswer>> {
  if (!canAsk || !hasRoomForPrompt(run))
    return refuse("INPUT_UNAVAILABLE", "asked for input, which nobody can give here");
  const form = formOf(asked, server);
  if (!form.ok) return form;
  await prompt({ about: "form", call, form: form.value }, run);
  const { decision, content } = await waitForForm(run, callEnded);
  if (decision === "submitted") return accept({ action: "accept", ...(!form.value.url && { content }) });
  return decision === "declined"
    ? refuse("INPUT_DECLINED", "asked for input, and the asker declined")
    : refuse("INPUT_LAPSED", "asked for input, and none came");
}

function describe(
  { name, columns, rowCount }: Read,
  result: ReturnType<typeof resultOf>,
  reply: CallToolResult,
  call: ExternalCall,
): string {
  const isWhole = result.said.length <= LONGEST_REPLY;
  if (columns.length > 0 && !isWhole) {
    const beside = besideTable(reply);
    const around = beside ? `\nIt is the longest list in:\n${fence("reply", shorten(beside, LONGEST_BESIDE))}` : "";
    return previewResult(name, result) + around;
  }
  const table =
    columns.length > 0 ? `As a table, ${countOf(rowCount, "row")} of: ${shorten(listOf(columns), 1_000)}\n\n` : "";
  return `${name}: the reply of ${callName(call)}${isWhole ? "" : ", cut short"}.\n${fence("reply", table + shorten(result.said, LONGEST_REPLY))}`;
}
