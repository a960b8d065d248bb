import type { DeepEffect, DeepEvent } from "../agent/deep/events.ts";
import { countOf, listOf } from "../core/text.ts";
import { dollars, duration } from "./wording.ts";

/** What only a deep run records, as a line of its timeline. */
export function describeDeepEvent(event: DeepEvent): string {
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
      return "Let go of its worker to wait for steps";
    case "assembled":
      return "Took the steps' own claims as the report";
  }
}

export function describeDeepEffect(effect: DeepEffect): string {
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
