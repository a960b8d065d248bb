import type { ColumnShape } from "../../facts/shape.ts";
import { OPAQUE, READ, type Trait, withTraits } from "../../facts/sql/origin.ts";
import { asRelation } from "../../facts/sql/origins.ts";
import type { Relation } from "../../facts/sql/relation.ts";
import type { Read } from "../events.ts";

/**
 * What the tables of a combined result's statement offer, followed back through each input's own statement. So a number
 * that was typed into one query is still typed in the next. Undefined for any other read.
 */
export function tablesOf({ uses, inputs = [] }: Pick<Read, "uses" | "inputs">): Map<string, Relation> | undefined {
  const relations = new Map<string, Relation>();
  const bound = (names: Read["uses"]) =>
    names &&
    new Map(
      Object.entries(names).flatMap(([written, name]) => {
        const relation = relations.get(name);
        return relation ? [[written, relation] as const] : [];
      }),
    );
  for (const input of inputs) {
    const relation =
      input.kind === "sql" && !input.shape?.forecast
        ? asRelation({ ...input, tables: bound(input.uses) }, input.columns)
        : asRead(input);
    relations.set(input.name, relation);
  }
  return bound(uses);
}

/** The rows of a spec, a forecast, a file or a tool. */
function asRead({ columns, shape }: Read): Relation {
  const outputs = columns.map((name, at) => {
    const column = shape?.columns[at];
    return { name: name.toLowerCase(), origin: column?.typed?.length ? OPAQUE : withTraits(READ, ...traitsOf(column)) };
  });
  return { outputs, overData: true };
}

function traitsOf(column: ColumnShape | undefined): Trait[] {
  if (column?.role !== "measure") return [];
  if (column.amount === "average") return ["average"];
  return [column.amount === "count" ? "count" : "sum", ...(column.adds ? [] : (["distinct"] as const))];
}
