import type { Dialect } from "../../engines/dialects.ts";
import { ENGINES } from "../../engines/engines.ts";
import { type Hidden, hides, mentionsIn, type Survey } from "../../engines/survey.ts";

/** What a source's `exclude` list comes to in its database. It names the excluded things, so it is for admins alone. */
export interface Exclusion {
  readonly dialect: Dialect;
  readonly survey: Survey;
  readonly hidden: readonly Hidden[];
  /** Those that the engine would still let the role read. While there is one, ad-hoc SQL is off. */
  readonly exposed: readonly Hidden[];
  /** The patterns that match nothing. */
  readonly unmatched: readonly string[];
}

export function describeHidden({ relation, columns, through }: Hidden): string {
  const name = columns ? `${relation.reference} (${[...columns].join(", ")})` : relation.reference;
  return through ? `${name}, ${through}` : name;
}

/** The excluded tables and columns that a statement may read, by name. */
export function excludedIn({ dialect, survey, hidden }: Exclusion, sql: string): string[] {
  return mentionsIn(ENGINES[dialect].lexicon, sql, survey.relations).flatMap(({ relation, columns }) => {
    const found = hidden.find((each) => each.relation === relation);
    if (!found) return [];
    if (!found.columns) return [relation.reference];
    const used = (columns ?? [...found.columns]).filter((column) => hides(found, column));
    return used.map((column) => `${relation.reference}.${column}`);
  });
}
