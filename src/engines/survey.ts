import { groupBy } from "../core/group-by.ts";
import { memoise } from "../core/memoise.ts";
import { isName, lex, type Lexicon, type Token } from "./token.ts";

/** A table or view, whether or not the role may read it. */
export interface Relation {
  readonly id: string;
  readonly schema: string | null;
  readonly name: string;
  /** As the engine's own statistics spell it. */
  readonly reference: string;
  /** A statement can name it without its schema. */
  readonly onPath: boolean;
  /** `readable` counts every role that the login role can become. */
  readonly columns: readonly { readonly name: string; readonly readable: boolean }[];
  /** The ids of the tables of which it is a partition or a child. */
  readonly parents: readonly string[];
  /** What a view is defined over. Null columns stand for whole rows. */
  readonly uses: readonly { readonly id: string; readonly columns: readonly string[] | null }[];
}

export interface Hidden {
  readonly relation: Relation;
  /** Null where all of it is hidden. */
  readonly columns: ReadonlySet<string> | null;
  /** How it holds an excluded thing, where no pattern names it: `a view over customers`. */
  readonly through: string | null;
}

/** What an engine knows of everything in the database. */
export interface Survey {
  readonly relations: readonly Relation[];
  /** Functions that the role may call and that read with their owner's rights. */
  readonly definers: readonly string[];
  /** SQL that takes `exposed` from the role and leaves it the rest. Null where the engine has no grants. */
  mend(exposed: readonly Hidden[], hidden: readonly Hidden[]): string | null;
}

export const fold = (name: string): string => name.normalize().toLowerCase();

export const hides = ({ columns }: Hidden, column: string): boolean => columns?.has(column) ?? true;

interface Mention {
  readonly relation: Relation;
  /** Null where it may take whole rows. */
  readonly columns: readonly string[] | null;
}

const BEFORE_A_STAR = new Set(["select", "distinct", "all", ",", ".", ")"]);
const AFTER_A_STAR = new Set("from , ) except exclude replace rename apply like ilike similar glob".split(" "));
const BEFORE_A_VALUE = new Set(["select", "distinct", "(", ","]);

const nameOf = (token?: Token) => (isName(token) ? fold(token.value) : null);

/** A model's thousands of fields are each checked against thousands of tables. */
const byName = memoise((relations: readonly Relation[]) => groupBy(relations, ({ name }) => fold(name)));

/** What a statement may read, judged by its words, so it errs towards too much. It sees into no function. */
export function mentionsIn(lexicon: Lexicon, sql: string, relations: readonly Relation[]): Mention[] {
  const tokens = lex(lexicon, sql);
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
    // COLUMNS('pattern') and #2 pick columns without naming them.
    if ((mark(at) === "columns" && mark(at + 1) === "(") || (mark(at) === "#" && BEFORE_A_VALUE.has(mark(at - 1))))
      return tables;
    if (mark(at) !== "*" || !BEFORE_A_STAR.has(mark(at - 1)) || !AFTER_A_STAR.has(mark(at + 1))) return [];
    return ownersOf(mark(at - 1) === "." ? nameOf(tokens[at - 2]) : null);
  });
  const lastFrom = tokens.findLastIndex((_, at) => mark(at) === "from");
  const values = names.filter(({ at }) => lexicon.aliasesAreRows && at < lastFrom && BEFORE_A_VALUE.has(mark(at - 1)));

  return tables.map((table) => {
    const own = table.relation.columns.map(({ name }) => name);
    const isRow = (name: string) => table.aliases.has(name) && !own.some((column) => fold(column) === name);
    const isWhole = starred.includes(table) || values.some(({ name }) => isRow(name));
    const used = new Set(names.filter(({ qualifier }) => ownersOf(qualifier).includes(table)).map(({ name }) => name));
    return { relation: table.relation, columns: isWhole ? null : own.filter((column) => used.has(fold(column))) };
  });
}
