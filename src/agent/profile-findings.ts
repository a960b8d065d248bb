import type { ResultSet } from "../core/result-set.ts";
import { listOf } from "../core/text.ts";
import type { Writer } from "../facts/writer.ts";
import { PERSONAL, RUN_TOGETHER } from "../semantic/draft/vocabulary.ts";
import { wordsOf } from "../semantic/draft/words.ts";
import type { ProfileDepth } from "../sources/profile-table.ts";
import type { CatalogueColumn, CatalogueTable, ForeignKey } from "../sources/source.ts";
import type { Read } from "./events.ts";
import { PROFILE_PHRASES, type ProfilePhrases } from "./profile-phrases.ts";
import type { Finding } from "./workflow-effects.ts";

const MOST_VALUES_OF_LOW_CARDINALITY = 10;
/** In fewer rows, few values say nothing about the column. */
const LEAST_ROWS_FOR_CARDINALITY = 100;
const BOOLEAN = /^bool/i;

const SHAPES = "values shaped like e-mail addresses or phone numbers";
const SKIPPED: Record<ProfileDepth, readonly string[]> = {
  basic: ["constant columns", "low cardinality", SHAPES],
  distribution: [SHAPES],
  pattern: [],
};

interface Counted {
  readonly w: Writer;
  readonly say: ProfilePhrases;
  readonly table: CatalogueTable;
  readonly column: CatalogueColumn;
  readonly rows: number;
  readonly filled: number;
  /** `10 rows`, or `the first 50,000 rows`. */
  readonly scope: string;
  /** Zero where the depth did not take that count. */
  readonly count: (name: string) => number;
}

/** Each gives the rest of a sentence that opens with the column, or null. */
const TESTS: Record<Exclude<Finding["kind"], "unindexed-foreign-key">, (counted: Counted) => string | null> = {
  "mostly-null": ({ rows, filled, scope, w, say }) =>
    filled < rows / 2 ? say.mostlyNull(w.count(rows - filled), scope) : null,
  constant: ({ rows, filled, scope, count, say }) =>
    count("distinct") === 1 && filled === rows && rows > 1 ? say.constant(scope) : null,
  "low-cardinality"({ table, column, filled, scope, count, w, say }) {
    const distinct = count("distinct");
    const isByDesign =
      BOOLEAN.test(column.type) || column.labels || table.foreignKeys.some((key) => key.columns.includes(column.name));
    const isLow = distinct > 1 && distinct <= MOST_VALUES_OF_LOW_CARDINALITY && filled >= LEAST_ROWS_FOR_CARDINALITY;
    return isLow && !isByDesign ? say.few(w.count(distinct), scope) : null;
  },
  "looks-personal"({ column, filled, scope, count, w, say }) {
    const like = (["email", "phone"] as const).find((shape) => count(`like_${shape}`) > filled / 2);
    if (like) return say.shaped(like, w.count(count(`like_${like}`)), scope);
    return hasPersonalName(column) ? say.personalName : null;
  },
};

/** What stands out in a table's profile. It is derived from counts and the catalogue, with no model. */
export function findingsOf(table: CatalogueTable, profile: ResultSet, w: Writer): Finding[] {
  const say = w.from(PROFILE_PHRASES);
  const isSample = profile.columns.includes("sampled_rows");
  const ofColumns = profile.rows.flatMap((row) => {
    const column = table.columns.find(({ name }) => name === row[0]);
    if (!column) return [];
    const count = (name: string) => Number(row[profile.columns.indexOf(name)] ?? 0);
    const rows = count(isSample ? "sampled_rows" : "rows");
    const scope = say.rows(w.count(rows), rows === 1, isSample);
    const counted = { w, say, table, column, rows, filled: rows - count("nulls"), scope, count };
    const subject = `${table.reference}.${column.reference ?? column.name}`;
    return Object.entries(TESTS).flatMap(([kind, test]) => {
      const said = test(counted);
      return said ? [{ kind: kind as Finding["kind"], subject, text: `${subject} ${said}.` }] : [];
    });
  });
  return [...unindexedKeys(table, w), ...ofColumns];
}

/** A line for each table, of the checks that none of its profiles was deep enough for. */
export function skippedChecks(reads: readonly Read[]): string[] {
  const profiles = reads.flatMap(({ profiled }) => profiled ?? []);
  const skipped = new Map<string, readonly string[]>();
  for (const { table, depth } of profiles) {
    const earlier = skipped.get(table) ?? SKIPPED.basic;
    if (SKIPPED[depth].length <= earlier.length) skipped.set(table, SKIPPED[depth]);
  }
  return [...skipped].flatMap(([table, checks]) => (checks.length > 0 ? [`${table}: ${listOf(checks)}.`] : []));
}

function unindexedKeys(table: CatalogueTable, w: Writer): Finding[] {
  return table.foreignKeys
    .filter((key) => !isIndexed(table, key))
    .map(({ columns, references }) => {
      const subject = w.list(columns.map((column) => `${table.reference}.${column}`));
      const text = `${subject} ${w.from(PROFILE_PHRASES).unindexed(references.name, columns.length > 1)}.`;
      return { kind: "unindexed-foreign-key", subject, text };
    });
}

/** An index serves a key if it covers every row and starts with the key's columns, in any order. */
function isIndexed({ indexes = [] }: CatalogueTable, { columns }: ForeignKey): boolean {
  return indexes.some(
    (index) => !index.partial && columns.every((column) => index.columns.slice(0, columns.length).includes(column)),
  );
}

function hasPersonalName({ name, type }: CatalogueColumn): boolean {
  const words = wordsOf(name);
  const isReference = words.length > 1 && words.at(-1) === "id" && !PERSONAL.isAllOf(words);
  return !isReference && !BOOLEAN.test(type) && (PERSONAL.isIn(words) || RUN_TOGETHER.personal.test(words.join("")));
}
