import type { ResultSet } from "../../core/result-set.ts";
import type { Dialect } from "../../sources/source.ts";
import type { Relation } from "./relation.ts";

/** A statement with the rows that it gave. */
export interface Statement {
  readonly dialect: Dialect;
  readonly sql: string;
  readonly result: ResultSet;
  /** A statement that the server wrote has no typed-in figures. Its filters still count as filters. */
  readonly written: "model" | "server";
  /** Where its tables are themselves results: what each offers, by the name that the statement gives it. */
  readonly tables?: ReadonlyMap<string, Relation>;
}
