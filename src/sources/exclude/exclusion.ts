import { partsOf } from "../../config/exclude-pattern.ts";
import type { Dialect } from "../../engines/dialects.ts";
import { ENGINES } from "../../engines/engines.ts";
import { fold, type Hidden, hides, mentionsIn, type Relation, type Survey } from "../../engines/survey.ts";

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

type Columns = Iterable<string> | null;
type Glob = (name: string) => boolean;

/** Finds what the patterns name, and then whatever holds the same data: partitions, parents and views. */
export function resolveExclusion(dialect: Dialect, patterns: readonly string[], survey: Survey): Exclusion {
  const { relations } = survey;
  const found = new Map<string, Hidden>();

  /** True if that hides more than was hidden. */
  function hide(relation: Relation, names: Columns, through: string | null): boolean {
    const before = found.get(relation.id);
    if (before?.columns === null) return false;
    const wanted = new Set([...(before?.columns ?? []), ...(names ?? [])]);
    const own = relation.columns.map(({ name }) => name).filter((name) => wanted.has(name));
    if (names !== null && own.length === (before?.columns.size ?? 0)) return false;
    const columns = names === null || own.length === relation.columns.length ? null : new Set(own);
    found.set(relation.id, { relation, columns, through });
    return true;
  }

  function spread(step: (relation: Relation) => boolean[]): void {
    while (relations.flatMap(step).includes(true));
  }

  const unmatched = patterns.filter((pattern) => {
    const globs = partsOf(pattern).map(globOf);
    const matches = relations.map((relation) => ({ relation, columns: matchOf(globs, relation) }));
    for (const { relation, columns } of matches) hide(relation, columns, null);
    return matches.every(({ columns }) => columns?.length === 0);
  });

  // Down before up, or one excluded partition would take all its siblings with it.
  spread((child) =>
    child.parents
      .flatMap((id) => found.get(id) ?? [])
      .map(({ relation, columns }) => hide(child, columns, `a part of ${relation.reference}`)),
  );
  const byId = new Map(relations.map((relation) => [relation.id, relation]));
  spread((child) => {
    const hidden = found.get(child.id);
    const parents = child.parents.flatMap((id) => byId.get(id) ?? []);
    return hidden ? parents.map((parent) => hide(parent, hidden.columns, `which includes ${child.reference}`)) : [];
  });
  spread((view) =>
    view.uses.map(({ id, columns }) => {
      const used = found.get(id);
      if (!used || (used.columns && columns && !columns.some((name) => hides(used, name)))) return false;
      return hide(view, null, `a view over ${used.relation.reference}`);
    }),
  );

  const hidden = relations.flatMap(({ id }) => found.get(id) ?? []);
  const isExposed = (each: Hidden) => each.relation.columns.some(({ name, readable }) => readable && hides(each, name));
  return { dialect, survey, hidden, exposed: hidden.filter(isExposed), unmatched };
}

/** `a.b` is both a table of a schema and a column of a table: hiding too much is the safe mistake. Null is all of it. */
function matchOf(
  [first, second, third]: readonly Glob[],
  {
    schema,
    name,
    columns,
  }: Pick<Relation, "schema" | "name"> & { readonly columns: readonly { readonly name: string }[] },
): string[] | null {
  if (!first) return [];
  if (!second) return first(name) ? null : [];
  const named = (glob: Glob) => columns.map((column) => column.name).filter(glob);
  const isQualified = first(schema ?? "main") && second(name);
  if (third) return isQualified ? named(third) : [];
  if (isQualified) return null;
  return first(name) ? named(second) : [];
}

/** Whether a pattern covers a column by its names alone, for a caller that has no survey. */
export function excludesColumn(patterns: readonly string[]) {
  const globs = patterns.map((pattern) => partsOf(pattern).map(globOf));
  return (schema: string | null, name: string, column: string) =>
    globs.some((each) => matchOf(each, { schema, name, columns: [{ name: column }] })?.length !== 0);
}

// Not a regular expression, which many stars could make very slow.
function globOf(part: string): Glob {
  const [head = "", ...pieces] = fold(part).split("*");
  const tail = pieces.pop();
  return (written) => {
    const name = fold(written);
    if (tail === undefined) return name === head;
    let at = head.length;
    for (const piece of pieces) {
      const start = name.indexOf(piece, at);
      if (start < 0) return false;
      at = start + piece.length;
    }
    return name.startsWith(head) && name.slice(at).endsWith(tail);
  };
}
