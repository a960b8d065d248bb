import { callName } from "../agent/calls.ts";
import type { DeepEffect, DeepEvent } from "../agent/deep/events.ts";
import type { RunEvent, ToolReplied } from "../agent/events.ts";
import { countOf, listOf } from "../core/text.ts";
import { sizeText } from "../engines/billing.ts";
import { dollars, duration } from "./wording.ts";

/** One event of a run, as a line for a person. It uses the facts alone, so it outlives retention. */
export function describeEvent(event: RunEvent): string {
  switch (event.type) {
    case "started":
      return `Started on ${event.worker}`;
    case "handed-back":
      return "Handed back by a worker that was shutting down";
    case "briefed":
      if (event.speaker.kind === "errand" || event.speaker.kind === "hand-over")
        return "Took the asker's present rights, with no model";
      if (event.speaker.kind === "verified") return `Took the verified query of ${event.speaker.runId}, with no model`;
      if (event.speaker.kind === "client") return "Took a client's own call, with no model";
      if (event.speaker.kind === "reader") return "Read the question without a model";
      return `Briefed the model, with ${countOf(Object.keys(event.earlier).length, "earlier result")}`;
    case "reader-replied":
      return `Called ${event.calls.join(", ")} without a model`;
    case "model-called":
      return `Called ${event.model ?? "the model"}${event.economy ? ", the economy model" : ""}`;
    case "model-replied": {
      const { inputTokens, cachedTokens, outputTokens } = event.usage;
      const cost = event.charge.usd > 0 ? `, ${dollars(event.charge.usd)}` : "";
      const tokens = `${countOf(inputTokens, "token")} in, ${cachedTokens.toLocaleString("en-US")} of them cached, ${outputTokens.toLocaleString("en-US")} out`;
      return `The model replied with ${event.calls.join(", ") || `no call (${event.stop})`}: ${tokens}${cost}`;
    }
    case "model-failed":
      return `The model call failed with ${event.code}: ${event.message}`;
    case "reservation-withdrawn":
      return "Put the call off, because other runs hold the rest of the daily budget";
    case "billed":
      return event.bytes < 0
        ? `Gave back ${sizeText(-event.bytes)} that the warehouse did not bill for`
        : `Set aside ${sizeText(event.bytes)} for the warehouse to bill`;
    case "trimmed":
      return "Shortened the transcript to fit the model's context";
    case "read-started":
      return `Reading ${event.name}: ${event.expanded ?? event.sql}`;
    case "tool-replied":
      return describeReply(event);
    case "recalled":
      return `Took ${event.read.name} from earlier in the thread`;
    case "source-used":
      return `Used the source ${event.source}${event.covered ? ", where a policy covers it" : ""}`;
    case "consulted":
      return `Cited the catalogue${event.read.tables.length > 0 ? `: ${event.read.tables.join(", ")}` : ""}`;
    case "attached":
      return [
        ...event.tables.map(({ origin, name, rowCount }) => `Read ${origin} as ${name}: ${countOf(rowCount, "row")}.`),
        ...event.unread,
      ].join(" ");
    case "nudged":
      return "Told the model to use its tools";
    case "warned":
      return `Told the model to report now (${event.limit})`;
    case "offered": {
      const { sql, gate } = event.offer;
      const held = gate?.reasons.map(({ code }) => code).join(", ");
      return `Offered to run in full${gate ? ` (auto-run ${held ? `held back: ${held}` : "passed"})` : ""}: ${sql}`;
    }
    case "stage-began":
    case "step-mapped":
    case "step-granted":
    case "gathered":
    case "step-settled":
    case "parked":
    case "assembled":
      return describeDeepEvent(event);
    case "server-failed":
      return event.message;
    case "tools-shown":
      return `Showed the model ${listOf(event.names)}`;
    case "prompted":
      return event.about === "consent"
        ? `Asked for consent to call ${callName(event.call)}: ${event.call.arguments}`
        : `Passed on a request for input from ${callName(event.call)}: ${event.form.message}`;
    case "decided":
      return `The request was ${event.decision}${event.by ? ` by ${event.by.id}` : ""}`;
    case "call-started": {
      const { approvedBy, arguments: sent } = event.call;
      return `Calling ${callName(event.call)}${approvedBy ? `, approved by ${approvedBy.id}` : ""}: ${sent}`;
    }
    case "errand-step":
      return event.summary;
    case "filed":
      return `Wrote ${countOf(event.file.rowCount, "row")} to ${event.file.name}`;
    case "approved":
      return `${event.by?.id ?? "Auto-run"} approved running it in full, as ${event.handOver}`;
    case "dismissed":
    case "restored":
      return `${event.by.id} ${event.type} the offer`;
    case "shared":
      return `${event.by.id} shared the answer to its thread`;
    case "download-asked":
      return `${event.by.id} asked for the rows as a file, as ${event.handOver}`;
    case "handed-over":
      return `${event.handOver}: ${event.outcome}`;
    case "retracted":
      return `${event.by.id} retracted the answer${event.reason ? `: ${event.reason}` : ""}`;
    case "erased":
      return `${event.by.id} erased its content`;
    case "blanked":
      return `Erased: ${event.kind ?? event.was}${event.tables?.length ? `, of ${event.tables.join(", ")}` : ""}`;
    case "ended": {
      const why = [event.stopReason, ...event.shortfalls].join(", ");
      return `Ended as ${event.status} (${why})${event.message ? `: ${event.message}` : ""}`;
    }
  }
}

