import { ownDateOf, snapshotOf } from "./balances.ts";
import type { Column, DraftField, Entry, Layout, Subject } from "./draft.ts";
import { labelOf } from "./label.ts";
import { headerOf, isBridge, isDate } from "./read-subjects.ts";
import { CREATION_DATES, CUSTOMERS, MAIN_DATES, SIDE_DATES, TENANTS } from "./vocabulary.ts";

export interface EventDate {
  /** Absent where the table is better off without one. */
  readonly field?: DraftField;
  readonly note?: string;
}

/** The `time` of each entry: the date that "last month" is about. */
export function eventDates(layout: Layout, fields: readonly DraftField[]): Map<Entry, EventDate> {
  const dates = new Map<Entry, EventDate>();
  for (const entry of layout.entries) {
    const own = ownDateOf(entry.subject);
    const candidates = fields
      .flatMap((field) =>
        field.entry === entry && field.section === "dimensions" && field.column && isDate(field.column)
          ? { field, column: field.column }
          : [],
      )
      .map(({ field, column }) => ({ field, column, rank: column === own ? -1 : rankOf(column, entry.subject) }))
      .sort((a, b) => a.rank - b.rank);
    const [best, second] = candidates.filter(({ rank }) => rank < Infinity);
    if (best) {
      const isClose = second && (best.rank === second.rank || best.rank > 1);
      dates.set(entry, {
        field: best.field,
        ...(isClose && { note: `DECIDE: ${second.column.name} could be its date instead.` }),
      });
    } else if (candidates.length > 0) {
      dates.set(entry, { note: "DECIDE: none of its dates looks like that of the event itself. Name one as `time`." });
    }
  }

  const parentsOf = (entry: Entry) => layout.joins.filter(({ from }) => from === entry).map(({ to }) => to);
  const undated = layout.entries.filter((entry) => !dates.get(entry)?.field && entry.standing !== "role");
  for (const entry of undated) {
    const header = headerOf(entry.subject, layout);
    const dated = parentsOf(entry).filter((parent) => dates.get(parent)?.field);
    const inherited = header && dates.get(header)?.field;
    if (inherited && dated.length > 1) dates.set(entry, { field: inherited });
    if (inherited || isBridge(entry.subject, layout)) continue;

    // It would inherit their date, and "customers by year" would go by when their sales rep was hired.
    for (const parent of dated.filter(({ subject }) => lendsWrongDate(subject))) {
      const heir = entry.subject.table.name;
      dates.set(parent, {
        note: `DECIDE: it has no \`time\`, because ${heir} has no date of its own and would take this table's.`,
      });
    }
  }
  return dates;
}

/** Customers keep theirs: "customers by month" is asked far more often than "addresses by month". */
const lendsWrongDate = (subject: Subject) =>
  (subject.holdsPeople || labelOf(subject) !== null) &&
  !(CUSTOMERS.ends(subject.words) || TENANTS.ends(subject.words) || snapshotOf(subject));

/** Lower is likelier. */
function rankOf({ words, counts }: Column, { words: table, counts: all }: Subject): number {
  // The rows of `payments_received` are payments.
  const names = table.slice(/(?:..ed|made|paid|sent|sold)$/.test(table.at(-1) ?? "") ? -2 : -1);
  const isNamed = names.some((name) => words.at(-2)?.startsWith(name.slice(0, 5)));
  if (words.length <= table.length + 1 && words[0] !== "last" && isNamed) return 0;
  if (SIDE_DATES.isIn(words)) return Infinity;
  if (MAIN_DATES.isAllOf(words.slice(0, 1))) return 1;
  if (!CREATION_DATES.isIn(words)) return 3;
  // Rows that were all created on one day were loaded then.
  return all?.complete && all.rows > 1 && (counts?.days ?? counts?.distinct) === 1 ? 4 : 2;
}
