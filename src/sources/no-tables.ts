import { ENGINES } from "../engines/engines.ts";
import type { Source } from "./source.ts";

/** What to say of a source whose catalogue is empty. */
export function noTables({ name, dialect }: Source): string {
  return `The source "${name}" has no table that can be read. ${ENGINES[dialect].remedies.noTables}`;
}
