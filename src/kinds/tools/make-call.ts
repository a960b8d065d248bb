import { createHash } from "node:crypto";
import type { Tool as Listing } from "@modelcontextprotocol/sdk/types.js";
import { timeLeftMs } from "../../agent/budget.ts";
import { callsOf } from "../../agent/calls.ts";
import type { ExternalCall } from "../../agent/event-parts.ts";
import type { Decider } from "../../agent/hand-over-events.ts";
import { refused, refusedOverData, type ToolOutcome, WAITS } from "../../agent/tools/tool.ts";
import type { McpServerSettings } from "../../config/mcp-servers.ts";
import { isRecord } from "../../core/json.ts";
import { countOf, shorten } from "../../core/text.ts";
import { type ConsentReason, consentReason } from "../../external/consent-rule.ts";
import { claimReversed, denialsIn } from "../../ledger/decisions.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { loadState } from "../../runs/stored-run.ts";
import { deciderOf } from "../adding-steps.ts";
import { hasRoomForPrompt, prompt, PROMPT_LIMITS } from "./prompts.ts";
import { hasSeenRows, wasBriefedWithRows } from "./seen-rows.ts";
import { type Request, sendCall, UNKNOWN_OUTCOME } from "./send-call.ts";
import type { Servers } from "./servers.ts";

const GO_ON = "It was not made. Go on without it: report what you have and say so in notAnswered, or decline.";

/**
 * Takes one call as far as it can go from what the record holds of it: to a refusal, to a prompt for consent, or to the
 * server. After a prompt the run comes through here again, under the rights and the settings of that moment.
 */
export async function makeCall(request: Request, servers: Servers, run: RunWithSource): Promise<ToolOutcome> {
  const { server, tool, input } = request;
  const call = { server: server.name, tool, arguments: shownWhole(input) };
  const records = callsOf(run.journal.state());
  const own = records.find(({ replied }) => !replied);
  const consent = own?.prompts.findLast((each) => each.about === "consent");
  const wasLost = records.some(
    ({ call: other, started, replied }) =>
      replied?.code === UNKNOWN_OUTCOME.code &&
      !started?.readOnly &&
      other.server === call.server &&
      other.tool === tool,
  );
  if (own?.started || wasLost) return refused(UNKNOWN_OUTCOME);
  if (consent?.decided?.decision === "denied")
    return refused({ code: "CONSENT_DENIED", message: `The asker denied this call. ${GO_ON}` });
  if (timeLeftMs(run.command.ceilings, run.journal.state(), run.now()) <= 0 || run.journal.state().warnedOf)
    return refused({ code: "NO_MORE_CALLS", message: `The run is at its limit. ${GO_ON}` });

  const connection = await servers.connection(server);
  if (!connection.ok) return refusedOverData(connection, GO_ON);
  const listing = connection.value.tools.get(tool);
  if (!listing) return refused({ code: "TOOL_UNAVAILABLE", message: `${server.name} does not offer it now. ${GO_ON}` });
  const fault = connection.value.faultIn(listing, input);
  if (fault) return refusedOverData({ code: "INPUT_INVALID", message: shorten(fault, 1_000) }, "Mend the arguments.");

  const hash = hashOf(request);
  const reason = await reasonToAsk(server, listing, run);
  let approvedBy: Decider | undefined;
  if (consent?.decided?.decision === "approved" && consent.hash === hash) approvedBy = consent.decided.by;
  else if (reason && servers.canAsk && (await claimReversed(run.session, run.id, hash)))
    approvedBy = deciderOf(run.command.asker);
  if (reason && !approvedBy) return askConsent({ call, reason, hash }, servers, run);

  const readOnly = listing.annotations?.readOnlyHint === true;
  await run.journal.record({ type: "call-started", call: { ...call, approvedBy }, readOnly });
  return sendCall(
    request,
    { call: { ...call, approvedBy }, connection: connection.value, canAsk: servers.canAsk },
    run,
  );
}

async function reasonToAsk(server: McpServerSettings, listing: Listing, run: RunWithSource) {
  const { job } = run.command;
  // A step's goal was written by a planner, which may have seen the thread's rows.
  const isHandedDown = job.kind === "step" && wasBriefedWithRows(await loadState(run.session, job.of, "all"));
  return consentReason(server, listing, isHandedDown || hasSeenRows(run.journal.state(), server.name));
}

async function askConsent(
  subject: { readonly call: ExternalCall; readonly reason: ConsentReason; readonly hash: string },
  servers: Servers,
  run: RunWithSource,
): Promise<ToolOutcome> {
  if (!servers.canAsk)
    return refused({
      code: "CONSENT_UNAVAILABLE",
      message: `This call needs consent, and nobody can answer here. ${GO_ON}`,
    });
  if (subject.call.arguments.length > PROMPT_LIMITS.arguments) {
    const limit = countOf(PROMPT_LIMITS.arguments, "character");
    return refused({
      code: "ARGUMENTS_TOO_LONG",
      message: `The asker must be shown them whole. Keep them under ${limit}.`,
    });
  }
  const denials = await denialsIn(run.session, run.thread);
  if (denials.length >= PROMPT_LIMITS.denialsInAThread || !hasRoomForPrompt(run))
    return refused({ code: "PROMPTS_ENDED", message: `No more consent is asked for in this thread today. ${GO_ON}` });
  if (denials.filter((hash) => hash === subject.hash).length >= PROMPT_LIMITS.denialsOfACall)
    return refused({ code: "DENIED_TWICE", message: `This call has been denied twice. ${GO_ON}` });
  await prompt({ about: "consent", ...subject }, run);
  return WAITS;
}

/** JSON in which nothing is invisible, and nothing can reorder what the asker reads. */
export function shownWhole(input: unknown): string {
  const escape = (text: string) =>
    text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return JSON.stringify(input, null, 2).replace(/[^\P{C}\n]|[^\P{Z} ]|\p{Default_Ignorable_Code_Point}/gu, escape);
}

/** A grant is for one tool at one address, with these arguments in any order. */
function hashOf({ server: { name, address }, tool, input }: Request): string {
  const where = "url" in address ? address.url : [address.command, ...address.args];
  const inOrder = (_key: string, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash("sha256")
    .update(JSON.stringify([name, where, tool, input], inOrder))
    .digest("base64url");
}
