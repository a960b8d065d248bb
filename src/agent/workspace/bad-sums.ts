import { listOf } from "../../core/text.ts";
import { WORKSPACE_DIALECT } from "../../engines/workspace.ts";
import { tokenize } from "../../sources/tokenize.ts";
import type { Used } from "./inherit.ts";

interface Doubt {
  readonly warning: string;
  readonly advice: string;
}

/** A sum of an input's figures that do not add up, over a column that the statement takes no notice of. */
export function badSums(sql: string, used: readonly Used[]): Doubt[] {
  const tokens = tokenize(WORKSPACE_DIALECT, sql).map(({ value }) => value.toLowerCase());
  const summed = tokens.flatMap((value, at) => {
    const end = at + (tokens[at + 3] === "." ? 4 : 2);
    return value === "sum" && tokens[at + 1] === "(" && tokens[end + 1] === ")" ? tokens[end] : [];
  });
  return used.flatMap(({ read, result: { columns, rows, traits }, shape }) =>
    columns.flatMap((name, at) => {
      if (!summed.includes(name.toLowerCase())) return [];
      const { balance, currency } = traits?.[at] ?? {};
      const labels = shape.columns.flatMap(({ role }, column) => (role === "label" ? column : []));
      const adds = read.kind !== "spec" || shape.columns[at]?.adds !== false;
      const apart = [...(balance?.by ?? (adds ? [] : labels)), ...(currency === undefined ? [] : [currency])];
      const ignored = [...new Set(apart)]
        .filter((column) => rows.some((row) => row[column] !== rows[0]?.[column]))
        .flatMap((column) => columns[column] ?? [])
        .filter((column) => !tokens.includes(column.toLowerCase()));
      if (ignored.length === 0) return [];
      return {
        warning: `${name} was added up across ${listOf(ignored)}, which may not give a true total.`,
        advice: `Group or filter by ${listOf(ignored)}, or read ${name} with a spec that leaves that out.`,
      };
    }),
  );
}
