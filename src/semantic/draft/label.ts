import type { Engine } from "../../engines/engine.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Column, Subject } from "./draft.ts";
import { HAPPENINGS } from "./vocabulary.ts";
import { phraseOf, vocabulary } from "./words.ts";

export const LEAST_REPEATS = 5;

const FIRST_NAME = vocabulary("first_name given_name forename fname");
const LAST_NAME = vocabulary("last_name family_name surname lname");

/** What people call one row of a table. */
export interface Label {
  readonly columns: readonly Column[];
  readonly sql: string;
  /** It says what kind of row this is, as an event's name does, and not which. */
  readonly isKind: boolean;
  /** Whether two rows have one name, or for all that was counted may well have. */
  readonly repeats: boolean;
}

export function personNameIn(columns: readonly Column[]): [first: Column, last: Column] | null {
  const texts = columns.filter(({ type }) => type === "string");
  const [first, last] = [FIRST_NAME, LAST_NAME].map((names) => texts.find(({ words }) => names.isAllOf(words)));
  return first && last ? [first, last] : null;
}

export const spaced = ({ sql }: Engine, parts: readonly string[]): string =>
  sql.concat(parts.flatMap((part) => ["' '", part]).slice(1));

export function labelOf(subject: Subject): Label | null {
  const { counts, holdsPeople } = subject;
  const columns = personNameIn(subject.columns) ?? nameColumn(subject);
  const [first, second] = columns;
  if (!first) return null;
  const mayLackOne = second && columns.some(({ nullable }) => nullable);
  const parts = columns.map((column) => (mayLackOne ? `coalesce(${column.sql}, '')` : column.sql));
  const whole = second ? spaced(ENGINES[subject.dialect], parts) : first.sql;
  const sql = mayLackOne ? `trim(${whole})` : whole;

  const namesakes = second ? (counts?.namesakes ?? 0) : (first.counts?.filled ?? 0) - (first.counts?.distinct ?? 0);
  const { filled = 0, distinct = 0 } = first.counts ?? {};
  const recurs = distinct > 0 && filled >= LEAST_REPEATS * distinct;
  const isKind =
    !holdsPeople && (recurs || (HAPPENINGS.ends(subject.words) && (!counts || (filled > 0 && filled >= 2 * distinct))));
  return { columns, sql, isKind, repeats: namesakes > 0 || (holdsPeople && !counts?.complete) };
}

function nameColumn({ words, columns, holdsPeople, table }: Subject): Column[] {
  const own = phraseOf(words);
  const last = words.at(-1);
  const names = [`${own} name`, `${last} name`, "name", "full name", "display name", "company name", own];
  const others = holdsPeople ? [] : [`${own} title`, "title", "label", `${own} description`];
  const candidates = columns.filter(
    ({ type, omission, counts }) =>
      type === "string" && (omission === null || (omission === "free text" && counts?.unlikeCategories === 0)),
  );
  const spelled = (column: Column) => column.words.join("");
  const found = [...names, ...others].flatMap((name) =>
    candidates.filter((each) => spelled(each) === name.replaceAll(" ", "")),
  );
  // A table called `sales_by_day` is a report, and a field of that name would be taken for a question.
  return /[_ ](?:by|per)[_ ]/i.test(table.name) ? [] : found.slice(0, 1);
}
