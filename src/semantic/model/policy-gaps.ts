import { termsOf } from "./dbt-rules.ts";
import { columnsOf } from "./expression.ts";
import type { Report } from "./file-schema.ts";
import { leavesOf } from "./formula.ts";
import type { Expression, Field, FilterPolicy, MaskPolicy, SemanticModel, SqlName, Table } from "./model.ts";
import { pathOfField } from "./read-tables.ts";
import { type Route, toOneRoutes } from "./routes.ts";
import { nameKey } from "./sql-name.ts";

/** Reports every way in which the model could reach a policed table or a masked column without its policy. */
export function reportPolicyGaps(model: SemanticModel, report: Report): void {
  for (const policy of model.filters) reportFilterGaps(model, policy, report);
  for (const mask of model.masks) reportMaskGaps(model, mask, report);
}

const physicalNames = ({ source }: Table) => (source.kind === "table" ? [nameKey(source.name)] : source.reads);

/** True unless the two entries plainly read different tables. */
function overlap(a: Table, b: Table): boolean {
  const [first, second] = [a, b].map(({ source }) => (source.kind === "table" ? source.schema : null));
  if (first && second && nameKey(first) !== nameKey(second)) return false;
  return a === b || physicalNames(a).some((name) => physicalNames(b).includes(name));
}

/** Equal for two entries whose rows a policy restricts by the same columns of the same tables. */
function signature({ dimension }: FilterPolicy, route: Route): string {
  const steps = route.map(({ join }) => [join.columns.map((pair) => nameKey(pair.from)), physicalNames(join.to)]);
  const pieces = dimension.sql.pieces.map((piece) => (typeof piece === "string" ? piece : nameKey(piece)));
  return JSON.stringify([steps, pieces]);
}

function reportFilterGaps(model: SemanticModel, policy: FilterPolicy, report: Report): void {
  const tables = [...model.tables.values()];
  const bindings = (table: Table) =>
    model.filters
      .filter(({ by }) => by === policy.by)
      .flatMap((each) => toOneRoutes(model, table, each.dimension.table).map((route) => signature(each, route)));

  for (const bound of tables) {
    const [route] = toOneRoutes(model, bound, policy.dimension.table);
    // A table bound through another role of itself has that role checked in its place.
    if (!route || route.some(({ table }) => overlap(table, bound))) continue;
    for (const other of tables.filter((table) => table !== bound && overlap(table, bound))) {
      const comparable = other.source.kind === "table" && bound.source.kind === "table";
      if (bindings(other).some((binding) => !comparable || binding === signature(policy, route))) continue;
      const remedy =
        route.length === 0
          ? `Give it a dimension like ${policy.dimension.name}, with a filter policy by ${policy.by}`
          : `Join it to ${route[0]?.table.name} as ${bound.name} is`;
      report(
        ["tables", other.name],
        `${other.name} reads the same table as ${bound.name}, but the policy on ${policy.dimension.name} does not bind it. ${remedy}, or remove it.`,
      );
    }
  }
}

/** What a field reads, other than through another field. The parts of a dbt metric are no fields. */
export function expressionsOf(field: Field): (readonly [Table, Expression | null])[] {
  if (field.kind === "derived") return field.dbt ? leavesOf(field.formula).flatMap(expressionsOf) : [];
  if (field.kind === "dimension")
    return [field, ...(field.ownIn?.values() ?? [])].map(({ table, sql }) => [table, sql]);
  const { table, sql, where, rules } = field;
  const parts = termsOf(rules?.filters ?? []).flatMap((term): Field[] =>
    "formula" in term ? leavesOf(term.formula) : [term.dimension],
  );
  const own = rules?.conversion ? expressionsOf(rules.conversion.to) : [[table, sql] as const, [table, where] as const];
  return [...own, ...parts.flatMap(expressionsOf)];
}

