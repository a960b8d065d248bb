import type { DuckDBConnection } from "@duckdb/node-api";
import { groupBy } from "../core/group-by.ts";
import { countOf, listOf } from "../core/text.ts";
import type { CatalogueColumn } from "../engines/catalogue.ts";
import { enquote } from "../engines/token.ts";
import { type Kind, kindOf } from "./cells.ts";
import { currencyInHeading, currencyOf } from "./currencies.ts";
import { compactDates, dateReadings, hasOpenOrder, parseDate, type WrittenDate } from "./dates.ts";
import { quoted } from "./file-fault.ts";
import { numberReadings, parseNumber, type Reading } from "./numbers.ts";
import { rowsOf, type StagedColumn, valuesOf } from "./staging.ts";

const SAMPLE_ROWS = 500;
const MOST_SPELLINGS = 5_000;
const MOST_LABELS = 200;

/** What all the values of a column allow it to be. */
export interface ColumnType {
  readonly kind: Exclude<Kind, "missing">;
  /** Two where both conventions fit. None for text. */
  readonly readings: readonly Reading[];
  readonly format?: CatalogueColumn["format"];
  /** A value whose meaning hangs on a convention. */
  readonly telling?: { readonly topic: "dates" | "decimals"; readonly text: string };
  readonly assumptions: readonly string[];
}

/** Values that differ only in their digits. The least shows a leading zero. */
interface Spelling {
  readonly least: string;
  readonly most: string;
  readonly count: number;
  readonly kind: Kind;
}

const asText = (...assumptions: string[]): ColumnType => ({ kind: "text", readings: [], assumptions });

/** A sample can show that a column is text. Any other type has to fit every one of `rows`. */
export async function typeOf(connection: DuckDBConnection, rows: string, column: StagedColumn): Promise<ColumnType> {
  const values = `(SELECT ${column.id} AS v FROM ${rows} WHERE v IS NOT NULL)`;
  const sample = await valuesOf(connection, `FROM ${values} LIMIT ${SAMPLE_ROWS}`);
  const words = sample.filter((value) => kindOf(value) === "text");
  if (words.length * 2 > sample.length) {
    const areLabels = new Set(words).size <= MOST_LABELS && new Set(words).size < words.length;
    return asText(...(areLabels ? await nearTwins(connection, values, column) : []));
  }

  // Values that repeat are cheaper to look at once each.
  const counted =
    new Set(sample).size < sample.length ? `count(*) AS n FROM ${values} GROUP BY v` : `1 AS n FROM ${values}`;
  const spellings = await spellingsOf(connection, `(SELECT v, ${counted})`);
  const missing = spellings.filter(({ kind }) => kind === "missing");
  const [main = [], ...others] = [...groupBy(spellings, ({ kind }) => kind).values()]
    .filter(([first]) => first?.kind !== "missing")
    .sort((a, b) => total(b) - total(a));
  const kind = main[0]?.kind;
  if (!kind || kind === "missing" || kind === "text") return asText();
  const texts = main.flatMap(({ least, most }) => [least, most]);
  const stray = others[0]?.[0]?.least;
  if (stray !== undefined)
    return keptAsText(column, `${quoted(stray)} is not a ${kind === "boolean" ? "truth value" : kind}`);
  if (spellings.length > MOST_SPELLINGS) return asText();

  const marks = missing.map(({ least }) => enquote(least, "'")).join(", ");
  const present = (value: string) => (marks ? `if(${value} IN (${marks}), NULL, ${value})` : value);
  const dates = kind === "date" ? texts.flatMap((text) => parseDate(text) ?? []) : compactDates(texts, column.heading);
  const typed =
    dates.length > 0
      ? await datesIn(connection, `(SELECT DISTINCT ${present("v")} AS v FROM ${values})`, dates, column)
      : kind === "number"
        ? numbersIn(texts, column)
        : BOOLEANS;
  if (typed.kind === "text" || !marks) return typed;
  const shown = listOf(missing.slice(0, 3).map(({ least }) => quoted(least)));
  return {
    ...typed,
    readings: typed.readings.map((reading) => ({ ...reading, sql: (value) => reading.sql(present(value)) })),
    assumptions: [
      ...typed.assumptions,
      `Took ${shown} under ${quoted(column.heading)} as empty (${countOf(total(missing), "row")}).`,
    ],
  };
}

const BOOLEANS: ColumnType = {
  kind: "boolean",
  readings: [{ convention: "point", sql: (column) => `CAST(${column} AS BOOLEAN)` }],
  assumptions: [],
};

const total = (spellings: readonly Spelling[]) => spellings.reduce((sum, { count }) => sum + count, 0);

const keptAsText = ({ heading }: StagedColumn, why: string) =>
  asText(`Kept ${quoted(heading)} as text, because ${why}.`);

