// Rows that are there for people, and are no records: empty ones, repeated headings, footnotes and totals.
import type { DuckDBConnection } from "@duckdb/node-api";
import { countOf } from "../core/text.ts";
import { enquote } from "../engines/token.ts";
import { isFigure } from "./cells.ts";
import { quoted } from "./file-fault.ts";
import type { SettledColumn } from "./settle.ts";
import { countIn, rowsOf, STAGING, type StagedColumn } from "./staging.ts";

const TOTAL =
  "total(?:s|e|es|i|t)?|totaal|sum|summe|summ?a|somme|(?:ins)?gesamt(?:summe|ergebnis)?|zwischensumme|" +
  "razem|celkem|összesen|yhteensä|toplam|итого|всего|[合総总總小][計计]|합계";
const TOTAL_ALONE = `(?i)(?:grand |sub[ -]?|sous-)?(?:${TOTAL})(?: général| general| geral)?(?::.{0,40})?`;
const TOTAL_LABEL = `(?i)(?:.{1,40}[ -]|sub)?(?:${TOTAL})(?:[: ].{0,40})?`;
export const MENTIONS_TOTALS = new RegExp(`(?:${TOTAL})(?![a-z])`, "i");

const SUMMARIES = [
  { label: /^$|^(?:all|overall|combined|company|alle)\b/i, of: "sum", noun: "sum" },
  { label: /^(?:average|avg|mean|durchschnitt|moyenne)\b/i, of: "avg", noun: "average" },
];

