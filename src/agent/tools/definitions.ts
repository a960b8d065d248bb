import { isEnglish } from "../../core/format-value.ts";
import { nearest } from "../../core/nearest.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import type { CatalogueColumn, CatalogueTable } from "../../engines/catalogue.ts";
import type { Writer } from "../../facts/writer.ts";
import { detailsOf, overviewOf } from "../../reader/describe-fields.ts";
import { notesMentioning } from "../../reader/notes-mentioning.ts";
import { shownName } from "../../semantic/model/dbt-rules.ts";
import type { Field } from "../../semantic/model/model.ts";
import { fieldInWords } from "../../semantic/model/definitions.ts";
import { findField } from "../../semantic/spec/find-field.ts";
import { orRefusal } from "../../semantic/spec/rejection.ts";
import { isOpenToAll } from "../../semantic/values.ts";
import type { AgentContext, Semantics } from "../context.ts";
import { SCHEMA } from "../schema-evidence.ts";
import { consult, consultDefinitions } from "./evidence.ts";
import { citesSchema } from "./model-text.ts";

const MOST_COLUMNS = 30;
const MOST_NOTES = 3;
const LONGEST_COMMENT = 400;

interface Definition {
  readonly texts: string[];
  readonly evidence: string[];
}

/** What the semantic model and the notes say of a field, or the catalogue of a table or a column. With no name, all there is. */
export async function define(name: string, w: Writer, run: AgentContext): Promise<Outcome<Definition>> {
  const semantics = citesSchema(run) ? null : run.semantics;
  const defined = async (sentences: readonly string[]) =>
    accept({ texts: sentences.map((text) => w.paragraph(text)), evidence: [await consultDefinitions(run)] });
  if (name === "" && semantics) return defined(overviewOf(semantics.model));
  if (name === "" && run.sqlAllowed) {
    await consult("", run);
    const names = run.catalogue.tables.map((table) => table.name);
    return accept({ texts: [w.paragraph(`The database has ${w.list(names, MOST_COLUMNS)}`)], evidence: [SCHEMA] });
  }
  const found = semantics && orRefusal(() => findField(semantics.model, name).field);
  // The reader names fields exactly, so any other word of its must not be taken for a near one.
  const isGuess = run.journal.state().briefing?.speaker.kind === "reader" && !semantics?.model.fields.has(name);
  if (semantics && found?.ok && !isGuess) return defined(await fieldTexts(found.value, semantics, w, run));
  const notes = semantics ? notesOn([name], run) : [];
  if (notes.length > 0) return defined(notes);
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
      texts: [entry.column ? columnText(entry.table, entry.column, w) : tableText(entry.table, w)],
      evidence: [SCHEMA],
    });
  }
  if (found && !found.ok) return refuse("FACT_INVALID", found.message);
  const close = nearest(
    wanted,
    entries.map((each) => each.name),
  );
  const remedy = close.length > 0 ? `Did you mean ${listOf(close, "or")}?` : 'Give "name" as table or table.column.';
  return refuse("NAME_NOT_IN_SCHEMA", `The catalogue has no ${JSON.stringify(shorten(name, 100))}. ${remedy}`);
}

/** The definition alone is worded in every language, and is enough beside figures. */
async function fieldTexts(field: Field, semantics: Semantics, w: Writer, run: AgentContext): Promise<string[]> {
  const { model, context } = semantics;
  const definition = w.say.definition(shownName(field), w.label(fieldInWords(field), LONGEST_COMMENT));
  if (!isEnglish(w.language) || run.journal.state().presentation) return [definition];
  const values = isOpenToAll(model, field.name, context) ? await semantics.values([field.name]) : null;
  const [details, notes] = [
    detailsOf(field, model, values?.get(field.name)),
    notesOn([field.name, ...field.synonyms], run),
  ];
  return [definition, w.paragraph(...details), ...notes].filter((text) => text !== "");
}

function notesOn(terms: readonly string[], { note }: AgentContext): string[] {
  const sentences = note ? notesMentioning(note, { terms }) : [];
  return sentences
    .slice(0, MOST_NOTES)
    .map((sentence) => `The team's notes say: ${shorten(sentence, LONGEST_COMMENT)}`);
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
