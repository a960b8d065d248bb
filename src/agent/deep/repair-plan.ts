import { listOf, shorten } from "../../core/text.ts";
import type { Plan, PlannedStep } from "./events.ts";

export const MOST_STEPS = 8;
export const MOST_ITEMS = 8;

export interface DraftStep {
  readonly id: string;
  readonly goal: string;
  readonly criterion: string;
  readonly dependsOn?: readonly string[];
  readonly forEach?: {
    readonly step: string;
    readonly column: string;
    readonly differs?: string;
    readonly most?: number;
  };
}

export interface Vetting {
  /** The names in a text that neither the question nor the catalogue gave. */
  unknownNames(text: string): string[];
  /** Why a text may not be shown to the reader. */
  unchecked(text: string): string | null;
}

export interface Repaired extends Omit<Plan, "assumptions"> {
  /** What the planner would have to mend for the repairs to be needless. */
  readonly problems: readonly string[];
}

const STEP_ID = /^s[1-9]\d?$/;
const SUMS_UP =
  /^(?:finally,? )?(?:summari[sz]e|summary|synthesi[sz]e|sum up|wrap up|write|conclude|consolidate|compile)\b/i;
const OF_FINDINGS = /\b(?:findings|results|steps|report|answer)\b/i;

/** Makes a sound graph of any draft. It has no steps only where every one brought in a name of its own. */
export function repairPlan(draft: readonly DraftStep[], vetting: Vetting): Repaired {
  const [problems, repairs]: [string[], string[]] = [[], []];
  function mend(problem: string, repair: string): void {
    problems.push(problem);
    repairs.push(`${problem} ${repair}`);
  }

  const linked = inOrder(withIds(draft, mend), mend);
  const working = linked.filter((step) => !onlySumsUp(step, linked));
  for (const { id } of linked.filter((step) => !working.includes(step)))
    repairs.push(`${id} only summed up, which the report does. It was dropped.`);

  const steps: PlannedStep[] = [];
  for (const step of working) {
    const { id, goal, criterion, forEach } = step;
    const unknownNames = vetting.unknownNames([goal, criterion, forEach?.differs ?? ""].join("\n"));
    const lost = step.dependsOn.find((other) => !steps.some((kept) => kept.id === other));
    const figures = vetting.unchecked(goal);
    if (unknownNames.length > 0)
      mend(
        `${id} names ${listOf(unknownNames)}, which neither the question nor the catalogue gave.`,
        "It was dropped.",
      );
    else if (steps.length === MOST_STEPS) mend(`${id} is past the limit of ${MOST_STEPS} steps.`, "It was dropped.");
    else if (lost) repairs.push(`${id} depended on ${lost}, and was dropped with it.`);
    else {
      if (figures) mend(`The goal of ${id} has an unchecked figure. ${figures}`, "The reader is not shown it.");
      steps.push(figures ? { ...step, unchecked: true } : step);
    }
  }
  return { steps, repairs, problems, dropped: working.length - steps.length };
}

type Mend = (problem: string, repair: string) => void;

/** An id is part of a result's name, so each becomes `s` and a number. An edge to a doubled id means its first holder. */
function withIds(draft: readonly DraftStep[], mend: Mend): PlannedStep[] {
  const written = draft.map(({ id }) => id.toLowerCase());
  const taken = new Set(written);
  const ids = written.map((id, index) => {
    const isFirst = written.indexOf(id) === index;
    if (isFirst && STEP_ID.test(id)) return id;
    let number = index + 1;
    while (taken.has(`s${number}`)) number++;
    taken.add(`s${number}`);
    if (!isFirst) mend(`Two steps have the id ${quoted(id)}.`, `The later one became s${number}.`);
    return `s${number}`;
  });
  const idOf = (name: string) => ids[written.indexOf(name.toLowerCase())];

  return draft.map(({ goal, criterion, dependsOn = [], forEach }, index) => {
    const id = ids[index] ?? "";
    const edges = [...new Set([...dependsOn, ...(forEach ? [forEach.step] : [])])];
    for (const name of edges.filter((edge) => !idOf(edge)))
      mend(`${id} depends on ${quoted(name)}, which is no step.`, "That dependency was removed.");
    const step = { id, goal, criterion, dependsOn: [...new Set(edges.flatMap((name) => idOf(name) ?? []))] };
    const source = forEach && idOf(forEach.step);
    if (!forEach || !source) return step;
    const { column, differs, most = MOST_ITEMS } = forEach;
    if (differs) return { ...step, forEach: { step: source, column, differs, most: Math.min(most, MOST_ITEMS) } };
    const problem = `${id} does not say what differs between its items. The same query with another value is one step.`;
    mend(problem, "It became one step.");
    return step;
  });
}

/** Sorts by dependency, as near to the written order as can be. A cycle is cut at the edge that points forward. */
function inOrder(steps: readonly PlannedStep[], mend: Mend): PlannedStep[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const reaches = (from: string, to: string, seen = new Set<string>()): boolean =>
    from === to ||
    (!seen.has(from) && (byId.get(from)?.dependsOn ?? []).some((next) => reaches(next, to, seen.add(from))));
  for (const { forEach, ...step } of steps) {
    const cut = step.dependsOn.filter((other) => reaches(other, step.id));
    for (const other of cut) mend(`${step.id} depends on ${other} in a cycle.`, "That dependency was removed.");
    const dependsOn = step.dependsOn.filter((other) => !cut.includes(other));
    byId.set(step.id, { ...step, dependsOn, ...(forEach && !cut.includes(forEach.step) && { forEach }) });
  }

  const sorted = new Set<PlannedStep>();
  function place(id: string): void {
    const step = byId.get(id);
    if (!step || sorted.has(step)) return;
    step.dependsOn.forEach(place);
    sorted.add(step);
  }
  for (const { id } of steps) place(id);
  return [...sorted];
}

function onlySumsUp({ id, goal, dependsOn, forEach }: PlannedStep, steps: readonly PlannedStep[]): boolean {
  if (forEach || id === steps[0]?.id || steps.some((other) => other.dependsOn.includes(id))) return false;
  return SUMS_UP.test(goal) && (dependsOn.length > 0 || OF_FINDINGS.test(goal));
}

function quoted(name: string): string {
  return JSON.stringify(shorten(name, 40));
}
