import { groupBy } from "../../core/group-by.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Column, JsonKey, Probe, Subject } from "./draft.ts";
import { holdsObjects } from "./read-columns.ts";
import { PERSONAL } from "./vocabulary.ts";

export const MOST_JSON_ROWS = 5_000;
const MOST_KEYS = 12;
/** Rarer keys may be data, such as the ids in a map, and are not even read. */
const LEAST_SHARE = 0.05;
const LEAST_ROWS = 3;

/** The commonest top-level keys of each JSON column. */
export function findJsonKeys({ dialect, table, columns, counts }: Subject): Probe[] {
  const { json } = ENGINES[dialect].types;
  const isJson = (column: Column) =>
    holdsObjects(column.counts) ||
    table.columns.some(({ name, type }) => name === column.name && json.declared.test(type));
  const holders = columns.filter(
    (each) => each.omission === "unsupported" && !PERSONAL.isIn(each.words) && isJson(each),
  );
  const least = Math.max(LEAST_ROWS, Math.ceil(LEAST_SHARE * Math.min(counts?.rows ?? 0, MOST_JSON_ROWS)));
  return holders.map(({ name: column, reference }) => {
    const keys = json.keys(`(SELECT ${reference} AS doc FROM ${table.reference} LIMIT ${MOST_JSON_ROWS}) AS docs`);
    return {
      table,
      sql: `SELECT name, kind FROM (${keys}) AS found GROUP BY name, kind HAVING count(*) >= ${least} ORDER BY count(*) DESC, name, kind LIMIT 100`,
      learn(rows, known) {
        const found = [...groupBy(rows, ([key]) => String(key))].flatMap(([key, kinds]): JsonKey[] => {
          const [type, other] = new Set(kinds.flatMap(([, kind]) => json.kinds[String(kind)] ?? []));
          return type && /^[a-z]\w{0,39}$/i.test(key) ? [{ column, key, type: other ? "string" : type }] : [];
        });
        return { ...known, jsonKeys: [...(known.jsonKeys ?? []), ...found.slice(0, MOST_KEYS)] };
      },
    };
  });
}
