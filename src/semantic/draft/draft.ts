import type { Cell, ColumnType } from "../../core/result-set.ts";
import type { CatalogueColumn, CatalogueTable, Dialect } from "../../sources/source.ts";
import type { Match } from "../join-match.ts";
import type { DimensionEntry, MeasureEntry } from "../model/file-schema.ts";
import type { Words } from "./words.ts";

/** How many of a column's counted rows are of each sort. */
export interface ColumnCounts {
  readonly filled: number;
  readonly distinct?: number;
  /** Distinct once case and outer spaces are ignored. */
  readonly distinctFolded?: number;
  readonly numbers?: number;
  /** Text that spells a number. */
  readonly numerals?: number;
  readonly blanks?: number;
  /** Text that looks like a JSON object. */
  readonly objects?: number;
  /** Yes or no, in any of the usual spellings. */
  readonly truths?: number;
  readonly yeses?: number;
  /** On the 28th of a month or later. */
  readonly monthEnds?: number;
  /** The distinct days of timestamps. */
  readonly days?: number;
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

/** A key that many of a JSON column's documents have. */
export interface JsonKey {
  readonly column: string;
  readonly key: string;
  readonly type: ColumnType;
}

/** What the probes found out about a table. Whatever is absent was not asked, or not answered in time. */
export interface TableCounts {
  readonly rows: number;
  /** Whether those were all of its rows. */
  readonly complete: boolean;
  /** By column name. */
  readonly columns: ReadonlyMap<string, ColumnCounts>;
  /** How many rows share their first and last name with an earlier one. */
  readonly namesakes: number;
  /** By column name, for a table too long to count whole on an engine that enforces no types: more of its rows. */
  readonly stored?: ReadonlyMap<string, ColumnCounts>;
  /** A column that was unique in all the rows of a table too long to count whole. */
  readonly uniqueColumn?: string;
  readonly jsonKeys?: readonly JsonKey[];
  /** By column name, the values that are in the draft's own lists of statuses, countries and currencies. Commonest first. */
  readonly knownValues?: ReadonlyMap<string, readonly string[]>;
  /** By `linkId`. */
  readonly matches?: ReadonlyMap<string, Match>;
}

/** One statement that tells more about a table. */
export interface Probe {
  readonly table: CatalogueTable;
  readonly sql: string;
  readonly learn: (rows: readonly (readonly Cell[])[], known: TableCounts) => TableCounts;
}

/** A point that the draft cannot settle. */
export interface Doubt {
  /** For whoever reads an answer that depends on it. */
  readonly caution: string;
  /** For whoever edits the model. */
  readonly remedy: string;
  /** A question that also uses one of these columns' dimensions, or an entry's count, has settled it for itself. */
  readonly unlessWith?: readonly (Column | Entry)[];
}

/** Why a column is in no field. */
export type Omission = "secret" | "personal" | "bookkeeping" | "free text" | "unsupported";

export interface Column extends Pick<CatalogueColumn, "name" | "nullable" | "comment" | "labels" | "format"> {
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
  /** It is a key inside a JSON column, and so no join or `key` can name it. */
  readonly isNested: boolean;
  /** What every field that reads it inherits. */
  readonly doubts: readonly Doubt[];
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
  /** A `hint` is a name that only resembles its target's. */
  readonly basis: "foreign key" | "comment" | "name" | "hint";
  readonly match: Match | null;
}

/** An entry under `tables`. */
export interface Entry {
  readonly subject: Subject;
  readonly words: Words;
  /** A `role` is a further entry for a table. A table that is reached only through its roles is `replaced`. */
  readonly standing: "own" | "role" | "replaced";
  readonly notes: readonly string[];
  /** Some table reaches it by two equally short routes. */
  readonly isTangled?: boolean;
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
  readonly doubts?: readonly Doubt[];
  /** The column that gives its values, or its unit. */
  readonly column?: Column;
}

export interface DraftMeasure extends FieldBase {
  readonly section: "measures";
  readonly body: MeasureEntry;
  /** Operators and measures, which can be written out only once those have names. */
  readonly formula?: readonly (DraftMeasure | string)[];
  /** Where the currency of its amounts is kept. */
  readonly currency?: { readonly entry: Entry; readonly column: Column };
}

export type DraftField = DraftMeasure | (FieldBase & { readonly section: "dimensions"; readonly body: DimensionEntry });

/** The rows that count, and what readers are told the others are: `test accounts`. */
export interface Kept {
  readonly where: string;
  readonly without: string;
}

export interface Naming {
  readonly name: string;
  readonly synonyms: readonly string[];
  readonly note?: string;
}