const FOOTNOTE = /^(?:[*†©#`]|\(\d+ rows?\)$|[^:]+:\s|(?:\S+ ){4})/;
const LAST_ROWS = 12;
const LABELLED = "memory.labelled";

const listed = (columns: readonly StagedColumn[]) => columns.map(({ id }) => id).join(", ");

async function deleteRows(connection: DuckDBConnection, condition: string): Promise<number> {
  return (await connection.run(`DELETE FROM ${STAGING} WHERE ${condition}`)).rowsChanged;
}

/** Deletes all but the totals, and says what went. */
export async function dropLayout(connection: DuckDBConnection, columns: readonly StagedColumn[]): Promise<string[]> {
  await deleteRows(connection, columns.map(({ id }) => `${id} IS NULL`).join(" AND "));
  const headed = columns.filter(({ heading }) => heading !== "");
  const isHeadings = headed.map(({ id, heading }) => `${id} = ${enquote(heading, "'")}`).join(" AND ");
  const repeats = headed.length > 1 ? await deleteRows(connection, isHeadings) : 0;

  const tail = await rowsOf(
    connection,
    `SELECT rowid, ${listed(columns)} FROM ${STAGING} ORDER BY rowid DESC LIMIT ${LAST_ROWS}`,
  );
  const end = tail.findIndex((row) => row.slice(1).filter(Boolean).length > 1);
  const first =
    1 +
    Math.max(
      0,
      columns.findIndex(({ heading }) => heading !== ""),
    );
  const lone = tail.slice(0, Math.max(0, end)).map((row) => ({ row: row[0], text: row.slice(1, first + 1).join("") }));
  const isUnderFigures = isFigure(tail[end]?.[first] ?? "");
  // A footer of several lines also has short ones, such as the report's name and the company's.
  const isFooter = isUnderFigures || lone.filter(({ text }) => FOOTNOTE.test(text)).length > 1;
  const notes = lone.filter(({ text }) => text !== "" && (FOOTNOTE.test(text) || (isFooter && !isFigure(text))));
  if (notes.length > 0) await deleteRows(connection, `rowid IN (${notes.map(({ row }) => row).join(", ")})`);
  return [
    ...(repeats > 0 ? [`Left out ${countOf(repeats, "repeat")} of the headings.`] : []),
    ...notes
      .slice(-1)
      .map(({ text }) => `Left out ${countOf(notes.length, "line")} below the table (${quoted(text)}).`),
  ];
}

/** The staged rows apart from those that `findLabelled` found. */
export const UNLABELLED = `(FROM ${STAGING} WHERE rowid NOT IN (SELECT id FROM ${LABELLED}))`;

/** Finds the rows in which a cell speaks of a total, and says whether there are any. */
export async function findLabelled(connection: DuckDBConnection, columns: readonly StagedColumn[]): Promise<boolean> {
  const labels = columns.map(({ id }) => `WHEN regexp_full_match(${id}, '${TOTAL_LABEL}') THEN ${id}`);
  // One loose test of each row is several times as fast as the exact one of each cell.
  await connection.run(`
    CREATE OR REPLACE TABLE ${LABELLED} AS
    WITH likely AS MATERIALIZED (
      SELECT rowid AS id, * FROM ${STAGING} WHERE regexp_matches(concat(${listed(columns)}), '(?i)${TOTAL}')
    )
    SELECT id, CASE ${labels.join(" ")} END AS label, row_number() OVER (ORDER BY id) AS block
    FROM likely WHERE label IS NOT NULL`);
  return (await countIn(connection, LABELLED)) > 0;
}

/**
 * Deletes the totals. A label alone does not make one, since a customer may be called Total: its figures must add up,
 * or it must be laid out as no record is. `columns` were typed without the labelled rows, so `areKept` asks for that again.
 */
export async function dropTotals(
  connection: DuckDBConnection,
  columns: readonly SettledColumn[],
): Promise<{ assumptions: string[]; areKept: boolean }> {
  const amounts = columns.filter(({ kind }) => kind === "number");
  const others = columns.filter(({ kind }) => kind !== "number");
  if (amounts.length === 0) return { assumptions: [], areKept: true };
  // Each labelled row ends a block of records. It may total that block, the next one, or all of them.
  const addsUp = amounts.map((_, at) => {
    const sums = ["before", "after", "whole"].map((block) => `${block}.a${at}`);
    const near = sums.map((sum) => `abs(row.a${at} - ${sum}) <= 0.011 + abs(${sum}) * 1e-9`);
    return `row.a${at} <> 0 AND (${near.join(" OR ")})`;
  });
  const sums = amounts.map((_, at) => `sum(a${at}) AS a${at}`).join(", ");
  const found = await rowsOf(
    connection,
    `WITH rows AS NOT MATERIALIZED (
       SELECT rowid AS id,
         ${["0", ...others.map(({ id }) => `(${id} IS NOT NULL)::INTEGER`)].join(" + ")} AS words,
         ${amounts.map(({ sql }, at) => `TRY(${sql})::DOUBLE AS a${at}`).join(", ")}
       FROM ${STAGING}
     ), blocks AS MATERIALIZED (
       SELECT coalesce(block, 0) AS block, max(rows.id) AS last, min(words) AS words, ${sums}
       FROM rows ASOF LEFT JOIN ${LABELLED} AS above ON rows.id >= above.id
       WHERE rows.id IS DISTINCT FROM above.id GROUP BY 1
     ), whole AS (SELECT max(last) AS last, min(words) AS words, ${sums} FROM blocks)
     SELECT row.id, row.label, coalesce(${addsUp.join(" OR ")}, false), regexp_full_match(row.label, '${TOTAL_ALONE}'),
       row.id > whole.last, row.words < whole.words, row.words <= 1
     FROM (FROM rows JOIN ${LABELLED} USING (id)) AS row CROSS JOIN whole
       LEFT JOIN blocks AS before ON before.block = row.block - 1 LEFT JOIN blocks AS after ON after.block = row.block
     ORDER BY row.id`,
  );
  const rows = found.map(([id, text, ...flags]) => {
    const [adds, isAlone, isBelow, isSparse, isBare] = flags.map((flag) => flag === "true");
    const isTotal =
      (adds && (isAlone || isSparse || isBare)) ||
      (isAlone && (isSparse || (isBelow && (isBare || text?.includes(":")))));
    return { id, text: text ?? "", adds, isAlone, isBare, isTotal };
  });
  const totals = rows.filter(({ isTotal }) => isTotal);
  const doubtful = rows.find(({ isTotal, isAlone, isBare, adds }) => !isTotal && (isAlone || isBare || adds));
  const odd = totals.find(({ adds }) => !adds);
  if (totals.length > 0) await deleteRows(connection, `rowid IN (${totals.map(({ id }) => id).join(", ")})`);
  const left = totals.length > 1 ? `${countOf(totals.length, "row")} of totals, such as` : "the row";
  return {
    assumptions: [
      ...totals.slice(0, 1).map(({ text }) => `Left out ${left} ${quoted(text)}.`),
      ...(odd ? [`${quoted(odd.text)} is not the sum of the other rows.`] : []),
      ...(doubtful
        ? [`Kept the row ${quoted(doubtful.text)} as a record. If it is a total, sums count it twice.`]
        : []),
    ],
    areKept: totals.length < rows.length,
  };
}

/** Deletes a last row with no label, or one such as "All" or "Average", if its figures bear that out. */
export async function dropSummary(connection: DuckDBConnection, columns: readonly SettledColumn[]): Promise<string[]> {
  const amounts = columns.filter(({ kind }) => kind === "number");
  const others = columns.filter(({ kind }) => kind !== "number");
  if (amounts.length === 0 || others.length === 0) return [];
  const [[last, word] = []] = await rowsOf(
    connection,
    `SELECT rowid, concat(${listed(others)}) FROM ${STAGING} ORDER BY rowid DESC LIMIT 1`,
  );
  const { of, noun } = SUMMARIES.find(({ label }) => label.test(word ?? "")) ?? {};
  if (!of) return [];
  const addsUp = amounts.map(
    ({ sql }) => `${sql} <> 0 AND abs(${sql} - (SELECT ${of}(${sql}) FROM ${STAGING} WHERE rowid < ${last})) < 0.011`,
  );
  const dropped = await deleteRows(connection, `rowid = ${last} AND rowid > 1 AND (${addsUp.join(" OR ")})`);
  return dropped > 0 ? [`Left out the last row, which is the ${noun} of the others.`] : [];
}
