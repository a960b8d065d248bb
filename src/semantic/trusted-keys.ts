import type { Catalogue } from "../sources/source.ts";
import { readsIn } from "./defined/relations.ts";
import type { Join, SemanticModel, SqlName } from "./model/model.ts";
import { nameKey } from "./model/sql-name.ts";
import type { Scan } from "./plan/plan.ts";

/** Columns that a statement takes to identify one row of a table. */
export interface TrustedKey {
  readonly table: string;
  readonly columns: readonly SqlName[];
  /** It tells the table's own rows apart, so that two nulls are a repeat. A join passes over nulls. */
  readonly isIdentity?: true;
}

const keyOf = ({ to, columns }: Join): TrustedKey => ({ table: to.name, columns: columns.map((pair) => pair.to) });
const distinct = (keys: readonly TrustedKey[]) => [...new Map(keys.map((key) => [JSON.stringify(key), key])).values()];

export function keysInScans(scans: readonly Scan[]): TrustedKey[] {
  return distinct(
    scans.flatMap(({ root: { table }, joined, deduplicated }) => [
      ...joined.flatMap(({ via }) => (via ? keyOf(via.step.join) : [])),
      ...(deduplicated && table.key.length > 0
        ? [{ table: table.name, columns: table.key, isIdentity: true as const }]
        : []),
    ]),
  );
}

/** Those of the model's joins between the tables that an ad-hoc statement reads. */
export function keysInSql(model: SemanticModel, catalogue: Catalogue, sql: string): TrustedKey[] {
  const reads = readsIn(model, catalogue, sql);
  const isNamed = (column: SqlName) => sql.toLowerCase().includes(nameKey(column));
  const keys = model.joins.filter(({ from, to }) => reads(from) && reads(to)).map(keyOf);
  return distinct(keys.filter(({ columns }) => columns.every(isNamed)));
}
