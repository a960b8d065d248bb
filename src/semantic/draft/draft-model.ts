import type { Catalogue, CatalogueTable, Dialect } from "../../sources/source.ts";
import { MODEL_LIMITS } from "../model/file-schema.ts";
import { chooseTables, OVER_LIMITS } from "./choose-tables.ts";
import { draftDimensions } from "./dimensions.ts";
import { draftMeasures } from "./draft-measures.ts";
import type { Layout, TableCounts } from "./draft.ts";
import { eventDates } from "./event-dates.ts";
import { possibleLinks } from "./find-links.ts";
import { keptRows } from "./kept-rows.ts";
import { layOut } from "./lay-out.ts";
import { isConfirmed } from "./match-links.ts";
import { nameFields } from "./name-fields.ts";
import { readSubjects } from "./read-subjects.ts";
import { type Drafted, reasonsIn, writeModel } from "./write-model.ts";

/** Under the 1 MiB of a model file, with room for a person's edits. */
const MOST_BYTES = 900_000;

export interface Draft {
  /** The model file. */
  readonly text: string;
  readonly tablesLeftOut: readonly (readonly [reason: string, tables: readonly string[]])[];
  /** As `table.column`. */
  readonly secretColumns: readonly string[];
  readonly personalColumns: readonly string[];
}

/**
 * A semantic model for a catalogue, or null where no table is fit for one. It does no I/O: `counts` holds the results
 * of `probeTables`, and a table without them is drafted more warily.
 */
export function draftModel(catalogue: Catalogue, counts: ReadonlyMap<CatalogueTable, TableCounts>): Draft | null {
  const { chosen, leftOut } = chooseTables(catalogue);
  for (let size = chosen.length; size > 0;) {
    const kept = new Set(chosen.slice(0, size));
    const drafted = {
      ...draftTables(
        catalogue.dialect,
        catalogue.tables.filter((table) => kept.has(table)),
        counts,
      ),
      leftOut: [...leftOut, ...chosen.slice(size).map((table) => ({ table, reason: OVER_LIMITS }))],
    };
    const text = writeModel(drafted);
    const load = Math.max(
      drafted.entries.length / MODEL_LIMITS.tables,
      drafted.fields.length / MODEL_LIMITS.fields,
      drafted.joins.length / MODEL_LIMITS.joins,
      Buffer.byteLength(text) / MOST_BYTES,
    );
    if (load <= 1) return { text, tablesLeftOut: reasonsIn(drafted.leftOut), ...withheldColumns(drafted) };
    size = Math.floor((0.97 * size) / load);
  }
  return null;
}

function draftTables(
  dialect: Dialect,
  tables: readonly CatalogueTable[],
  counts: ReadonlyMap<CatalogueTable, TableCounts>,
): Omit<Drafted, "leftOut"> {
  const subjects = readSubjects(dialect, tables, counts);
  const links = possibleLinks(subjects);
  const layout = layOut(subjects, links.filter(isConfirmed));
  const scopes = keptRows(layout);
  const dimensions = layout.entries
    .flatMap((entry) => draftDimensions(entry, layout))
    .filter(({ entry, column }) => !column || !scopes.get(entry)?.columns.includes(column));
  const fields = [...dimensions, ...draftMeasures(layout, scopes)];
  const unconfirmed = links.filter((link) => !isConfirmed(link) && link.basis !== "hint");
  return { ...layout, fields, scopes, unconfirmed, namings: nameFields(fields), dates: eventDates(layout, fields) };
}

function withheldColumns({ entries }: Layout): Pick<Draft, "secretColumns" | "personalColumns"> {
  const subjects = [...new Set(entries.map(({ subject }) => subject))];
  const withheld = (omission: string) =>
    subjects.flatMap(({ table, columns }) =>
      columns.flatMap((column) => (column.omission === omission ? `${table.name}.${column.name}` : [])),
    );
  return { secretColumns: withheld("secret"), personalColumns: withheld("personal") };
}
