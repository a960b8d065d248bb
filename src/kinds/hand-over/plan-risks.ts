import { distinctBy } from "../../core/group-by.ts";
import { listOf, shorten } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Catalogue, Dialect, Plan, PlanStep } from "../../sources/source.ts";

const MOST_ROWS_SCANNED = 100_000;
const MOST_ROWS_COMBINED = 10_000_000;
const STEP_CHARACTERS = 80;

export type PlanRiskCode = "NO_PLAN" | "UNKNOWN_STEP" | "FULL_SCAN" | "UNKNOWN_SIZE" | "UNKNOWN_COST" | "HIGH_COST";

interface Risk {
  readonly code: PlanRiskCode;
  readonly text: string;
}

/** What makes a plan unsafe to run unattended: the first case of each kind. */
export function planRisks(dialect: Dialect, plan: Plan | null, catalogue: Catalogue): Risk[] {
  if (!plan || plan.steps.length === 0) return [{ code: "NO_PLAN", text: "the database gave no plan for it" }];
  const { highestCost } = ENGINES[dialect].planRisks;
  const ofSteps = plan.steps.flatMap((step): Risk[] => {
    if (step.access === "full-scan") return largeScan(step, catalogue);
    if (step.access !== "unknown") return [];
    return [
      {
        code: "UNKNOWN_STEP",
        text: `its plan has a step that cannot be judged (${shorten(step.text, STEP_CHARACTERS)})`,
      },
    ];
  });
  const firsts = distinctBy(ofSteps, ({ code }) => code);
  if (plan.bill?.over) return [...firsts, { code: "HIGH_COST", text: `it would be billed for ${plan.bill.text}` }];
  if (highestCost !== null) return [...firsts, ...highCost(plan.cost, highestCost)];
  return firsts.length > 0 ? firsts : multiplyingScans(plan, catalogue);
}

/** The catalogue knows a partition only through its parent, so it counts as being that large. */
function tableOf(step: PlanStep, { tables }: Catalogue) {
  const own = { schema: step.schema ?? null, name: step.table };
  return [own, ...(step.partOf ?? [])].flatMap(({ schema, name }) =>
    tables.filter((listed) => listed.schema === schema && listed.name === name),
  )[0];
}

/** With no cost to go by, every scan is taken to run once for each row of the others. */
function multiplyingScans({ steps }: Plan, catalogue: Catalogue): Risk[] {
  const scans = steps.filter(({ access }) => access === "full-scan");
  const rows = scans.reduce((product, step) => product * Math.max(1, tableOf(step, catalogue)?.rowEstimate ?? 1), 1);
  if (rows <= MOST_ROWS_COMBINED) return [];
  const limit = MOST_ROWS_COMBINED.toLocaleString("en-US");
  return [{ code: "FULL_SCAN", text: `its scans of ${listOf(scans.map(nameOf))} could make more than ${limit} rows` }];
}

function largeScan(step: PlanStep, catalogue: Catalogue): Risk[] {
  const table = tableOf(step, catalogue);
  if (!table || table.rowEstimate === null) {
    return [{ code: "UNKNOWN_SIZE", text: `it reads all of ${nameOf(step)}, whose size is not known` }];
  }
  if (table.rowEstimate <= MOST_ROWS_SCANNED) return [];
  const scanned = table.name === step.table ? table.reference : `${nameOf(step)}, a part of ${table.reference}`;
  const limit = MOST_ROWS_SCANNED.toLocaleString("en-US");
  return [{ code: "FULL_SCAN", text: `it reads all of ${scanned}, which has more than ${limit} rows` }];
}

function highCost(cost: number | null, highest: number): Risk[] {
  if (cost === null) return [{ code: "UNKNOWN_COST", text: "its cost could not be estimated" }];
  if (cost <= highest) return [];
  const [estimate, limit] = [Math.ceil(cost), highest].map((figure) => figure.toLocaleString("en-US"));
  return [{ code: "HIGH_COST", text: `its estimated cost of ${estimate} is over the limit of ${limit}` }];
}

function nameOf({ table }: PlanStep): string {
  return table ?? "a table";
}
