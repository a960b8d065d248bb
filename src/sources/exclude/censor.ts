import { type Refusal, refuse } from "../../core/refusal.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Reading } from "../../engines/reading.ts";
import { fold } from "../../engines/survey.ts";
import type { Catalogue, Plan, ReadCode } from "../source.ts";
import { tokenize } from "../tokenize.ts";
import type { Exclusion } from "./exclusion.ts";

const WITHHELD = "(withheld)";
const ASK_THE_CATALOGUE = "Use inspect_schema for the tables and columns that can be read.";

/** Takes excluded names out of whatever the engine says besides rows. */
export function censorFor({ dialect, hidden }: Exclusion, { tables }: Catalogue) {
  const { systemNames, denied } = ENGINES[dialect].exclusion;
  const shown = new Set(tables.flatMap(({ name, columns }) => [name, ...columns.map((each) => each.name)].map(fold)));
  const excluded = hidden.flatMap(({ relation, columns }) => [...(columns ?? [relation.name])].map(fold));
  const anyExcluded = wordsOf(excluded);
  const anySecret = wordsOf(excluded.filter((name) => !shown.has(name)));
  const affected = new Set([...excluded, ...hidden.map(({ relation }) => fold(relation.name))]);
  const inPart = new Set(hidden.flatMap(({ relation, columns }) => (columns ? [fold(relation.name)] : [])));
  const byReference = new Map(hidden.map((each) => [each.relation.reference, each]));

  /** What the statement itself says is no news to its writer. */
  const mask = (text: string, sql = "") =>
    text.replace(anySecret, (name) => (fold(sql).includes(fold(name)) ? name : "…"));

  /** Another session's statement can hold the very values that are excluded, even where it names no table. */
  function statementText(sql: string): string {
    const tokens = tokenize(dialect, sql);
    if (tokens.some(({ value }) => affected.has(fold(value)))) return WITHHELD;
    const pieces = tokens.map(({ kind, text, start }, at) => {
      const space = start > (tokens[at - 1]?.end ?? start) ? " " : "";
      return space + (kind === "string" || kind === "number" || kind === "invalid" ? "?" : text);
    });
    return mask(pieces.join(""));
  }

  function showsRow(table: unknown, index: unknown): boolean {
    const found = byReference.get(String(table));
    if (!found) return true;
    if (!found.columns || index === undefined) return found.columns !== null;
    const { schema, name } = found.relation;
    const indexes = tables.find((each) => each.schema === schema && each.name === name)?.indexes ?? [];
    return indexes.some((each) => each.name === index);
  }

  return {
    statement(sql: string): Refusal<ReadCode> | null {
      if (hidden.length === 0) return null;
      const tokens = tokenize(dialect, sql);
      const found = tokens.find(({ kind, value }, at) => {
        if (kind !== "word" && kind !== "quoted") return false;
        const name = fold(value);
        const isRowType = tokens[at - 1]?.text === "::" && inPart.has(name);
        return isRowType || (systemNames.test(name) && (!shown.has(name) || tokens[at + 1]?.text === "("));
      });
      if (!found) return null;
      return refuse("SQL_FORBIDDEN_RELATION", `${found.text} cannot be used so on this source. ${ASK_THE_CATALOGUE}`);
    },
    error(refusal: Refusal<ReadCode>, sql: string): Refusal<ReadCode> {
      if (refusal.code !== "DATABASE_ERROR") return refusal;
      const [cause = "", ...hints] = refusal.message.split("\n");
      const advice = denied?.test(cause) ? [`Name each column, and use no *. ${ASK_THE_CATALOGUE}`] : [];
      const harmless = hints.filter((hint) => hint.search(anyExcluded) < 0);
      return refuse(refusal.code, [mask(cause, sql), ...harmless, ...advice].join("\n"));
    },
    plan: (plan: Plan, sql: string): Plan => ({
      ...plan,
      steps: plan.steps.map((step) => ({
        ...step,
        text: mask(step.text, sql),
        table: step.table && mask(step.table, sql),
      })),
    }),
    reading({ result, ...reading }: Reading): Reading {
      const { columns } = result;
      const rows = result.rows
        .filter((row) => showsRow(row[columns.indexOf("table_name")], row[columns.indexOf("index_name")]))
        .map((row) =>
          row.map((cell, at) => {
            if (typeof cell !== "string") return cell;
            if (columns[at]?.endsWith("statement")) return statementText(cell);
            return columns[at] === "waiting_for" ? mask(cell) : cell;
          }),
        );
      return { ...reading, result: { ...result, rows } };
    },
  };
}

/** An underscore ends a word too, because indexes are named after their columns. */
function wordsOf(names: readonly string[]): RegExp {
  const choices = [...new Set(names)]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return new RegExp(String.raw`(?<![\p{L}\p{N}])(?:${choices.join("|") || "(?!)"})(?![\p{L}\p{N}])`, "giu");
}
