import { nearest } from "../../core/nearest.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import type { CatalogueColumn, CatalogueTable } from "../../engines/catalogue.ts";
import type { Writer } from "../../facts/writer.ts";
import { fieldInWords } from "../../semantic/model/definitions.ts";
import { findField } from "../../semantic/spec/find-field.ts";
import { orRefusal } from "../../semantic/spec/rejection.ts";
import type { AgentContext } from "../context.ts";
import { SCHEMA } from "../schema-evidence.ts";
import { consult, consultDefinitions } from "./evidence.ts";
import { citesSchema } from "./model-text.ts";

const MOST_COLUMNS = 30;
const LONGEST_COMMENT = 400;

/** What the semantic model says of a field, or the catalogue of a table or a column. */
export async function define(
  name: string,
  w: Writer,
  run: AgentContext,
): Promise<Outcome<{ text: string; evidence: string[] }>> {
  const model = citesSchema(run) ? undefined : run.semantics?.model;
  const found = model && orRefusal(() => findField(model, name).field);
  if (found?.ok) {
    const field = found.value;
    const text = fieldInWords(field);
    return accept({
      text: w.paragraph(w.say.definition(field.name, w.label(text, LONGEST_COMMENT))),
      evidence: [await consultDefinitions(run)],
    });
  }
  const tables = run.sqlAllowed ? run.catalogue.tables : [];
  const entries = tables.flatMap((table) => [
    { name: table.name, table, column: null },
    ...table.columns.map((column) => ({ name: `${table.name}.${column.name}`, table, column })),
  ]);
  const wanted = name.replace(/["`]/g, "").toLowerCase();
  const entry = entries.find((each) =>
    [each.name, `${each.table.schema}.${each.name}`].some((one) => one.toLowerCase() === wanted),
  );
  if (entry) {
    await consult(entry.table.name, run);
    return accept({
      text: entry.column ? columnText(entry.table, entry.column, w) : tableText(entry.table, w),
      evidence: [SCHEMA],
    });
  }
  if (found) return refuse("FACT_INVALID", found.message);
  const close = nearest(
    wanted,
    entries.map((each) => each.name),
  );
  const remedy = close.length > 0 ? `Did you mean ${listOf(close, "or")}?` : 'Give "name" as table or table.column.';
  return refuse("NAME_NOT_IN_SCHEMA", `The catalogue has no ${JSON.stringify(shorten(name, 100))}. ${remedy}`);
}

const remark = (comment: string | null, w: Writer) =>
  comment && `Its comment is “${w.label(comment, LONGEST_COMMENT)}”`;

// Those who ask about a catalogue know its terms in English, so these are not translated.
function columnText(table: CatalogueTable, column: CatalogueColumn, w: Writer): string {
  const keys = table.foreignKeys.filter(({ columns }) => columns.includes(column.name));
  const traits = [
    table.primaryKey.includes(column.name)
      ? `${table.primaryKey.length > 1 ? "part of " : ""}the primary key`
      : !column.nullable && "never null",
    ...keys.map(
      ({ columns, references }) =>
        `a foreign key to ${references.name}.${references.columns[columns.indexOf(column.name)]}`,
    ),
    table.indexes?.some(({ columns }) => columns[0] === column.name) && "indexed",
    column.labels && `one of ${w.list(column.labels, MOST_COLUMNS, "disjunction")}`,
  ].filter((trait) => typeof trait === "string");
  return w.paragraph(
    [`${table.name}.${column.name} is of type ${column.type}`, ...traits].join(", "),
    remark(column.comment, w),
  );
}

function tableText({ name, kind, columns, primaryKey, foreignKeys, comment }: CatalogueTable, w: Writer): string {
  const links = [...new Set(foreignKeys.map((key) => `${key.references.name} (by ${key.columns.join(", ")})`))];
  return w.paragraph(
    `The ${kind} ${name} has ${w.list(
      columns.map((column) => column.name),
      MOST_COLUMNS,
    )}`,
    primaryKey.length > 0 && `Its primary key is ${listOf(primaryKey)}`,
    links.length > 0 && `It has ${links.length > 1 ? "foreign keys" : "a foreign key"} to ${listOf(links)}`,
    remark(comment, w),
  );
}
