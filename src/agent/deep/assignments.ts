import { fence } from "../../core/fence.ts";
import { countOf } from "../../core/text.ts";
import type { Claim } from "../events.ts";
import { describeQuery } from "../opening.ts";
import { previewResult } from "../result-preview.ts";
import type { RunState } from "../run-state.ts";
import type { StepOutcome } from "./events.ts";
import { mapRows, rowsHandedOn } from "./map-rows.ts";
import { planOf, planState, type Unit, unitsOf } from "./plan-state.ts";
import { judgementIn } from "./settlement.ts";

/** Shared by the results of one message. A large result is shown shorter, and none is left out. */
const PREVIEW_BYTES = { step: 12_000, verify: 8_000, report: 48_000 };
const PREVIEW_RANGE = { least: 600, most: 7_000 };

const STANDINGS: Record<StepOutcome, string> = {
  verified: "verified",
  undetermined: "verified: the data cannot say",
  unverified: "not verified",
  "cut-short": "cut short by a limit and not verified, so use only what its queries plainly show",
  rejected: "rejected by the verifier, so it has no finding",
  failed: "failed, so it has no finding",
  stopped: "stopped, so it has no finding",
};

/** The steps whose findings a step is given. */
export function groundsOf({ step }: Unit, parent: RunState): Unit[] {
  return unitsOf(parent).filter((other) => step.dependsOn.includes(other.step.id));
}

/** The columns of a step's rows that later steps map over, each with how many of its values they take. */
export function columnsOwed({ step }: Unit, parent: RunState): { column: string; most: number }[] {
  const maps = planOf(parent)?.steps.flatMap(({ forEach }) => (forEach?.step === step.id ? [forEach] : [])) ?? [];
  return [...new Map(maps.toSorted((a, b) => a.most - b.most).map((map) => [map.column, map])).values()];
}

/** What a step is told besides the question. On a retry that includes the objection, and all that it had read. */
export function stepAssignment(unit: Unit, parent: RunState, own: RunState): string {
  const grounds = groundsOf(unit, parent);
  const objection = judgementIn(own);
  const read = [...own.results.values()].flatMap((stored) => (stored.recalled ? [] : [stored.read.name]));
  return [
    ...readingOf(parent),
    ...(grounds.length > 0
      ? ["What earlier steps found. You may cite their results by name.", ...findings(grounds, parent, "step")]
      : []),
    `Do only this step, ${unit.id}:\n${describeUnit(unit)}`,
    ...columnsOwed(unit, parent).map(
      ({ column, most }) =>
        `Later steps go on with the first ${countOf(most, "value")} of the column below, in row order, from the first result ` +
        `that you cite with it. So that result must hold only rows to go on with, the most important first.\n${fence("column", column)}`,
    ),
    ...(objection
      ? [
          `The verifier rejected your first finding. This is your last attempt.\n${fence("objection", objection.reason)}`,
          ...(read.length > 0
            ? ["You have read these already, and can cite them.", ...previews(read, own, "step")]
            : []),
        ]
      : []),
  ].join("\n\n");
}

export function verifyAssignment(unit: Unit, parent: RunState, own: RunState): string {
  const { report, decline } = own;
  const claims = decline ? [] : (report?.claims ?? []);
  const shown = claims.length > 0 ? claims.flatMap(({ evidence }) => evidence) : [...own.results.keys()];
  const finding = findingOf(claims, report?.assumptions ?? [], decline?.message ?? report?.notAnswered ?? null);
  return [
    ...readingOf(parent),
    `Judge only this step, ${unit.id}:\n${describeUnit(unit)}`,
    `Its finding:\n${fence("finding", finding)}`,
    ...columnsOwed(unit, parent).flatMap((over) => {
      const { items } = mapRows(unit.id, rowsHandedOn({ step: unit.id, claims }, over.column, own), over);
      const lead =
        "Later steps will look into these, taken in row order from the first result that it cites with their column. " +
        "Reject the finding if they are not the ones that the goal asks for.";
      return items.length > 0 ? [`${lead}\n${fence("items", items.map(({ item }) => item).join("\n"))}`] : [];
    }),
    ...previews(shown, own, "verify"),
  ].join("\n\n");
}

export function reportAssignment(state: RunState): string {
  const gaps = planState(state).flatMap(({ step, mapping }) => {
    if (mapping?.items.length === 0) return [`${step.id} was not done, as it had no rows to go on with.`];
    return mapping?.leftOut.count && !step.forEach?.asked
      ? [`${step.id} left out ${countOf(mapping.leftOut.count, "further item")}.`]
      : [];
  });
  return [...readingOf(state), "What the steps found:", ...findings(unitsOf(state), state, "report"), ...gaps].join(
    "\n\n",
  );
}

function readingOf(parent: RunState): string[] {
  const lines = planOf(parent)?.assumptions ?? [];
  return lines.length > 0 ? [`How the planner read the question:\n${fence("reading", lines.join("\n"))}`] : [];
}

function describeUnit({ step: { goal, criterion, forEach }, item }: Unit): string {
  const mapped = forEach ? [`Item (${forEach.column}): ${item}`, `What differs between items: ${forEach.differs}`] : [];
  return fence("step", [`Goal: ${goal}`, `Criterion: ${criterion}`, ...mapped].join("\n"));
}

function findings(units: readonly Unit[], state: RunState, reader: keyof typeof PREVIEW_BYTES): string[] {
  const told = units.flatMap(({ id, step, item, settled }) => {
    if (!settled) return [];
    const { outcome, claims, assumptions, missing, objection } = settled;
    const lines = [
      `Goal: ${step.goal}`,
      item !== null && `Item: ${item}`,
      findingOf(claims, assumptions, missing),
      objection && outcome !== "rejected" && `The verifier's objection to its first attempt: ${objection}`,
    ];
    return [`${id} (${STANDINGS[outcome]}):\n${fence("finding", lines.filter(Boolean).join("\n"))}`];
  });
  return [
    ...told,
    ...previews(
      units.flatMap(({ settled }) => settled?.evidence ?? []),
      state,
      reader,
    ),
  ];
}

/** With the fact behind it, under its results' full names, so that a later stage can ask for it again. */
function describeClaim({ text, evidence, fact }: Claim): string {
  const [result, other] = evidence;
  const against = fact?.against && { ...fact.against, result: other };
  return `${text} [${evidence.join(", ")}]${fact ? ` ${JSON.stringify({ ...fact, result, against })}` : ""}`;
}

function findingOf(claims: readonly Claim[], assumptions: readonly string[], missing: string | null): string {
  return [
    ...claims.map(describeClaim),
    ...assumptions.map((text) => `Assumed: ${text}`),
    ...(missing ? [`Not determined: ${missing}`] : []),
  ].join("\n");
}

function previews(names: readonly string[], { results }: RunState, reader: keyof typeof PREVIEW_BYTES): string[] {
  const stored = [...new Set(names)].flatMap((name) => results.get(name) ?? []);
  const bytes = Math.min(PREVIEW_RANGE.most, Math.max(PREVIEW_RANGE.least, PREVIEW_BYTES[reader] / stored.length));
  return stored.flatMap(({ read, result }) => {
    if (!result) return [];
    const remarks = [...read.warnings, ...read.notes];
    const notes = remarks.length > 0 ? [fence("notes", remarks.join("\n"))] : [];
    return [[previewResult(read.name, result, Math.floor(bytes)), describeQuery(read), ...notes].join("\n")];
  });
}