const readsAny = (field: Field, columns: ReadonlyMap<Table, ReadonlySet<string>>) =>
  expressionsOf(field).some(([table, sql]) =>
    columnsOf(sql).some((column) => columns.get(table)?.has(nameKey(column))),
  );

/** dbt has several names for one dimension, and a mask on any of them covers those that a file would not think of. */
export function withOtherNamesMasked(model: SemanticModel): SemanticModel {
  const masks = new Map(model.masks.map((mask) => [mask.field, mask]));
  for (const { field: masked, unless } of model.masks) {
    const columns = maskedColumns(model, masked);
    for (const field of model.fields.values()) {
      const isOtherName = field.kind === "dimension" && field.dbt && field.hidden;
      if (!isOtherName || model.masks.some((mask) => mask.field === field) || !readsAny(field, columns)) continue;
      masks.set(field, {
        field,
        unless: (masks.get(field)?.unless ?? unless).filter((group) => unless.includes(group)),
      });
    }
  }
  return { ...model, masks: [...masks.values()] };
}

function measuresUsedBy(field: Field): readonly Field[] {
  if (field.kind === "derived") return field.uses;
  return field.kind === "aggregate" && field.conversion ? [field.conversion.from, field.conversion.to] : [];
}

/** The columns that hold a masked field's values: its own, in every entry, and those that a join makes equal. */
function maskedColumns(model: SemanticModel, field: Field): Map<Table, Set<string>> {
  const masked = new Map<Table, Set<string>>();
  const add = (owner: Table, column: SqlName) => {
    for (const table of model.tables.values()) {
      if (!overlap(table, owner) || masked.get(table)?.has(nameKey(column))) continue;
      masked.set(table, (masked.get(table) ?? new Set<string>()).add(nameKey(column)));
      for (const join of model.joins) {
        for (const pair of join.columns) {
          if (join.from === table && nameKey(pair.from) === nameKey(column)) add(join.to, pair.to);
          if (join.to === table && nameKey(pair.to) === nameKey(column)) add(join.from, pair.from);
        }
      }
    }
  };
  // A dbt metric with filled nulls is a formula, but of one aggregate of its own.
  const holders =
    field.kind !== "derived" ? [field] : field.dbt && field.uses.length === 0 ? leavesOf(field.formula) : [];
  for (const { table, sql } of holders) for (const column of columnsOf(sql)) add(table, column);
  return masked;
}

function reportMaskGaps(model: SemanticModel, { field: masked, unless }: MaskPolicy, report: Report): void {
  const columns = maskedColumns(model, masked);
  const tables = [...model.tables.values()];
  // A subquery can rename a column or pass on whole rows, so what it exposes cannot be told from its fields.
  for (const table of columns.keys()) {
    const isOpaque = (other: Table) => [table, other].some(({ source }) => source.kind === "sql");
    const twin = tables.find((other) => other !== table && overlap(other, table) && isOpaque(other));
    if (!twin || table === masked.table) continue;
    if (table.source.kind === "table" && masked.table.source.kind === "table") continue;
    report(
      ["tables", table.name],
      `${table.name} reads the same table as ${twin.name}, so a subquery could expose the masked ${masked.name}. Use a database view that leaves the column out.`,
    );
  }

  for (const [table, names] of columns) {
    if (!columnsOf(table.freshness?.column ?? null).some((column) => names.has(nameKey(column)))) continue;
    report(
      ["tables", table.name, "freshness", "column"],
      `Answers quote its latest value, and it reads what ${masked.name} masks. Use another column.`,
    );
  }

  for (const field of model.fields.values()) {
    const reaches = measuresUsedBy(field).some((used) => used === masked) || readsAny(field, columns);
    if (!reaches) continue;
    const own = model.masks.find((mask) => mask.field === field);
    if (own?.unless.every((group) => unless.includes(group))) continue;
    report(
      pathOfField(field),
      `${field.name} reads what ${masked.name} masks. Give it the policy { mask: ${field.name}, unless: [${unless.join(", ")}] }, or remove it.`,
    );
  }
}
