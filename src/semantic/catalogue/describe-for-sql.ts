import { groupBy } from "../../core/group-by.ts";
import { memoise } from "../../core/memoise.ts";
import { countOf, shorten } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import { foldCase } from "../../engines/token.ts";
import type { Catalogue } from "../../sources/source.ts";
import { tokenize } from "../../sources/tokenize.ts";
import { DEFINED, physicalOf } from "../defined/relations.ts";
import { definitionOf } from "../model/definitions.ts";
import { soleColumn } from "../model/expression.ts";
import type { Aggregate, Expression, Field, Join, Measure, SemanticModel, SqlName, Table } from "../model/model.ts";
import { stepsFrom } from "../model/routes.ts";
import { byName } from "./describe-model.ts";

/** In characters. */
const BUDGETS = { tables: 8_000, fields: 3_000, sql: 1_000, field: 200 };

export const DEFINED_GUIDE = `In SQL, read ${DEFINED}.NAME for the table behind it: the same columns, with its where applied and those of the tables that it joins to. GROUP BY must list a key's other columns too.`;

/** What one who writes SQL must know of a model, and cannot see in its fields or in the database's own keys. */
export const describeForSql = memoise((model: SemanticModel) =>
  memoise((catalogue: Catalogue): string => {
    const tables = [...model.tables.values()].sort(byName);
    const visible = [...model.fields.values()].filter(({ hidden }) => !hidden).sort(byName);
    const fields = groupBy(visible, ({ table }) => table);
    const headings = new Map<Table, string>();
    const left = { ...BUDGETS };
    // Those with a `where` go first, as they are the easiest to get wrong.
    for (const table of tables.toSorted((a, b) => Number(b.where !== null) - Number(a.where !== null))) {
      const heading = headingOf(model, catalogue, table);
      if (heading.length > left.tables) continue;
      left.tables -= heading.length;
      headings.set(table, heading);
    }
    const lines = tables.flatMap((table) => {
      const heading = headings.get(table);
      if (heading === undefined) return [];
      const formulas = (fields.get(table) ?? [])
        .flatMap(formulaOf)
        .filter(({ length }) => (left.fields -= length) >= 0);
      return heading || formulas.length > 0 ? [`${nameOf(catalogue, table)}${heading}`, ...formulas] : [];
    });
    const more = tables.length - headings.size;
    return [...lines, ...(more > 0 ? [`And ${countOf(more, "more table")}.`] : [])].join("\n");
  }),
);

function nameOf({ dialect }: Catalogue, { name }: Table): string {
  return `${DEFINED}.${/^[a-z_]\w*$/i.test(name) ? name : ENGINES[dialect].sql.quoteName(name)}`;
}

const spelt = ({ text, exact }: SqlName) => (exact ? `"${text}"` : text);

function headingOf(model: SemanticModel, catalogue: Catalogue, table: Table): string {
  const { name, source, where, span, changes } = table;
  const isNamesake = source.kind === "table" && !source.schema && foldCase(source.name.text) === foldCase(name);
  const behind =
    source.kind === "sql"
      ? `(${shorten(onOneLine(catalogue, source.sql), BUDGETS.sql)})`
      : [source.schema ?? [], source.name].flat().map(spelt).join(".");
  const joins = stepsFrom(model, table)
    .flatMap(({ join, toMany }) => (toMany || isDeclared(catalogue, join) ? [] : join))
    .map(({ to, columns }) =>
      columns.map((pair) => `${spelt(pair.from)} -> ${to.name}.${spelt(pair.to)}`).join(" and "),
    );
  const facts = [
    ...(where ? [`where ${onOneLine(catalogue, where.text)}`] : []),
    ...joins.sort(),
    ...(span ? [`live from ${span.from.sql.text} to before ${span.until.sql.text}`] : []),
    ...(changes ? [`logs the changes of each ${changes.map(spelt).join(", ")}`] : []),
  ];
  return `${isNamesake ? "" : ` = ${behind}`}${facts.length > 0 ? `: ${facts.join("; ")}` : ""}`;
}

/** The catalogue shows such a join already. */
function isDeclared(catalogue: Catalogue, { from, to, columns }: Join): boolean {
  const [many, one] = [from, to].map((table) =>
    table.source.kind === "table" && foldCase(table.source.name.text) === foldCase(table.name)
      ? physicalOf(catalogue)(table)
      : null,
  );
  const key = (names: readonly string[]) => foldCase(names.join("\0"));
  const wanted = key([
    ...columns.map((pair) => pair.from.text),
    one?.name ?? "",
    ...columns.map((pair) => pair.to.text),
  ]);
  return (many?.foreignKeys ?? []).some(
    ({ columns: own, references }) => key([...own, references.name, ...references.columns]) === wanted,
  );
}

/** The list of fields gives a measure's description in place of its SQL, and a dimension's SQL never. */
function formulaOf(field: Field): string[] {
  const ofMeasure = (measure: Measure) => {
    if (measure.dbt) return measure.description && measure.dbt.definition;
    return measure.kind === "derived" ? null : unsaid(measure);
  };
  const text = field.kind === "dimension" ? computed(field.sql) : ofMeasure(field);
  return text ? [`  ${field.name} = ${shorten(text.replace(/\s+/g, " "), BUDGETS.field)}`] : [];
}

const computed = (sql: Expression | null) => (sql && !soleColumn(sql) ? sql.text : null);

function unsaid(measure: Aggregate): string | null {
  const { description, sql, where, scale, currency, table } = measure;
  if (!currency && (description === null || (computed(sql) ?? where ?? scale) === null)) return null;
  return `${definitionOf(measure).replace(` in ${table.name}`, "")}${currency ? `, for each ${currency.sql.text}` : ""}`;
}

function onOneLine({ dialect }: Catalogue, sql: string): string {
  return tokenize(dialect, sql)
    .map(({ text, start }, at, tokens) => (start > (tokens[at - 1]?.end ?? start) ? ` ${text}` : text))
    .join("");
}