function describeReply({ tool, code, effect }: ToolReplied): string {
  if (code) return `${tool} was refused: ${code}`;
  switch (effect?.kind) {
    case "read":
      return `${effect.read.name} has ${countOf(effect.read.rowCount, "row")}, read in ${duration(effect.read.ms)}`;
    case "presented":
      return `Presented ${effect.presentation.result} as ${effect.presentation.chart?.type ?? "a table"}`;
    case "reported":
      return `Reported: ${effect.report.claims.map(({ text }) => text).join(" ")}`;
    case "planned":
    case "judged":
      return describeDeepEffect(effect);
    case "switched":
      return `Switched to the ${effect.workflow} workflow`;
    case "recommended":
      return `Recommended, and did not execute: ${effect.recommendation.statement}`;
    case "drafted":
      return `Drafted, and did not run: ${effect.draft.sql}`;
    default:
      return `Answered ${tool}`;
  }
}

/** What only a deep run records, as a line of its timeline. */
function describeDeepEvent(event: DeepEvent): string {
  switch (event.type) {
    case "stage-began":
      return `Began the ${event.stage} stage`;
    case "step-mapped": {
      const items = listOf(event.items.map(({ item }) => item)) || "no rows";
      return `Mapped ${event.step} over ${items}${event.leftOut.count > 0 ? `, leaving out ${event.leftOut.count}` : ""}`;
    }
    case "step-granted": {
      const { usd, tokens, statements, databaseMs } = event.grant;
      const grant = `${dollars(usd)} (${countOf(tokens, "token")} if unpriced), ${countOf(statements, "statement")} and ${duration(databaseMs)} of database time`;
      return `Sent out ${event.step} as ${event.runId}, with ${grant}`;
    }
    case "gathered":
      return `Took in ${event.read.name}: ${event.read.sql}`;
    case "step-settled": {
      const why = event.limit ?? event.fault?.reason;
      const found = [...event.claims.map(({ text }) => text), ...(event.missing ? [event.missing] : [])].join(" ");
      return `${event.step} ended as ${event.outcome}${why ? ` (${why})` : ""}${event.attempts > 1 ? ", after a retry" : ""}${found && `: ${found}`}`;
    }
    case "parked":
      return "Let go of its worker to wait";
    case "assembled":
      return "Took the steps' own claims as the report";
  }
}

function describeDeepEffect(effect: DeepEffect): string {
  if (effect.kind === "judged")
    return `The verifier ${effect.met ? "accepted" : "rejected"} the finding: ${effect.reason}`;
  const { steps, repairs } = effect.plan;
  return [
    `Planned ${countOf(steps.length, "step")}`,
    ...steps.map(({ id, goal, dependsOn, forEach }) => {
      const after = dependsOn.length > 0 ? `, after ${listOf(dependsOn)}` : "";
      return `${id}${after}${forEach ? `, for each ${forEach.column}` : ""}: ${goal}`;
    }),
    ...repairs.map((repair) => `Repaired: ${repair}`),
  ].join("\n");
}
