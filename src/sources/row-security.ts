import { listOf } from "../core/text.ts";
import type { CatalogueTable } from "./source.ts";

const MOST_NAMED = 10;

/**
 * What to say where the database's own row-level security keeps rows of these tables from Footnote's role. The database
 * gives no error for that, only fewer rows.
 */
export function rowSecurityOn(
  tables: readonly CatalogueTable[],
): { readonly hidesAll: boolean; readonly message: string } | null {
  const empty = tables.filter(({ rowSecurity }) => rowSecurity?.hidesAll);
  const bound = empty.length > 0 ? empty : tables.filter(({ rowSecurity }) => rowSecurity);
  if (bound.length === 0) return null;
  const named = bound.slice(0, MOST_NAMED);
  const more = bound.length > MOST_NAMED ? [`${bound.length - MOST_NAMED} more`] : [];
  const names = listOf([...named.map(({ reference }) => reference), ...more]);
  const cause =
    empty.length > 0
      ? `The database's row-level security hides every row of ${names} from Footnote, so no figure from there would be true.`
      : `The database's row-level security may hide rows of ${names} from Footnote, so figures may be too low, or zero.`;
  const remedies = [...new Set(named.map(({ rowSecurity }) => rowSecurity?.remedy))].join("\n");
  return { hidesAll: empty.length > 0, message: `${cause} To let it read them all, their owner can run:\n${remedies}` };
}
