import { mapInSlices } from "../../core/in-slices.ts";
import type { Definitions } from "../../runs/reading/load-definitions.ts";

/**
 * Definitions on their way out of a thread. A message is taken in all at once, so the bulk of a dbt project, its
 * columns, travels as text that can be read a table at a time.
 */
export interface Packed {
  readonly definitions: Definitions;
  readonly columns: readonly string[];
}

const columnsIn = ({ project }: Definitions) => project?.relations.all.map(({ columns }) => columns) ?? [];

/** Leaves `definitions` without their columns. */
export function pack(definitions: Definitions): Packed {
  const columns = columnsIn(definitions).map((own) => JSON.stringify([...own]));
  for (const own of columnsIn(definitions)) own.clear();
  return { definitions, columns };
}

export async function unpack({ definitions, columns }: Packed): Promise<Definitions> {
  await mapInSlices(columnsIn(definitions).entries(), ([at, own]) => {
    for (const entry of JSON.parse(columns[at] ?? "[]") as Parameters<typeof own.set>[]) own.set(...entry);
  });
  return definitions;
}
