import { shorten } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Catalogue, Dialect, Plan, PlanStep } from "../../sources/source.ts";

const MOST_ROWS_SCANNED = 100_000;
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
    if (step.access === "full-scan") {
      // With no cost to go by, even scans of small tables could multiply without bound.
      if (highestCost === null) return [{ code: "FULL_SCAN", text: `it reads all of ${nameOf(step)}` }];
      return largeScan(step, catalogue);
    }
    if (step.access !== "unknown") return [];
    return [
      {
        code: "UNKNOWN_STEP",
        text: `its plan has a step that cannot be judged (${shorten(step.text, STEP_CHARACTERS)})`,
      },
    ];
  });
  const firsts = ofSteps.filter((risk) => ofSteps.find(({ code }) => code === risk.code) === risk);
  if (plan.bill?.over) return [...firsts, { code: "HIGH_COST", text: `it would be billed for ${plan.bill.text}` }];
  return [...firsts, ...(highestCost === null ? [] : highCost(plan.cost, highestCost))];
}

/** The catalogue knows a partition only through its parent, so it counts as being that large. */
function largeScan(step: PlanStep, { tables }: Catalogue): Risk[] {
  const own = { schema: step.schema, name: step.table };
  const [table] = [own, ...(step.partOf ?? [])].flatMap(({ schema, name }) =>
    tables.filter((listed) => listed.schema === schema && listed.name === name),
  );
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
