import type { Dialect } from "../sources/source.ts";
import { type Token, tokenize } from "../sources/tokenize.ts";
import { type Exclusion, fold, hides, type Relation } from "../sources/exclude/exclusion.ts";

interface Mention {
  readonly relation: Relation;
  /** Null where it may take whole rows. */
  readonly columns: readonly string[] | null;
}

const BEFORE_A_STAR = new Set(["select", "distinct", "all", ",", ".", ")"]);
const AFTER_A_STAR = new Set(["from", ",", ")"]);
const BEFORE_A_VALUE = new Set(["select", "distinct", "(", ","]);

const nameOf = (token?: Token) => (token?.kind === "word" || token?.kind === "quoted" ? fold(token.value) : null);

const indexes = new WeakMap<readonly Relation[], Map<string, Relation[]>>();

/** A model's thousands of fields are each checked against thousands of tables. */
function byName(relations: readonly Relation[]): ReadonlyMap<string, readonly Relation[]> {
  const known = indexes.get(relations);
  if (known) return known;
  const index = new Map<string, Relation[]>();
  for (const each of relations) index.set(fold(each.name), [...(index.get(fold(each.name)) ?? []), each]);
  indexes.set(relations, index);
  return index;
}

/** What a statement may read, judged by its words, so it errs towards too much. It sees into no function. */
export function mentionsIn(dialect: Dialect, sql: string, relations: readonly Relation[]): Mention[] {
  const tokens = tokenize(dialect, sql);
  const mark = (at: number) => (tokens[at]?.kind === "quoted" ? "" : (tokens[at]?.value ?? ""));
  const names = tokens.flatMap((token, at) => {
    const name = nameOf(token);
    if (name === null || mark(at - 1) === "as" || mark(at + 1) === ".") return [];
    return [{ name, at, qualifier: mark(at - 1) === "." ? nameOf(tokens[at - 2]) : null }];
  });
  const written = new Set(names.map(({ name }) => name));

  const tables = [...written]
    .flatMap((name) => byName(relations).get(name) ?? [])
    .flatMap((relation) => {
      const places = names.filter(
        ({ name, qualifier }) =>
          name === fold(relation.name) && (qualifier ? qualifier === fold(relation.schema ?? "main") : relation.onPath),
      );
      const aliases = places.map(({ at }) => nameOf(tokens[at + (mark(at + 1) === "as" ? 2 : 1)]));
      return places.length > 0 ? [{ relation, aliases: new Set([fold(relation.name), ...aliases]) }] : [];
    });
  const ownersOf = (qualifier: string | null) => {
    const owners = qualifier === null ? [] : tables.filter(({ aliases }) => aliases.has(qualifier));
    return owners.length > 0 ? owners : tables;
  };
  const starred = tokens.flatMap((_, at) => {
    if (mark(at) !== "*" || !BEFORE_A_STAR.has(mark(at - 1)) || !AFTER_A_STAR.has(mark(at + 1))) return [];
    return ownersOf(mark(at - 1) === "." ? nameOf(tokens[at - 2]) : null);
  });
  // In PostgreSQL a table's alias is a value: to_jsonb(c) holds every column.
  const lastFrom = tokens.findLastIndex((_, at) => mark(at) === "from");
  const values = names.filter(({ at }) => dialect === "postgres" && at < lastFrom && BEFORE_A_VALUE.has(mark(at - 1)));

  return tables.map((table) => {
    const own = table.relation.columns.map(({ name }) => name);
    const isRow = (name: string) => table.aliases.has(name) && !own.some((column) => fold(column) === name);
    const isWhole = starred.includes(table) || values.some(({ name }) => isRow(name));
    const used = new Set(names.filter(({ qualifier }) => ownersOf(qualifier).includes(table)).map(({ name }) => name));
    return { relation: table.relation, columns: isWhole ? null : own.filter((column) => used.has(fold(column))) };
  });
}

/** The excluded tables and columns that a statement may read, by name. */
export function excludedIn({ dialect, survey, hidden }: Exclusion, sql: string): string[] {
  return mentionsIn(dialect, sql, survey.relations).flatMap(({ relation, columns }) => {
    const found = hidden.find((each) => each.relation === relation);
    if (!found) return [];
    if (!found.columns) return [relation.reference];
    const used = (columns ?? [...found.columns]).filter((column) => hides(found, column));
    return used.map((column) => `${relation.reference}.${column}`);
  });
}
