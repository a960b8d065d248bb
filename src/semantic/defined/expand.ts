import { nearest } from "../../core/nearest.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import { foldCase, isName, replaceSpans } from "../../engines/token.ts";
import type { Catalogue } from "../../sources/source.ts";
import { tokenize } from "../../sources/tokenize.ts";
import { withNamesIn } from "../../sources/unknown-names.ts";
import type { SemanticModel, Table } from "../model/model.ts";
import type { PlanContext } from "../plan-query.ts";
import { isBound, restrictionsOf } from "../plan/policies.ts";
import { calendarOf } from "../spec/periods.ts";
import { allOf, indent, namer } from "../sql/layout.ts";
import { startStatement } from "../sql/statement.ts";
import { restrictionSql, tableSql, underOwnName } from "../sql/tables.ts";
import { DEFINED, isDefinedSchema, physicalOf, relationsOf, renamed } from "./relations.ts";

const MOST_NAMED = 30;

type Context = PlanContext & { readonly catalogue: Catalogue };

/** The statement with a WITH query for each `defined.NAME` that it reads. Where it reads none, it is the same text. */
export function expandDefined(model: SemanticModel, sql: string, context: Context): Outcome<string> {
  const { catalogue, dialect } = context;
  const relations = relationsOf(model, catalogue, sql);
  const unknown = relations.find(({ schema, physical, defined }) => isDefinedSchema(schema) && !physical && !defined);
  if (unknown) return noSuchTable(model, unknown.name.value);
  const tables = new Set(relations.flatMap(({ defined }) => defined ?? []));
  if (tables.size === 0) return accept(sql);
  // The rest of the statement could read around any filter or mask.
  if (isBound(model, context.rights))
    return refuse("SQL_NOT_ALLOWED", "A policy keeps the asker to the defined metrics.");

  const tokens = tokenize(dialect, sql);
  const engine = ENGINES[dialect];
  const bodies = new Map([...tables].map((table) => [table, definitionOf(model, table, context)]));
  const words = [sql, ...bodies.values()].flatMap((text) => tokenize(dialect, text).filter(isName));
  const freeName = namer(
    { quote: engine.sql.quoteName },
    words.map(({ value }) => value),
  );
  const names = new Map([...tables].map((table) => [table, freeName(`${DEFINED}_${table.name}`)]));
  const definitions: string[] = [];
  for (const [table, written] of bodies) {
    const body = outOfReach(written, withNamesIn(tokens), catalogue);
    if (!body.ok) return body;
    definitions.push(
      `${names.get(table)} AS ${engine.can.hintMaterialized ? "NOT MATERIALIZED " : ""}(\n${body.value}\n)`,
    );
  }

  const references = relations.flatMap((each) => (each.defined ? renamed(each, names.get(each.defined) ?? "") : []));
  const aliases = new Set(relations.flatMap(({ defined, name }) => (defined ? foldCase(name.value) : [])));
  // As in `defined.orders.id`.
  const qualifiers = tokens.flatMap((token, at) => {
    const [dot, name, next] = tokens.slice(at + 1, at + 4);
    const isColumn = isDefinedSchema(token) && dot?.text === "." && next?.text === ".";
    return isColumn && aliases.has(foldCase(name?.value ?? "")) ? { start: token.start, end: dot.end, text: "" } : [];
  });
  const opening = tokens[0]?.value === "with" ? tokens[tokens[1]?.value === "recursive" ? 1 : 0] : undefined;
  const list = definitions.join(",\n");
  const rewritten = replaceSpans(sql, [...references, ...qualifiers]);
  return accept(
    opening
      ? `${rewritten.slice(0, opening.end)} ${list},\n${rewritten.slice(opening.end).trimStart()}`
      : `WITH ${list}\n${rewritten}`,
  );
}

function definitionOf(model: SemanticModel, table: Table, context: Context): string {
  const { dialect, rights, catalogue, timeZone, sourceTimeZone = timeZone } = context;
  const statement = startStatement(model, { dialect, calendar: calendarOf(context), sourceTimeZone, catalogue });
  const rows = underOwnName(table);
  // The role may be granted only some columns, and then `*` is refused.
  const listed = table.source.kind === "table" ? physicalOf(catalogue)(table)?.columns : undefined;
  const columns = listed?.map(({ name, reference }) => reference ?? name).join(", ") ?? "*";
  const from = tableSql(statement, rows);
  const where = restrictionsOf({ model, rights }, table, null).map((each) => restrictionSql(statement, rows, each));
  return statement.finish(indent([`SELECT ${columns}`, `FROM ${from}`, ...allOf("WHERE", where)]));
}

/** A WITH query of the statement would stand in for a table of the same name, unless that has its schema. */
function outOfReach(body: string, withNames: ReadonlySet<string>, catalogue: Catalogue): Outcome<string> {
  const { sql, impliedSchema } = ENGINES[catalogue.dialect];
  const spans = [];
  for (const { start, name, schema, physical } of relationsOf(null, catalogue, body)) {
    if (schema || !withNames.has(foldCase(name.value))) continue;
    const own = physical && (physical.schema ?? impliedSchema);
    if (!own)
      return refuse("SQL_NAME_TAKEN", `The WITH query ${name.text} hides a table that a defined one reads. Rename it.`);
    spans.push({ start, end: start, text: `${sql.quoteName(own)}.` });
  }
  return accept(replaceSpans(body, spans));
}

function noSuchTable({ tables }: SemanticModel, name: string) {
  const near = nearest(name, tables.keys());
  const names = (near.length > 0 ? near : [...tables.keys()].slice(0, MOST_NAMED)).map((each) => `${DEFINED}.${each}`);
  return refuse("SQL_UNKNOWN_TABLE", `The semantic model has no table ${shorten(name, 80)}. It has ${listOf(names)}.`);
}
