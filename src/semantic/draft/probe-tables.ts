import type { Cell } from "../../core/result-set.ts";
import type { Catalogue, CatalogueTable } from "../../sources/source.ts";
import { requoted } from "../../sources/tokenize.ts";
import { chooseTables } from "./choose-tables.ts";
import { countColumns, countNested, countStored } from "./count-columns.ts";
import type { Probe, Subject, TableCounts } from "./draft.ts";
import { possibleLinks } from "./find-links.ts";
import { findJsonKeys } from "./json-keys.ts";
import { findKnownValues } from "./known-values.ts";
import { matchLink } from "./match-links.ts";
import { confirmKey, readSubjects } from "./read-subjects.ts";

const NOTHING: TableCounts = { rows: 0, complete: false, namesakes: 0, columns: new Map() };

/** Each builds on those before it. What matters most comes first, since time may run out. */
const ROUNDS: readonly ((subjects: readonly Subject[]) => Probe[])[] = [
  (subjects) => subjects.flatMap((subject) => [...confirmKey(subject), ...countStored(subject)]),
  (subjects) => possibleLinks(subjects).map(matchLink),
  (subjects) => subjects.flatMap((subject) => [...findKnownValues(subject), ...findJsonKeys(subject)]),
  (subjects) => subjects.flatMap(countNested),
];

/**
 * Learns what `draftModel` needs of the data, one statement at a time to go easy on the database. `read` gives null
 * for a statement that fails or comes too late. `unfinished` names the tables to which that happened.
 */
export async function probeTables(
  catalogue: Catalogue,
  read: (sql: string) => Promise<readonly (readonly Cell[])[] | null>,
) {
  const { chosen } = chooseTables(catalogue);
  const counts = new Map<CatalogueTable, TableCounts>();
  const unfinished = new Set<CatalogueTable>();
  async function run(probes: readonly Probe[]): Promise<void> {
    for (const { table, sql, learn } of probes) {
      // A probe holds expressions as the draft will spell them.
      const rows = await read(requoted(sql, catalogue.dialect, catalogue.dialect));
      if (rows) counts.set(table, learn(rows, counts.get(table) ?? NOTHING));
      else unfinished.add(table);
    }
  }
  await run(chosen.flatMap((table) => countColumns(catalogue.dialect, table)));
  for (const round of ROUNDS)
    await run(round(readSubjects(catalogue.dialect, chosen, counts)).filter(({ table }) => counts.has(table)));
  return { counts, unfinished: [...unfinished].map(({ reference }) => reference) };
}
