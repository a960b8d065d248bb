import type { CommonTableExpr } from "libpg-query";
import type { Catalogue } from "../source.ts";

/**
 * Something that can be known about one row of a join: a column's value, or which row of a table it holds. A table's
 * rows are repeated where knowing one of them does not settle the rest of the join.
 */
export type Fact = string;

/** Whoever knows all of `given` knows all of `gives`. A key gives its row, and a row gives its columns. */
export interface Rule {
  readonly given: readonly Fact[];
  readonly gives: readonly Fact[];
}

/** One use of a table, or of a subquery that has rows of its own, such as a grouped one. */
export interface Member {
  readonly row: Fact;
  /** The table that it is, or that it summarises. */
  readonly table: string;
  readonly isSummary: boolean;
  readonly alias: string;
  readonly columns: ReadonlySet<Fact>;
  readonly neverNull: ReadonlySet<Fact>;
  /** Columns whose values are meant to recur: foreign keys, and the parts of a longer key. */
  readonly recurring: ReadonlySet<Fact>;
  /** Columns that are a declared key by themselves. */
  readonly identifiers: ReadonlySet<Fact>;
  readonly hasKeys: boolean;
}

export interface Value {
  readonly fact: Fact;
  /** The members whose rows it measures. A constant has none. */
  readonly owners: readonly Member[];
}

export interface Column extends Value {
  readonly name: string;
}

export interface Columns {
  readonly columns: readonly Column[];
  /** Stands for any other name, where the columns are not all known. */
  readonly unlisted?: Value | undefined;
}

/** The rows of a table, a join or a subquery. A subquery that only passes rows on has the members of its own join. */
export interface Rows extends Columns {
  readonly members: readonly Member[];
  /** Members inside a summary. They explain its columns, but cannot repeat its rows. */
  readonly summarised: readonly Member[];
}

/** What a FROM clause lets expressions name. */
export interface Scope extends Rows {
  readonly ranges: readonly (Columns & { readonly alias: string; readonly schema?: string | undefined })[];
}

/** What conditions say about the rows that pass them. */
export interface Premises {
  readonly rules: Rule[];
  /** Columns that are joined by equality. */
  readonly links: (readonly [Fact, Fact])[];
  readonly nulls: Fact[];
  /** Columns under a condition that usually leaves one row, such as "the latest", though no key says so. */
  readonly singled: Fact[];
}

/** The WITH names in sight. A recursive one is null inside itself. */
export type Ctes = ReadonlyMap<string, { readonly definition: CommonTableExpr; readonly sees: Ctes } | null>;

export type Measure = "sum" | "avg" | "count";

export type Finding =
  | {
      readonly kind: Measure;
      readonly one: Member;
      readonly many: Member;
      readonly column: string | undefined;
      readonly isDistinct: boolean;
    }
  /** Rows are counted, and they are the rows of no table. */
  | { readonly kind: "pairs"; readonly one: Member; readonly many: Member };

/** What is gathered about one statement. Each use of a table has facts of its own, so all levels share the premises. */
export interface Analysis {
  readonly catalogue: Catalogue;
  readonly premises: Premises;
  readonly findings: Finding[];
  /** A catalogue's name as the parser would give it. */
  readonly fold: (name: string) => string;
  /** The same fact for the same `meaning`, and otherwise one not given before. */
  newFact(meaning?: string): Fact;
  /** Throws once the statement has had its share of work. */
  spend(steps: number): void;
}

export function noPremises(): Premises {
  return { rules: [], links: [], nulls: [], singled: [] };
}
