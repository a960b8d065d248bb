import { listOf } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import { matchOf, matchSql, MOST_MATCH, shortfallOf } from "../join-match.ts";
import { idOf } from "./choose-tables.ts";
import type { Column, Doubt, Link, Probe } from "./draft.ts";
import { phraseOf, plural } from "./words.ts";

/** With less than this, a name that fits is taken for chance. */
const SOME_MATCH = 0.5;

const namesOf = (columns: readonly Column[]) => columns.map(({ name }) => name);

export const linkId = ({ to, fromColumns, toColumns }: Pick<Link, "to" | "fromColumns" | "toColumns">) =>
  JSON.stringify([namesOf(fromColumns), idOf(to.table), namesOf(toColumns)]);

/** `invoices.account_id`. */
export const sourceOf = ({ from, fromColumns }: Link) => `${from.table.name}.${listOf(namesOf(fromColumns))}`;

export function matchLink(link: Link): Probe {
  const end = (table: string, columns: readonly Column[]) => ({
    table: `${table} AS own`,
    keys: columns.map(({ reference }) => `own.${reference}`),
  });
  const { from, to, fromColumns, toColumns } = link;
  return {
    table: from.table,
    sql: matchSql(ENGINES[from.dialect], end(from.table.reference, fromColumns), end(to.table.reference, toColumns)),
    learn: (rows, known) => ({
      ...known,
      matches: new Map(known.matches).set(linkId(link), matchOf(rows)),
    }),
  };
}

/** A declared key is always drawn, so that answers can say what is wrong with it. */
export function isConfirmed({ basis, match }: Link): boolean {
  if (basis === "foreign key") return true;
  if (!match?.tried) return basis !== "hint";
  return match.found >= (basis === "hint" ? MOST_MATCH : SOME_MATCH) * match.tried;
}

export function doubtsOn(link: Link): Doubt[] {
  const { from, to, basis, match } = link;
  const [rows, targets] = [phraseOf(plural(from.words)), phraseOf(plural(to.words))];
  const join = `The join from ${rows} to ${targets}`;
  if (!match) {
    const caution = `${join} is guessed from a ${basis}, and was not checked against the data.`;
    return basis === "foreign key" ? [] : [{ caution, remedy: "run `footnote doctor`, which checks it" }];
  }
  const shortfall = shortfallOf(match);
  if (!shortfall) return [];
  const caution =
    match.found === 0
      ? `${join} finds nothing: no key that was tried matches. Figures that go through it are empty or wrong.`
      : `${join} finds a match for only ${Math.floor((100 * match.found) / match.tried)}% of ${rows}. The others count under no ${phraseOf(to.words)}.`;
  return [{ caution, remedy: `${sourceOf(link)}: ${shortfall} Mend the keys, or define the table with \`sql\`` }];
}
