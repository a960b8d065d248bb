import { groupBy } from "../core/group-by.ts";
import type { ValueFormat } from "../core/result-set.ts";
import type { Dialect } from "./dialects.ts";

export interface CatalogueColumn {
  readonly name: string;
  /** How a statement names it, where that needs quotes. */
  readonly reference?: string;
  /** As the engine spells it. */
  readonly type: string;
  /** The labels of an enumerated type, in order. */
  readonly labels?: readonly string[];
  /** Where a file shows its values as money or as percentages. */
  readonly format?: Extract<ValueFormat, { style: "currency" | "percent" }>;
  readonly nullable: boolean;
  readonly comment: string | null;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  readonly references: { readonly schema: string | null; readonly name: string; readonly columns: readonly string[] };
}

/** An engine lets a table declare one key twice, under two names. */
export function distinctKeys(keys: readonly ForeignKey[]): ForeignKey[] {
  const idOf = ({ columns, references: to }: ForeignKey) =>
    JSON.stringify([to.schema, to.name, columns.map((column, at) => `${column}\0${to.columns[at]}`).sort()]);
  return [...groupBy(keys, idOf).values()].flatMap((same) => same.slice(0, 1));
}

export interface TableIndex {
  readonly name: string;
  /** Null stands for an expression, or for a column that the role may not read. */
  readonly columns: readonly (string | null)[];
  /** `btree`, `gin` and so on. */
  readonly method: string;
  /** It has a WHERE clause. */
  readonly partial: boolean;
}

export interface CatalogueTable {
  /** Null where the engine has only one, which a statement may call `main`. */
  readonly schema: string | null;
  readonly name: string;
  /** How a statement names it: quoted and qualified only where that is needed. */
  readonly reference: string;
  readonly kind: "table" | "view";
  readonly comment: string | null;
  readonly rowEstimate: number | null;
  readonly columns: readonly CatalogueColumn[];
  readonly primaryKey: readonly string[];
  readonly uniqueKeys: readonly (readonly string[])[];
  readonly foreignKeys: readonly ForeignKey[];
  /** The usable ones, those of keys included. Absent where there is none. */
  readonly indexes?: readonly TableIndex[];
  /** It was read from a file, so people know its columns by their headings. */
  readonly isFile?: true;
  /** What a reader of its figures is told, such as what was assumed of the file that it came from. */
  readonly notes?: readonly string[];
  /** Present where the database's own policies keep rows from the role. The remedy is a statement that lets it read all. */
  readonly rowSecurity?: { readonly hidesAll: boolean; readonly remedy: string };
}

/** What the source's role may read, in a stable order. */
export interface Catalogue {
  readonly dialect: Dialect;
  readonly tables: readonly CatalogueTable[];
}

export type TableName = Pick<CatalogueTable, "schema" | "name">;
