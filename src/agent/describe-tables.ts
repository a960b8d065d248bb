import type { CatalogueTable } from "../sources/source.ts";
import { describeTable } from "../sources/table-text.ts";

/** As many tables in full as fit, the first always, and the rest by name. */
export function describeTables(tables: readonly CatalogueTable[], maxBytes: number): string {
  const described: string[] = [];
  let left = maxBytes;
  for (const table of tables) {
    const text = describeTable(table);
    left -= Buffer.byteLength(text);
    if (left < 0 && described.length > 0) break;
    described.push(text);
  }
  const rest = tables.slice(described.length).map(({ reference }) => reference);
  return [...described, ...(rest.length > 0 ? [`Also: ${rest.join(", ")}`] : [])].join("\n\n");
}
