import { ALL_RIGHTS } from "../access/rights.ts";
import type { Cell } from "../core/result-set.ts";
import { listOf } from "../core/text.ts";
import { ENGINES } from "../engines/engines.ts";
import type { Catalogue, CatalogueTable } from "../sources/source.ts";
import { isRecurring, isStock, spanOf } from "./draft/balances.ts";
import { currencyNamedIn, ownCurrency } from "./draft/currencies.ts";
import type { Subject } from "./draft/draft.ts";
import { readSubjects } from "./draft/read-subjects.ts";
import { CREATION_DATES, MOVEMENTS, SALES, TEST_FLAG } from "./draft/vocabulary.ts";
import { wordsOf } from "./draft/words.ts";
import { matchOf, matchSql, shortfallOf } from "./join-match.ts";
import { columnsOf } from "./model/expression.ts";
import { formulaOf, leavesOf } from "./model/formula.ts";
import { METRIC_TIME } from "./model/metric-time.ts";
import type { Aggregate, Derived, Expression, Field, Join, SemanticModel, Table } from "./model/model.ts";
import { dateOfRows } from "./model/routes.ts";
import { planQuery } from "./plan-query.ts";
import { wallTimeOf } from "./spec/periods.ts";
import { startStatement, type Statement } from "./sql/statement.ts";
import { catalogueTableOf, columnSql, expressionSql, tableSql, underOwnName } from "./sql/tables.ts";

const MOST_ROWS = 200_000;

/** Something that runs and may still give a wrong number. Its statement returns counts, and no value. */
export interface Trap {
  readonly part: Table | Field | Join;
  /** What is being looked at, such as `the join from orders to customers`. */
  readonly what: string;
  /** Null where the model alone tells. */
  readonly sql: string | null;
  /** The warning with its remedy, or null if the rows clear it. */
  readonly judge: (rows: readonly (readonly Cell[])[]) => string | null;
}

interface Site {
  readonly model: SemanticModel;
  readonly catalogue: Catalogue;
  readonly write: (body: (statement: Statement) => string) => string;
  /** A table of the model as `init` would understand it from names alone. */
  readonly subjectOf: (table: Table) => Subject | undefined;
}

/** What `doctor` warns of. */
export function modelTraps(model: SemanticModel, catalogue: Catalogue): Trap[] {
  const { dialect } = catalogue;
  const calendar = { now: wallTimeOf(0, "UTC"), timeZone: "UTC", weekStart: "monday" } as const;
  const start = () => startStatement(model, { dialect, calendar, sourceTimeZone: "UTC", catalogue });
  const subjects = new Map(
    [...model.tables.values()].map((table) => {
      const found: CatalogueTable | undefined = catalogueTableOf(start(), table);
      return [table, found && readSubjects(dialect, [found], new Map())[0]];
    }),
  );
  const site: Site = {
    model,
    catalogue,
    subjectOf: (table) => subjects.get(table),
    write(body) {
      const statement = start();
      return statement.finish([body(statement)]);
    },
  };
  const fields = [...model.fields.values()];
  return [
    ...model.joins.map((join) => weakJoin(join, site)),
    ...[...model.tables.values()].flatMap((table) => testRows(table, site)),
    ...fields.flatMap((field) =>
      field.kind === "aggregate"
        ? [summedBalance, mixedCurrencies, textInNumbers].flatMap((trap) => trap(field, site))
        : [],
    ),
    ...fields.flatMap((field) => (field.kind === "derived" ? undatedFormula(field, site) : [])),
  ];
}

/** Counts over the first rows that the table's `where` keeps, in which `value` is the given expression. */
function counting(
  { write }: Site,
  table: Table,
  value: (statement: Statement) => string,
  counts: string,
  also: Expression | null = null,
): string {
  return write((statement) => {
    const rows = underOwnName(table);
    const kept = [table.where, also].flatMap((each) => (each ? expressionSql(statement, rows, each).sql : []));
    const where = kept.length > 0 ? ` WHERE ${kept.join(" AND ")}` : "";
    return `SELECT ${counts} FROM (SELECT ${value(statement)} AS v FROM ${tableSql(statement, rows)}${where} LIMIT ${MOST_ROWS}) AS counted`;
  });
}

const firstOf = ([row = []]: readonly (readonly Cell[])[]) => Number(row[0]);

const ownColumn = (table: Table, text: string) => (statement: Statement) =>
  columnSql(statement, table.name, { text, exact: true });

const wordsIn = ({ sql }: Aggregate) => columnsOf(sql).flatMap(({ text }) => wordsOf(text));

function weakJoin(join: Join, { write }: Site): Trap {
  const what = `the join from ${join.from.name} to ${join.to.name}`;
  const sql = write((statement) => {
    const end = (side: "from" | "to") => ({
      table: tableSql(statement, underOwnName(join[side])),
      keys: join.columns.map((pair) => columnSql(statement, join[side].name, pair[side])),
    });
    return matchSql(statement.engine, end("from"), end("to"));
  });
  const judge: Trap["judge"] = (rows) => {
    const match = matchOf(rows);
    const shortfall = shortfallOf(match);
    const verdict = `The join from ${join.from.name} to ${join.to.name} finds ${match.found === 0 ? "nothing" : "few rows"}`;
    return shortfall && `${verdict}: ${shortfall} Check its columns, or mend the keys in a table with \`sql\`.`;
  };
  return { part: join, what, sql, judge };
}

