import type { Cell, ColumnType } from "../../../src/core/result-set.ts";
import type { Dialect, SourceLocation } from "../../../src/sources/source.ts";
import type { Table } from "./tables.ts";

export interface Loaded {
  /** Its account may write wherever the engine can hold without grants, so that the session is what is tested. */
  readonly location: SourceLocation;
  drop(): unknown;
}

/** All that the contract suite knows of an engine. */
export interface Adapter {
  readonly name: string;
  readonly dialect: Dialect;
  /** Why it cannot run on this machine. The suite is then skipped, except in CI. */
  readonly absent?: string | false;
  /** It is not the real engine: writes are tried with the guard on, and Chinook is left out. */
  readonly standIn?: boolean;
  /** How many random specs to ask, in place of 120. */
  readonly specs?: number;
  /** A database of its own with just these tables. Several are open at once. */
  load(tables: readonly Table[]): Promise<Loaded>;
  /** A SELECT of the integers from 1 to `last` as the column `i`. `last` may be 10^12, so it must not make them all first. */
  series(last: number): string;
  /** Never ends and sends no row. By default, a sum over an endless series. */
  readonly runaway?: string;
  /** Every further way to change something, in a database with the table `item (id, note, amount)`. */
  readonly writes: readonly string[];
  /** Expressions of the engine's own types, with what each must be read as. */
  readonly values: readonly (readonly [sql: string, type: ColumnType, cell: Cell])[];
  /** Lists the names of columns from the system's own tables. */
  readonly listsColumns: string;
  /** What the engine does not have, and so is not asked for. */
  readonly lacks?: readonly (
    | "primary keys"
    | "decimals"
    | "booleans"
    | "times without a zone"
    | "repeated column names"
  )[];
}
