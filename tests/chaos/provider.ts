import type { Random } from "../../src/sample/random.ts";
import type { RequestView, RichReply } from "../support/model-server/script.ts";
import { tokensOf } from "../support/model-server/protocol.ts";
import { claim, firstResultOf, present, read, report } from "../support/shop.ts";
import { callOf } from "../support/tracker-server.ts";
import { oneOf, type Question, questionIn } from "./questions.ts";

/** US dollars for a million tokens. */
export const PRICES = { input: 2, cacheWrite: 2.5, output: 10 };

const ORDINARY_OUTPUT_TOKENS = 200;
const CHART = { type: "bar", x: "stall", y: ["amount"], caption: "Takings by stall" };
const FAILURES: RichReply[] = [
  { error: "rate-limit", retryAfterSeconds: 1 },
  { error: "overloaded" },
  { error: "server-error" },
  { midStream: "reset" },
  { midStream: "error" },
];

/**
 * The model, and its own account of what each question cost. A call is billed as it arrives, with nothing found in the
 * cache, whether or not its caller lives to hear the reply. A stream that breaks is billed for its input.
 */
export function createProvider(questions: readonly Question[], random: Random) {
  const bills = new Map(questions.map(({ number }) => [number, { calls: 0, usd: 0 }]));
  const state = { failuresOwed: 0, failedCalls: 0 };

  function script(request: RequestView): RichReply {
    const question = questions[questionIn(request.firstUserText) - 1];
    const bill = bills.get(question.number);
    const failure = state.failedCalls < state.failuresOwed && random.chance(0.5) ? oneOf(FAILURES, random) : null;
    bill.calls++;
    if (failure) state.failedCalls++;
    if (failure?.error) return failure;

    const inputTokens = tokensOf([request.text, request.tools]);
    const wanted = question.manner === "spendthrift" ? Infinity : ORDINARY_OUTPUT_TOKENS;
    const outputTokens = failure ? 0 : Math.min(wanted, request.body.max_tokens);
    bill.usd += (inputTokens * PRICES.cacheWrite + outputTokens * PRICES.output) / 1e6;
    return {
      calls: callsFor(question, request),
      usage: { inputTokens, cacheWriteTokens: inputTokens, outputTokens },
      delayMs: question.manner === "endless" ? 0 : random.between(100, 1_500),
      ...failure,
    };
  }
  return { script, bills, state };
}

export type Provider = ReturnType<typeof createProvider>;

function callsFor({ number, manner }: Question, request: RequestView) {
  const sql = (condition = "") =>
    `select stall, amount from takings where ticket = ${number} ${condition} order by amount desc`;
  if (manner === "endless" || manner === "spendthrift") return [read(sql(`and amount > ${request.turn}`))];
  const calls = manner === "consent" ? [callOf("create_issue", { title: `Ticket ${number}` })] : [];
  if (request.turn < calls.length) return calls;
  if (request.turn === calls.length) return [read(sql() + (manner === "hand-over" ? " limit 1" : ""))];
  // A call uses up a name too.
  const result = `r${Number(firstResultOf(request).slice(1)) + calls.length}`;
  const finding = claim(`North ${number} led with ${(number + 9000.25).toFixed(2)}.`, result);
  if (manner === "hand-over") return [{ name: "present_answer", input: { result, fullSql: sql() } }, report(finding)];
  return [present(result, manner === "chart" ? CHART : undefined), report(finding)];
}
