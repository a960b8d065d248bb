import type { SemanticModel, Table } from "../semantic/model/model.ts";
import { routesBetween } from "../semantic/model/routes.ts";
import { fieldOf } from "./lexicon/field-phrases.ts";
import { findTerms } from "./lexicon/find-terms.ts";
import { aggregatesOf } from "./meaning/reach.ts";
import { wordsOf } from "./text/words.ts";

const MOST_WORDS = 60;
/** Words that name more tables than this narrow nothing down, and the routes from each take time to find. */
const MOST_NAMED = 24;

/** The tables whose values a question could name. */
export interface RelatedTables {
  /** Those that it names, and those that their rows point to. */
  readonly near: ReadonlySet<Table>;
  /** Also those that any other route leads to. */
  readonly joined: ReadonlySet<Table>;
}

/** By the question's words and the fields that it builds on. Null where they name no field. */
export function relatedTables(text: string, model: SemanticModel, inUse: readonly string[]): RelatedTables | null {
  const senses = findTerms(text, wordsOf(text).slice(0, MOST_WORDS), model, new Map()).flatMap((term) => term.senses);
  const fields = [...senses.map(fieldOf), ...inUse.map((name) => model.fields.get(name))].flatMap((each) => each ?? []);
  const named = new Set([
    ...senses.flatMap((sense) => (sense.kind === "thing" ? sense.table : [])),
    ...fields.flatMap((field) =>
      (field.kind === "dimension" ? [field] : aggregatesOf([field])).map(({ table }) => table),
    ),
  ]);
  if (named.size === 0) return null;
  if (named.size > MOST_NAMED) return { near: new Set(model.tables.values()), joined: new Set(model.tables.values()) };
  const routes = [...named].flatMap((from) =>
    [...model.tables.values()].flatMap((table) => routesBetween(model, from, table).map((steps) => ({ table, steps }))),
  );
  return {
    near: new Set(routes.filter(({ steps }) => steps.every(({ toMany }) => !toMany)).map(({ table }) => table)),
    joined: new Set(routes.map(({ table }) => table)),
  };
}
