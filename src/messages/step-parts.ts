import type { Ceilings } from "../agent/command.ts";
import type { Settlement, StepOutcome } from "../agent/deep/events.ts";
import { planOf, planState, type StepState, titleOf, type Unit } from "../agent/deep/plan-state.ts";
import type { Limit } from "../agent/events.ts";
import { reasonFor } from "../agent/limit-words.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";
import { groupBy } from "../core/group-by.ts";
import { countOf, listOf, shorten } from "../core/text.ts";
import type { ChecklistItem } from "./message.ts";

const LONGEST_LINE = 160;
const LONGEST_ITEM = 60;
const GRANT_LIMITS: ReadonlySet<Limit> = new Set(["cost", "tokens", "statements", "database-time", "turns"]);

const MARKS: Record<StepOutcome, ChecklistItem["state"]> = {
  verified: "done",
  undetermined: "done",
  unverified: "short",
  "cut-short": "short",
  rejected: "failed",
  failed: "failed",
  stopped: "failed",
};

/** A deep run's plan as it stands. It holds no finding. Without `named` it holds no goal and no item either. */
export function checklistOf(state: RunState, { named }: { named: boolean }): ChecklistItem[] {
  return planState(state).flatMap((each, index) => {
    const text = named ? shorten(titleOf(each.step), LONGEST_LINE) : `Step ${index + 1}`;
    const items = named && each.step.forEach ? each.units : [];
    return [
      { text, state: markOfStep(each) },
      ...items.map((unit) => ({ text: itemOf(unit), state: markOf(unit), nested: true })),
    ];
  });
}

function markOf({ granted, settled }: Unit): ChecklistItem["state"] {
  return settled ? MARKS[settled.outcome] : granted ? "active" : "waiting";
}

function markOfStep({ units, isOver }: StepState): ChecklistItem["state"] {
  if (!isOver) return units.some(({ granted }) => granted) ? "active" : "waiting";
  const marks = units.map(markOf);
  if (marks.every((mark) => mark === "failed")) return "failed";
  return marks.every((mark) => mark === "done") ? "done" : "short";
}

function itemOf({ item }: Pick<Unit, "item">): string {
  return shorten((item ?? "").replace(/\s+/g, " "), LONGEST_ITEM);
}

/** Whether any of what was planned, or found to map over, went undone or unverified. */
export function isPartial(state: RunState): boolean {
  const fellShort = planState(state).some(
    (each) => markOfStep(each) !== "done" || (each.mapping?.leftOut.count && !each.step.forEach?.asked),
  );
  return fellShort || Boolean(planOf(state)?.dropped);
}

/** What the server tells of a deep run's gaps, whatever its report says. */
export function gapsOf(state: RunState, ceilings: Ceilings): string[] {
  const dropped = planOf(state)?.dropped;
  return [
    ...(eventsOf(state, "assembled").length > 0
      ? ["I could not write a summary, so these are the steps' own findings."]
      : []),
    ...(dropped ? [`Partial: I dropped ${countOf(dropped, "planned step")} that broke the rules for a plan.`] : []),
    ...planState(state).flatMap((step) => gapsIn(step, ceilings)),
  ];
}

function gapsIn({ step, mapping, units }: StepState, ceilings: Ceilings): string[] {
  const title = `“${shorten(titleOf(step), LONGEST_LINE)}”`;
  if (mapping?.items.length === 0)
    return [`Partial: ${title} was not done, as the step before it gave no rows to go on with.`];
  const unitsByGap = groupBy(units, ({ settled }) => settled && gapOf(settled, ceilings));
  const gaps = [...unitsByGap].flatMap(([gap, which]) => {
    if (!gap) return [];
    const lead = which.every((unit) => markOf(unit) === "done") ? "Not determined:" : "Partial:";
    return `${lead} ${title}${step.forEach ? ` for ${listOf(which.map(itemOf))}` : ""}${gap}`;
  });
  if (!mapping?.leftOut.count) return gaps;
  const { items, count } = mapping.leftOut;
  const names = [
    ...items.map((item) => itemOf({ item })),
    ...(count > items.length ? [`${(count - items.length).toLocaleString("en-US")} more`] : []),
  ];
  const total = (units.length + count).toLocaleString("en-US");
  const lead = step.forEach?.asked ? "" : "Partial: ";
  return [...gaps, `${lead}${title} took the first ${units.length} of ${total}, and left out ${listOf(names)}.`];
}

/** The end of a sentence that opens with the step's title. */
function gapOf({ outcome, limit = "deadline", missing, fault }: Settlement, ceilings: Ceilings): string | null {
  switch (outcome) {
    case "verified":
    case "undetermined":
      return missing && `. ${missing}`;
    case "unverified":
      return " was not verified, though its figures are checked.";
    case "cut-short":
      if (GRANT_LIMITS.has(limit)) return " used its share of the budget, and was not verified.";
      return limit === "deadline" ? " ran out of time." : ` stopped early: ${reasonFor(limit, ceilings)}.`;
    case "rejected":
      return " failed verification twice, so its finding is left out.";
    case "failed":
      return fault?.message ? ` failed. ${fault.message}` : " reached no finding.";
    case "stopped":
      return " was stopped.";
  }
}
