import type { ColumnType } from "../../core/result-set.ts";
import type { CatalogueColumn, CatalogueTable, Dialect } from "../../sources/source.ts";
import type { DimensionEntry, MeasureEntry } from "../model/file-schema.ts";
import type { Words } from "./words.ts";

/** How many of a column's counted rows are of each sort. No value is ever read, only these counts. */
export interface ColumnCounts {
  readonly filled: number;
  readonly distinct?: number;
  readonly numbers?: number;
  readonly dates?: number;
  readonly timestamps?: number;
  readonly unixSeconds?: number;
  readonly unixMilliseconds?: number;
  readonly bits?: number;
  readonly fractions?: number;
  /** Long, or like an e-mail address. */
  readonly unlikeCategories?: number;
  readonly spaced?: number;
}

export interface TableCounts {
  readonly rows: number;
  /** Whether those were all of its rows. */
  readonly complete: boolean;
  /** By column name. */
  readonly columns: ReadonlyMap<string, ColumnCounts>;
  /** How many rows share their first and last name with an earlier one. */
  readonly namesakes: number;
}

/** Why a column is in no field. */
export type Omission = "secret" | "personal" | "bookkeeping" | "free text" | "unsupported";

export interface Column extends Pick<CatalogueColumn, "name" | "nullable" | "comment" | "labels"> {
  readonly words: Words;
  /** How a model file names it. */
  readonly reference: string;
  /** Its value as `type`, which may take a conversion. */
  readonly sql: string;
  readonly type: ColumnType;
  /** Part of a key, its own or another table's. */
  readonly identifies: boolean;
  readonly omission: Omission | null;
  readonly counts: ColumnCounts | null;
}

/** A table of the database, as the draft understands it. */
export interface Subject {
  readonly dialect: Dialect;
  readonly table: CatalogueTable;
  /** What one row is, in the singular. */
  readonly words: Words;
  readonly columns: readonly Column[];
  readonly key: readonly Column[];
  /** Whether the key rests on counts, the database having declared none. */
  readonly keyIsGuessed: boolean;
  readonly holdsPeople: boolean;
  readonly counts: TableCounts | null;
}

/** Many rows of `from` to one row of `to`. */
export interface Link {
  readonly from: Subject;
  readonly to: Subject;
  readonly fromColumns: readonly Column[];
  readonly toColumns: readonly Column[];
  /** What the key calls its target, where that is not just the table's name: `support rep`. */
  readonly role: Words | null;
  readonly guessed: boolean;
}

/** An entry under `tables`. */
export interface Entry {
  readonly subject: Subject;
  readonly words: Words;
  /** A `role` is a further entry for a table. A table that is reached only through its roles is `replaced`. */
  readonly standing: "own" | "role" | "replaced";
  readonly notes: readonly string[];
}

export interface DraftJoin {
  readonly from: Entry;
  readonly to: Entry;
  readonly link: Link;
}

export interface Layout {
  readonly entries: readonly Entry[];
  readonly joins: readonly DraftJoin[];
}

interface FieldBase {
  readonly entry: Entry;
  /** Its name with its table's, which is used unless `short` is. */
  readonly words: Words;
  /** A shorter name, used where no other field could mean it. */
  readonly short?: Words;
  /** Each is kept only if no other field goes by it. */
  readonly synonyms?: readonly Words[];
  /** It stands for its table, and so has first claim on a name. */
  readonly leads?: boolean;
  readonly note?: string;
}

export type DraftField =
  | (FieldBase & { readonly section: "dimensions"; readonly body: DimensionEntry; readonly column?: Column })
  | (FieldBase & { readonly section: "measures"; readonly body: MeasureEntry; readonly ratio?: Ratio });

/** A formula, which can be written only once its parts have names. */
type Ratio = readonly [over: DraftField, under: DraftField];

export interface Naming {
  readonly name: string;
  readonly synonyms: readonly string[];
  readonly note?: string;
}