function summedBalance(measure: Aggregate, site: Site): Trap[] {
  const { name, table, agg, balance, conversion } = measure;
  const [subject, date] = [site.subjectOf(table), dateOfRows(site.model, table)];
  const words = [...wordsOf(name), ...wordsIn(measure)];
  if (agg !== "sum" || balance || conversion || date?.table !== table) return [];
  const [what, lead] = [`whether ${name} is a balance`, `${name} looks like a balance, but is added up over time.`];
  if (table.span || table.changes || (subject && spanOf(subject))) {
    const remedy = table.span || table.changes ? "Add" : `Give ${table.name} a \`span\`, and add`;
    const warning = `${lead} ${remedy} \`balance: closing\`, or name it as what is new in a period.`;
    return isRecurring(words) ? [{ part: measure, what, sql: null, judge: () => warning }] : [];
  }
  const own = wordsOf(table.source.kind === "table" ? table.source.name.text : table.name);
  const dated = columnsOf(date.sql).flatMap(({ text }) => wordsOf(text));
  // Each product has its stock once, whenever it was created.
  const isOncePerThing = CREATION_DATES.isIn(dated) || MOVEMENTS.ends(own) || SALES.ends(own);
  if (isOncePerThing || ![own, dated].some((owner) => isStock(words, owner))) return [];
  const value = (statement: Statement) => expressionSql(statement, underOwnName(table), date.sql).sql;
  const judge: Trap["judge"] = (rows) =>
    firstOf(rows) > 1
      ? `${lead} If ${table.name} has a row for each thing on each date, add \`balance: closing\`.`
      : null;
  return [{ part: measure, what, sql: counting(site, table, value, "count(DISTINCT v)"), judge }];
}

function mixedCurrencies(measure: Aggregate, site: Site): Trap[] {
  const { name, table, sql, where, format, currency, agg } = measure;
  const [subject, words] = [site.subjectOf(table), wordsIn(measure)];
  const column = subject && ownCurrency(subject, words);
  const isAmount =
    (agg === "sum" || agg === "avg") && (format ? format.style === "currency" : words.includes("amount"));
  // Anything more than a column may be a conversion.
  if (!column || !isAmount || currency || columnsOf(sql).length !== 1 || currencyNamedIn(words)) return [];
  const judge: Trap["judge"] = (rows) =>
    firstOf(rows) > 1
      ? `${name} mixes amounts in ${firstOf(rows)} currencies. Write \`currency_column: ${column.reference}\` in place of any \`currency\`, or convert them.`
      : null;
  const statement = counting(site, table, ownColumn(table, column.name), "count(DISTINCT v)", where);
  return [{ part: measure, what: `the currencies of ${name}`, sql: statement, judge }];
}

/** Such an engine takes text for zero, which lowers an average. */
function textInNumbers(measure: Aggregate, site: Site): Trap[] {
  const { name, table, sql, type, agg, where } = measure;
  const { unenforced } = ENGINES[site.catalogue.dialect].types;
  if (!unenforced || !sql || type !== "number" || agg.startsWith("count")) return [];
  const value = (statement: Statement) => expressionSql(statement, underOwnName(table), sql).sql;
  const judge: Trap["judge"] = (rows) =>
    firstOf(rows) > 0
      ? `${name} reads values that are not numbers, such as empty text. Write sql: ${unenforced.anyNumber(sql.text)}.`
      : null;
  const misfits = `count(v) - count(${unenforced.anyNumber("v")})`;
  return [{ part: measure, what: `the values of ${name}`, sql: counting(site, table, value, misfits, where), judge }];
}

function testRows(table: Table, site: Site): Trap[] {
  const own = [...site.model.fields.values()].filter((field) => field.table === table && field.kind !== "derived");
  const flags = site
    .subjectOf(table)
    ?.columns.filter(({ words, type }) => type === "boolean" && TEST_FLAG.isAllOf(words));
  // A measure that tests the flag shows that the rows were kept on purpose.
  const read = own.flatMap((field) => (field.kind === "aggregate" ? columnsOf(field.where) : []));
  const isRole = site.model.joins.some(
    ({ from, to }) => to === table && site.subjectOf(from)?.table === site.subjectOf(table)?.table,
  );
  return (isRole || !own.some(({ kind }) => kind === "aggregate") ? [] : (flags ?? []))
    .filter(({ name }) => !read.some(({ text }) => text.toLowerCase() === name.toLowerCase()))
    .map(({ name, reference }) => ({
      part: table,
      what: `the test rows of ${table.name}`,
      sql: counting(site, table, ownColumn(table, name), "count(CASE WHEN v THEN 1 END)"),
      judge: (rows) =>
        firstOf(rows) > 0
          ? `Answers include the rows of ${table.name} that ${name} marks. To leave them out, write \`where: ${ENGINES[site.catalogue.dialect].sql.notTrue(reference)}\`.`
          : null,
    }));
}

function undatedFormula(formula: Derived, { model, catalogue }: Site): Trap[] {
  const leaves = leavesOf(formulaOf(formula));
  const undated = leaves.filter(({ table }) => !dateOfRows(model, table));
  if (undated.length === leaves.length || model.fields.has(METRIC_TIME.name)) return [];
  const projections = [
    { field: METRIC_TIME.name, decorators: [{ type: "truncate", grain: "month" }] },
    { field: formula.name },
  ];
  const context = {
    dialect: catalogue.dialect,
    rights: ALL_RIGHTS,
    now: new Date(0),
    timeZone: "UTC",
  };
  const planned = planQuery(model, { projections }, context);
  if (planned.ok) return [];
  const tables = listOf([...new Set(undated.map(({ table }) => table.name))]);
  const why = undated.length > 0 ? `Give ${tables} a \`time\`, if its rows have a date.` : planned.message;
  return [
    { part: formula, what: formula.name, sql: null, judge: () => `${formula.name} cannot be grouped by time. ${why}` },
  ];
}
