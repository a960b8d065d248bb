import { z } from "zod";
import { type ModelFile, modelFileSchema, type Report } from "../model/file-schema.ts";
import { typeOf } from "../model/formula.ts";
import type { Field, Table } from "../model/model.ts";
import type { Inherited } from "../model/parse-model.ts";
import { readCommon } from "../model/read-fields.ts";
import { didYouMean, pathOfField, readTable } from "../model/read-tables.ts";

const table = modelFileSchema.shape.tables.valueType;
const dimension = table.shape.dimensions.unwrap().unwrap().valueType;

/** A model file beside a dbt project. It needs no tables, and an entry that adds to one of dbt's fields has no `sql`. */
export const additionsSchema = modelFileSchema.extend({
  tables: z
    .record(z.string(), table.extend({ dimensions: z.record(z.string(), dimension.partial()).nullish() }))
    .default({}),
});

export type AdditionsFile = z.output<typeof additionsSchema>;

/** Gives dbt's tables and fields what the file says of them, as they are made. */
export interface Additions {
  toTable(table: Table): Table;
  toField<Kind extends Field>(field: Kind): Kind;
}

const SECTIONS = ["dimensions", "measures"] as const;
const OF_FIELDS = new Set(["synonyms", "hidden", "format", "currency", "caution", "values", "description"]);
const OF_TABLES = new Set([...SECTIONS, "caution", "freshness", "description", "key"]);

const definedInDbt = (name: string, key: string) =>
  `dbt defines ${name}, so its \`${key}\` cannot be set here. Change it in dbt, or remove this.`;

export function additionsOf({ tables }: AdditionsFile, report: Report): Additions {
  return {
    toTable(own) {
      const entry = Object.hasOwn(tables, own.name) ? tables[own.name] : undefined;
      if (!entry) return own;
      const { description, key, freshness } = entry;
      const isTaken = (name: string) =>
        (name === "description" && own.description) || (name === "key" && own.key.length > 0);
      for (const name of Object.keys(entry).filter((each) => !OF_TABLES.has(each) || isTaken(each)))
        report(["tables", own.name, name], definedInDbt(own.name, name));
      const read = readTable(own.name, { description, key, freshness }, report);
      return {
        ...own,
        description: own.description ?? read.description,
        key: own.key.length > 0 ? own.key : read.key,
        freshness: read.freshness ?? own.freshness,
      };
    },
    toField(field) {
      const { name } = field;
      const section = tables[field.table.name]?.[field.kind === "dimension" ? "dimensions" : "measures"] ?? {};
      const entry = Object.hasOwn(section, name) ? section[name] : undefined;
      if (!entry) return field;
      const path = pathOfField(field);
      for (const key of Object.keys(entry).filter(
        (each) => !OF_FIELDS.has(each) || (each === "description" && field.description),
      ))
        report([...path, key], definedInDbt(name, key));
      const read = readCommon({ name, table: field.table, entry, path }, report);
      if (read.format && typeOf(field) !== "number")
        report(path, `${name} is not a number, so it takes no \`format\`.`);
      return {
        ...field,
        description: field.description ?? read.description,
        synonyms: [...field.synonyms, ...read.synonyms],
        hidden: entry.hidden ?? field.hidden,
        format: (entry.format ?? entry.currency) ? read.format : field.format,
        ...("values" in entry && { values: entry.values }),
      };
    },
  };
}

/** The file without its entries for dbt's fields. Any other use of one of dbt's names is a clash. */
export function ownPartOf(file: AdditionsFile, inherited: Inherited | null, report: Report): ModelFile {
  const fields = [...(inherited?.fields.values() ?? [])];
  const names = [...fields.map(({ name, dbt }) => ({ name, label: dbt?.label })), ...(inherited?.dbt.leftOut ?? [])];
  const taken = new Map(
    names.flatMap(({ name, label }) => [label ?? [], name].flat().map((each) => [each.toLowerCase(), name])),
  );

  function isOwn(path: readonly [string, string, string, string], entry: object): boolean {
    const [, , , name] = path;
    const owner = taken.get(name.toLowerCase());
    const field = owner === undefined ? undefined : inherited?.fields.get(owner);
    const isDefinition = ["sql", "agg", "formula", "conversion"].some((key) => key in entry);
    const usual = (field?.kind === "dimension" && field.original) || field;
    if (field && field === usual && pathOfField(field).join() === path.join()) return false;
    if (owner !== undefined) {
      const place = usual && pathOfField(usual).join(".");
      // What is added to a metric that is left out waits until it is back.
      if (isDefinition) report(path, `dbt already defines ${owner}. Rename this field, or remove it.`);
      else if (place) report(path, `To add to dbt's ${owner}, put this at ${place}.`);
      return false;
    }
    if (!isDefinition) {
      const remedy = didYouMean(
        name,
        fields.flatMap((each) => (each.hidden ? [] : each.name)),
        "To define it, give it `sql`, `agg` or `formula`.",
      );
      report(path, `"${name}" has no definition, here or in dbt. ${remedy}`);
    }
    return isDefinition;
  }

  const tables = Object.entries(file.tables).map(([name, entry]) => {
    const dimensions = Object.entries(entry.dimensions ?? {})
      .filter(([field, each]) => isOwn(["tables", name, "dimensions", field], each))
      .map(([field, each]) => [field, { ...each, sql: each.sql ?? "" }] as const);
    const measures = Object.entries(entry.measures ?? {}).filter(([field, each]) =>
      isOwn(["tables", name, "measures", field], each),
    );
    return [
      name,
      { ...entry, dimensions: Object.fromEntries(dimensions), measures: Object.fromEntries(measures) },
    ] as const;
  });
  return { ...file, tables: Object.fromEntries(tables) };
}
