import { createHash } from "node:crypto";
import type { z } from "zod";
import { letOthersRun } from "../core/in-slices.ts";
import { listOf, shorten } from "../core/text.ts";
import { MOST_INPUT_LEVELS } from "../models/turn.ts";
import type { ToolCall } from "../models/model.ts";
import { resultName } from "./run-state.ts";
import { tidyInput } from "./tidy-input.ts";
import { refused, type Tool, type ToolOutcome, WAITS } from "./tools/tool.ts";
import type { AgentContext } from "./context.ts";

const MOST_ISSUES = 6;

const DEFECTS = {
  truncated: {
    code: "INPUT_TRUNCATED",
    message: "Your output ran out before this call was complete, so it was not run. Send it again, shorter.",
  },
  malformed: {
    code: "INPUT_INVALID",
    message: `The input was not a JSON object of at most ${MOST_INPUT_LEVELS} levels. Send it again as valid JSON.`,
  },
};

/** Answers one call, whatever is wrong with it, and records the reply. */
export async function callTool(call: ToolCall, tools: readonly Tool[], run: AgentContext): Promise<void> {
  const tool = tools.find((each) => each.name === call.name);
  const parsed = call.defect ? undefined : tool?.input.safeParse(tool.foreign ? call.input : tidyInput(call.input));
  const identity = (parsed?.success && tool?.identity?.(parsed.data, run)) || JSON.stringify(call.input ?? null);
  const fingerprint = createHash("sha256").update(`${call.name}\n${identity}`).digest("base64url").slice(0, 16);
  const { nextResult } = run.journal.state();
  const name = resultName(run.command, nextResult);

  // Calls on a large result follow each other with nothing to wait for, and together would leave the process deaf.
  await letOthersRun();
  let outcome: ToolOutcome;
  if (!tool) outcome = refused(unknownTool(call.name, tools));
  else if (!parsed) outcome = refused(DEFECTS[call.defect ?? "malformed"]);
  else if (!parsed.success) outcome = refused(invalidInput(tool, parsed.error));
  else outcome = await tool.run(parsed.data, run, { resultName: name, fingerprint });
  if (outcome === WAITS) return;
  // A statement that was aborted has no outcome: whoever takes the run over reads it afresh.
  if (outcome.code === "CANCELLED") run.signal.throwIfAborted();

  const { code, effect, databaseMs, result } = outcome;
  const nameLost = tool?.reads && code !== null;
  const text = nameLost
    ? `${outcome.text}\nThe next result will be ${resultName(run.command, nextResult + 1)}.`
    : outcome.text;
  // What another system did cannot be had again, and a read that follows may have to wait for its turn.
  const [, ...next] = run.journal.state().pendingCalls;
  const isSlow = (each: Tool) => (each.reads || each.foreign) && next.some((other) => other.name === each.name);
  const when = tool?.foreign || tools.some(isSlow) ? "now" : "with-next";
  await run.journal.record(
    {
      type: "tool-replied",
      tool: shorten(call.name, 64),
      code,
      fingerprint,
      name: tool?.reads ? name : undefined,
      databaseMs,
      effect,
      content: { callId: call.id, text, result },
    },
    when,
  );
}

function unknownTool(name: string, tools: readonly Tool[]) {
  const names = listOf(
    tools.flatMap((tool) => (tool.foreign ? [] : tool.name)),
    "or",
  );
  return { code: "TOOL_UNKNOWN", message: `There is no tool ${JSON.stringify(shorten(name, 64))} here. Use ${names}.` };
}

function invalidInput(tool: Tool, error: z.ZodError) {
  const issues = error.issues
    .slice(0, MOST_ISSUES)
    .map(({ path, message }) => shorten(path.length > 0 ? `${path.join(".")}: ${message}` : message, 300));
  return { code: "INPUT_INVALID", message: `${issues.join("; ")}. A valid input: ${JSON.stringify(tool.example)}` };
}
