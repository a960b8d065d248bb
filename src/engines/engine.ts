import type { Refusal } from "../core/refusal.ts";
import type { ColumnType } from "../core/result-set.ts";
import type { Driver, DriverSettings, GuardCode } from "./driver.ts";
import type { ReadingKind, Recipe } from "./reading.ts";
import type { SqlWriter } from "./sql-writer.ts";
import type { Lexicon, Token } from "./token.ts";

/** A server, whose URL may hold secrets, or a file by its absolute path. */
export type Address = { readonly url: string } | { readonly path: string };

/**
 * Everything that differs between engines. Every engine is loaded with the settings, so a parser or a client library
 * is imported inside `guard` or `openDriver`. An engine is only given addresses that it parsed itself.
 */
export interface Engine<Own extends Address = Address> {
  /** As its makers write it. */
  readonly name: string;
  readonly url: {
    /** Completes "must look like …". */
    readonly form: string;
    /** Undefined for a URL that is malformed or another engine's. Relative paths start at `folder`. */
    parse(url: string, folder: string): Own | undefined;
    /** Whether `--db` takes this existing file for one of its own. The first engine to say so has it. */
    takesFile(path: string): boolean;
  };
  /** What to mask in logs, and keep out of the settings that `init` writes. */
  secrets(address: Own): string[];

  /** How many reads one source runs at once. Further ones wait their turn. */
  readonly concurrency: number;
  openDriver(address: Own, settings: DriverSettings): Promise<Driver>;
  /** Its driver keeps to the source's `billing` settings. */
  readonly billsByBytes?: true;
  readonly readings: Record<ReadingKind, Recipe>;

  readonly lexicon: Lexicon;
  /** The engine's own part of the guard, for a statement within the common limits. Null lets it pass. */
  guard(sql: string, tokens: readonly Token[]): Promise<Refusal<GuardCode> | null>;
  /** Finds the name in the error for one in double quotes that other builds of the engine would read as a string. */
  readonly stringTakenForName?: RegExp;
  /** Qualifies a table for which the catalogue gives no schema. */
  readonly impliedSchema?: string;
  readonly sql: SqlWriter;
  readonly can: Abilities;
  readonly lacks?: readonly Lack[];
  readonly types: Types;
  /** Null where the engine has no CREATE INDEX to recommend. */
  readonly indexes: IndexSyntax | null;

  /** For the model: the mistakes that it is likeliest to make in this dialect. */
  readonly promptHints: string;
  readonly planRisks: {
    /** In the units of `Plan.cost`. Null where plans have no cost, which makes every full scan a risk. */
    readonly highestCost: number | null;
    /** Optimizer hints outside comments, matched against each two tokens in lower case with a space between. */
    readonly hints: RegExp | null;
  };
  readonly exclusion: {
    /** The system's tables and functions that give names away, whatever the role may read. In lower case. */
    readonly systemNames: RegExp;
    /** The engine's error for a column that the role may not read. Null where it has no grants. */
    readonly denied: RegExp | null;
  };
  /** How `doctor` says that the source cannot be written to, once it has been reached. */
  readonly safety: string;
  readonly remedies: { readonly noTables: string };
}

/** Where one is false, the shared code writes the same thing another way. */
export interface Abilities {
  /** `SUM(x) FILTER (WHERE …)`. Otherwise the input is a CASE. */
  readonly filterAggregates: boolean;
  /** `AS [NOT] MATERIALIZED (…)`. Otherwise the engine is left to choose. */
  readonly hintMaterialized: boolean;
  /** A WINDOW clause. Otherwise each OVER holds its definition. */
  readonly nameWindows: boolean;
}

/** What most engines have and a warehouse may not. */
type Lack =
  /** A subquery in a join's condition. The joined table is then filtered first. */
  | "subqueries in joins"
  /** `orders.id` in HAVING or ORDER BY, where a column is named Orders. No column then gets a table's name. */
  | "tables behind aliases"
  /** Every read costs money, so none is made on a timer of Footnote's own. */
  | "free reads"
  /** A declared key is then only a claim, and does not rule out fan-out. */
  | "enforced keys";

/** The counts that a profile can take of a column, besides its nulls. */
export type ProfileCount =
  | "distinct"
  | "zeros"
  | "negatives"
  | "empty"
  | "like_email"
  | "like_phone"
  | "like_number"
  | "like_date";

/** What the drafter, `doctor` and profiles know of columns. A `declared` type is spelt as in the catalogue. */
export interface Types {
  /** The first match decides. Null, or no match, is a type that cannot be grouped or added up. */
  readonly declared: readonly (readonly [RegExp, ColumnType | null])[];
  /** A column as a drafted field reads it, so that every aggregate works on it. */
  aggregable(column: string, declared: string): string;
  /** The type in a CAST that keeps 38 digits, 9 of them decimals. `DECIMAL(38, 9)` by default, and null where none does. */
  readonly decimal?: string | null;
  fromUnixSeconds(seconds: string): string;
  dayAfter(date: string): string;
  readonly json: JsonTypes;
  /** The value for comparing with numbers, or null if a column of that type holds none. */
  asNumber(value: string, type: ColumnType): string | null;
  asText(value: string, type: ColumnType): string | null;
  /** An aggregate over `column` for each count that makes sense for its declared type. */
  profileCounts(column: string, declared: string): Partial<Record<ProfileCount, string>>;
  /** Null where a column holds only values of its declared type. */
  readonly unenforced: UnenforcedTypes | null;
}

export interface JsonTypes {
  /** The declared types that hold documents. */
  readonly declared: RegExp;
  /** A SELECT with a row for each top-level key of each `doc` in `rows`: its `name`, and the `kind` of its value. */
  keys(rows: string): string;
  /** What `keys` calls each kind of value that a field can be. */
  readonly kinds: Readonly<Record<string, ColumnType>>;
  /** The value under a key made of letters, digits and underscores. It never fails, whatever a row holds. */
  value(column: string, key: string, type: ColumnType): string;
}

/** Where any column can hold any value, the values have the last word, and dates are ISO text. */
export interface UnenforcedTypes {
  /** Declared types, in lower case, whose values are taken for numbers and so cannot be dates. */
  readonly numeric: RegExp;
  /** Conditions that hold for a value of each sort. */
  tests(value: string): Record<"bits" | "numbers" | "numerals" | "dates" | "timestamps" | "blanks" | "objects", string>;
  /** A number, or the number that a text spells, and otherwise null. */
  anyNumber(value: string): string;
  /** ISO text for ISO text, Unix seconds or Unix milliseconds, and otherwise null. */
  anyTime(value: string, type: "date" | "timestamp"): string;
  /** Conditions that hold for a value that is not of the type. */
  readonly misfits: Record<ColumnType, ((value: string) => string) | null>;
}

export interface IndexSyntax {
  /** Shown to a model that wrote something else. */
  readonly form: string;
  /** What it takes besides `CREATE INDEX name ON table (columns) [WHERE condition]`. */
  readonly allows: readonly ("no name" | "concurrently" | "using" | "include")[];
  readonly methods: readonly string[];
  /** A key without its collation, operator class and order. */
  expressionOf(key: readonly Token[]): readonly Token[];
}

/** How to make a timestamp of a number, under a key of a model file. */
export function epochRemedy({ types }: Engine, key: "sql" | "column"): string {
  return `For Unix seconds, write ${key}: ${types.fromUnixSeconds("the_column")}.`;
}
