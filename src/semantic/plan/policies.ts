import type { Rights } from "../../access/rights.ts";
import type { Field, FilterPolicy, MaskPolicy, SemanticModel, Table } from "../model/model.ts";
import { describeRoute, type Route, type Step, stepsFrom, toOneRoutes } from "../model/routes.ts";
import { reject } from "../spec/rejection.ts";
import type { Restriction, Scalar } from "./plan.ts";
import type { Planning } from "./planning.ts";
import { numberFrom } from "./predicates.ts";

const hides = (mask: MaskPolicy, rights: Rights) =>
  !rights.admin && !mask.unless.some((group) => rights.groups.includes(group));

/** Whether any policy of the model limits what this asker sees. */
export function isBound(model: SemanticModel, rights: Rights): boolean {
  return (!rights.admin && model.filters.length > 0) || model.masks.some((mask) => hides(mask, rights));
}

export function isMasked({ model, rights }: Pick<Planning, "model" | "rights">, field: Field): boolean {
  return model.masks.some((mask) => mask.field === field && hides(mask, rights));
}

/** The filter policies that bind a table's rows, for anyone but an admin. */
export function policiesOn(model: SemanticModel, table: Table): FilterPolicy[] {
  return model.filters.filter(({ dimension }) => toOneRoutes(model, table, dimension.table).length > 0);
}

/** What a table's rows must pass, leaving out what is already true of any row that `arrival` can reach. */
export function restrictionsOf(
  planning: Pick<Planning, "model" | "rights">,
  table: Table,
  arrival: Step | null,
): Restriction[] {
  const { model, rights } = planning;
  const kept = arrival?.toMany === false ? [] : keptRows(model, table);
  const granted = (rights.admin ? [] : policiesOn(model, table))
    .filter((policy) => !arrival || !isImplied(model, policy, arrival))
    .map((policy) => grantedRows(rights, policy, policyRoute(model, table, policy)));
  return [...kept.filter((each) => each.kind !== "parent-kept" || each.join !== arrival?.join), ...granted];
}

/** A join that is itself the way to the policy links permitted rows only to permitted rows. */
function isImplied(model: SemanticModel, policy: FilterPolicy, { join }: Step): boolean {
  return policyRoute(model, join.from, policy)[0]?.join === join;
}

function policyRoute(model: SemanticModel, table: Table, { dimension }: FilterPolicy): Route {
  const [route = [], other] = toOneRoutes(model, table, dimension.table);
  if (!other) return route;
  return reject(
    "SecurityPolicy",
    `The policy on ${dimension.name} cannot be applied to ${table.name}, which reaches it in two ways: ${describeRoute(table, route)}, and ${describeRoute(table, other)}. The model needs one shortest route.`,
  );
}

function grantedRows(rights: Rights, { dimension, by }: FilterPolicy, route: Route): Restriction {
  const texts = (Object.hasOwn(rights.values, by) ? rights.values[by] : null) ?? [];
  const values: readonly Scalar[] =
    dimension.type === "number" ? texts.flatMap((text) => numberFrom(text) ?? []) : texts;
  return route.reduceRight<Restriction>((inner, { join }) => ({ kind: "parent-granted", join, inner }), {
    kind: "granted",
    dimension,
    values,
  });
}

function keptRows(model: SemanticModel, table: Table): Restriction[] {
  const filtered = [...model.tables.values()].filter(({ where }) => where);
  const inherited = stepsFrom(model, table)
    .filter((step) => !step.toMany && filtered.some((above) => toOneRoutes(model, step.table, above).length > 0))
    .map(({ join }): Restriction => ({ kind: "parent-kept", join, inner: keptRows(model, join.to) }));
  return table.where ? [{ kind: "where" }, ...inherited] : inherited;
}
