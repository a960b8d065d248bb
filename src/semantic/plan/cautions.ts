import { listOf } from "../../core/text.ts";
import { unconverted } from "../model/formula.ts";
import { isTime } from "../model/metric-time.ts";
import type { Aggregate, SemanticModel, Table } from "../model/model.ts";
import { toOneRoutes } from "../model/routes.ts";
import { isFigure } from "./columns.ts";
import { scansIn, tablesIn } from "./contents.ts";
import type { Plan } from "./plan.ts";
import type { Planning } from "./planning.ts";

/** Those tables, and the tables above them, whose choice of rows is theirs too. */
const withParents = (model: SemanticModel, tables: readonly Table[]) =>
  [...model.tables.values()].filter((above) => tables.some((table) => toOneRoutes(model, table, above).length > 0));

/** Warnings on the points that a plan's figures depend on. */
export function cautionsOf(plan: Plan, planning: Planning): string[] {
  return [
    ...new Set([...writtenCautions(plan, planning), ...endedRowCautions(plan, planning), ...currencyCautions(plan)]),
  ];
}

function currencyCautions({ columns }: Plan): string[] {
  return columns.filter(isFigure).flatMap(({ name, formula }) => {
    const [one, other] = unconverted(formula);
    return other ? `${name} puts amounts in ${one} together with amounts in ${other}, without converting them.` : [];
  });
}

function writtenCautions(plan: Plan, { model, usedFields }: Planning): string[] {
  if (model.cautions.length === 0) return [];
  const fields = [...usedFields].flatMap((field) => [field, ...(field.kind === "derived" ? field.uses : [])]);
  const joins = scansIn(plan).flatMap(({ joined }) => joined.flatMap(({ via }) => via?.step.join ?? []));
  const parts = new Set([...joins, ...fields, ...withParents(model, tablesIn(plan))]);
  return model.cautions.flatMap(({ part, text, unlessWith }) =>
    parts.has(part) && !unlessWith.some((field) => usedFields.has(field)) ? text : [],
  );
}

/** "Accounts by plan" reads as their plans today, but finds every subscription that they ever had. */
function endedRowCautions(plan: Plan, { usedFields }: Planning): string[] {
  const isDated = (table: Table) =>
    [...usedFields].some((field) => field.table === table && field.kind === "dimension" && isTime(field.type));
  return scansIn(plan)
    .flatMap(({ joined }) => joined.filter(({ table, via }) => table.span && via?.step.toMany && !isDated(table)))
    .map(
      ({ table }) => `This goes by every row of ${table.name} that there has ever been, and not only the live ones.`,
    );
}

/** Until someone has reviewed a measure, the rows that it leaves out are only a guess, so readers are told of them. */
export function unreviewedScope(plan: Plan, { model }: Planning): string {
  const drafts: Aggregate[] = scansIn(plan).flatMap(({ aggregates }) => aggregates.filter(({ draft }) => draft));
  const tables = withParents(
    model,
    drafts.map(({ table }) => table),
  );
  const labels = new Set([...drafts, ...tables].flatMap(({ whereLabel }) => whereLabel ?? []));
  return labels.size > 0 ? ` It is taken ${listOf([...labels])}.` : "";
}