async function spellingsOf(connection: DuckDBConnection, values: string): Promise<Spelling[]> {
  // Rewriting a value is slow, and the commonest spellings are told apart without it.
  const rows = await rowsOf(
    connection,
    String.raw`SELECT min(v), max(v), sum(n) FROM ${values}
      GROUP BY strlen(v), strpos(v, '.'), strpos(v, '-'),
        CASE WHEN regexp_full_match(v, '-?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?') THEN ''
          ELSE regexp_replace(v, '\d', '9', 'g') || regexp_extract(v, '\d[eE]([+-]?\d+)', 1) END
      ORDER BY 3 DESC, 1 LIMIT ${MOST_SPELLINGS + 1}`,
  );
  return rows.map(([least, most, count]) => {
    const [low, high] = [kindOf(least ?? ""), kindOf(most ?? "")];
    return { least: least ?? "", most: most ?? "", count: Number(count), kind: low === high ? low : "text" };
  });
}

function numbersIn(texts: readonly string[], column: StagedColumn): ColumnType {
  const numbers = texts.flatMap((text) => parseNumber(text) ?? []);
  if (numbers.some(({ isCode }) => isCode)) return asText();
  const units = [...new Set(numbers.flatMap(({ unit }) => unit ?? []))];
  const bare = numbers.find(({ unit, text }) => !unit && /[1-9]/.test(text));
  if (units.length > 1) return keptAsText(column, `it mixes ${listOf(units.slice(0, 3).map(quoted))}`);
  if (units[0] === "%" && bare) return keptAsText(column, `${quoted(bare.text)} has no % sign, unlike others there`);

  const readings = numberReadings(numbers).filter(
    ({ convention }) => !column.isStoredAsNumbers || convention === "point",
  );
  if (readings.length === 0) return keptAsText(column, "it mixes decimal points and decimal commas");
  const marked = numbers.filter(({ text }) => /\d[.,]\d|^[.,]/.test(text));
  const telling = marked.find(({ sizes }) => !sizes.point || !sizes.comma) ?? marked[0];
  const heading = quoted(column.heading);
  const areDayNumbers =
    /date|datum|fecha|\bat$/i.test(column.heading) && texts.every((text) => /^[34]\d{4}(?:\.|$)/.test(text));
  const currency = units[0] ? currencyOf(units[0]) : currencyInHeading(column.heading);
  return {
    kind: "number",
    readings,
    format: currency ? { style: "currency", currency } : units[0] === "%" ? { style: "percent" } : undefined,
    telling: telling && { topic: "decimals", text: telling.digits },
    assumptions: [
      ...units.map((unit) => (unit === "%" ? `${heading} is a fraction: 25% is 0.25.` : `${heading} is in ${unit}.`)),
      ...(areDayNumbers ? [`Read ${heading} as numbers, though they may be dates that lost their format.`] : []),
    ],
  };
}

async function datesIn(
  connection: DuckDBConnection,
  values: string,
  dates: readonly WrittenDate[],
  column: StagedColumn,
): Promise<ColumnType> {
  const tried = dateReadings(dates);
  const [first, second = first] = tried.map((reading) => reading.sql("v"));
  if (!first) return keptAsText(column, "only some of its times have a zone");
  const [[firstMisfit, secondMisfit, differing] = []] = await rowsOf(
    connection,
    `SELECT min(v) FILTER (a IS NULL), min(v) FILTER (b IS NULL), min(v) FILTER (a IS DISTINCT FROM b)
     FROM (SELECT v, ${first} AS a, ${second} AS b FROM ${values} WHERE v IS NOT NULL)`,
  );
  const misfits = [firstMisfit, secondMisfit];
  const readings = tried.filter((_, at) => !misfits[at]);
  if (readings.length === 0) {
    const [one = "", other] = [...new Set(misfits)].map((text) => quoted(text ?? ""));
    return keptAsText(
      column,
      other ? `no one order of day and month fits both ${one} and ${other}` : `${one} is not a date`,
    );
  }
  // Nobody writes the month first with dots.
  const isDotted = dates.filter(hasOpenOrder).every(({ format }) => format.startsWith("%1."));
  const areMonths = dates.every(({ format }) => !/%[d1]/.test(format));
  return {
    kind: "date",
    readings: isDotted ? readings.slice(0, 1) : readings,
    telling: differing ? { topic: "dates", text: firstMisfit ?? secondMisfit ?? differing } : undefined,
    assumptions: areMonths ? [`Each month under ${quoted(column.heading)} stands as its first day.`] : [],
  };
}

/** Two spellings of one label would split its figures between two rows. */
async function nearTwins(connection: DuckDBConnection, values: string, { heading }: StagedColumn): Promise<string[]> {
  const labels = await valuesOf(connection, `SELECT DISTINCT v FROM ${values} ORDER BY v LIMIT ${MOST_LABELS}`);
  const alike = groupBy(labels, (label) =>
    label.normalize("NFKC").toLowerCase().replaceAll("’", "'").replace(/\.$/, ""),
  );
  const twins = [...alike.values()].find(({ length }) => length > 1);
  return twins ? [`${listOf(twins.slice(0, 3).map(quoted))} under ${quoted(heading)} count as different.`] : [];
}
