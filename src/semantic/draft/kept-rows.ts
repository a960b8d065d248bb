import { groupBy } from "../../core/group-by.ts";
import { listOf, shorten } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Column, Doubt, Entry, Kept, Layout, Subject } from "./draft.ts";
import { CUSTOMERS, DELETION, INTERNAL_FLAG, LIVE_FLAG, SALES, TENANTS, TEST_FLAG } from "./vocabulary.ts";
import { phraseOf, plural } from "./words.ts";

/** Each is a subquery in every statement on a table. Well under what a model allows. */
const MOST_FILTERED_PATHS = 20;
const MOST_LABEL = 190;

/** Which of an entry's rows are real and still there. */
export interface Scope {
  /** The table's `where`, which also drops the rows that join to those it drops. */
  readonly table: Kept | null;
  /** The `where` of its own measures alone: a product that was deleted was still sold. */
  readonly measures: Kept | null;
  /** The columns that those read. Asking by one could only give an empty answer. */
  readonly columns: readonly Column[];
  readonly doubts: readonly Doubt[];
}

interface Mark {
  readonly column: Column;
  readonly kind: "test" | "deleted" | "internal";
  /** Null where the draft cannot tell which rows to keep. */
  readonly keeps: string | null;
}

export function joinKept(parts: readonly (Kept | null | undefined)[]): Kept | null {
  const all = parts.flatMap((part) => part ?? []);
  const [where, without] = [all.map((part) => part.where).join(" AND "), listOf(all.map((part) => part.without))];
  return all.length > 0 ? { where, without } : null;
}

export const whereOf = (kept: Kept | null) =>
  kept && { where: kept.where, where_label: shorten(`without ${kept.without}`, MOST_LABEL) };

function marksOf({ dialect, columns, words: own, counts }: Subject): Mark[] {
  const { sql: writer } = ENGINES[dialect];
  return columns.flatMap((column): Mark[] => {
    const { words, type, sql, reference, omission, isNested } = column;
    if (omission || isNested) return [];
    const { filled = 0, yeses = 0, bits } = column.counts ?? {};
    const operand = sql === reference ? sql : `(${sql})`;
    // Dropping every row cannot be what is meant: it may be a staging database, or a date that stands for "never".
    const unless = (marked: number, keeps: string) => (counts?.rows && marked >= counts.rows ? null : keeps);
    const kind = TEST_FLAG.isAllOf(words) ? "test" : DELETION.isAllOf(words) ? "deleted" : null;
    if (type === "boolean") {
      if (kind) return [{ column, kind, keeps: unless(yeses, writer.notTrue(operand)) }];
      if (LIVE_FLAG.isAllOf(words))
        return [{ column, kind: "test", keeps: unless(filled - yeses, writer.notTrue(`(NOT ${operand})`)) }];
      const isInternal = INTERNAL_FLAG.isAllOf(words) && yeses > 0 && (CUSTOMERS.ends(own) || TENANTS.ends(own));
      return isInternal ? [{ column, kind: "internal", keeps: null }] : [];
    }
    if (kind === "deleted" && (type === "date" || type === "timestamp"))
      return [{ column, kind, keeps: unless(filled, `${operand} IS NULL`) }];
    if (kind === "deleted" && type === "number" && bits) return [{ column, kind, keeps: `coalesce(${sql}, 0) = 0` }];
    // A column called `test` may as well hold the name of one.
    return kind && filled > 0 && (kind === "deleted" || words[0] === "is") ? [{ column, kind, keeps: null }] : [];
  });
}

/** Leaves out test and deleted rows. */
export function keptRows({ entries, joins }: Layout): Map<Entry, Scope> {
  const [above, below] = [groupBy(joins, ({ from }) => from), groupBy(joins, ({ to }) => to)];
  const paths = new Map<Entry, number>();
  /** Counts the paths that a `where` on this entry would add, unless some table would then have too many. */
  function canFilter(entry: Entry): boolean {
    const added = new Map<Entry, number>();
    const queue = [entry];
    for (const each of queue) {
      added.set(each, (added.get(each) ?? paths.get(each) ?? 0) + 1);
      if ((added.get(each) ?? 0) > MOST_FILTERED_PATHS) return false;
      queue.push(...(below.get(each) ?? []).map(({ from }) => from));
    }
    for (const [each, count] of added) paths.set(each, count);
    return true;
  }

  function scopeOf(entry: Entry): Scope {
    const { subject, standing } = entry;
    const incoming = below.get(entry) ?? [];
    // An employee is no less real for having a manager who is not.
    const isAside = standing === "role" && incoming.some(({ link }) => link.role || link.from === link.to);
    const marks = isAside ? [] : marksOf(subject);
    const isMember =
      (above.get(entry) ?? []).some(({ to }) => TENANTS.ends(to.subject.words)) && !SALES.ends(subject.words);
    const isOwner = [CUSTOMERS, TENANTS, SALES].some((names) => names.ends(subject.words)) && !isMember;
    const ownsRows = incoming.length === 0 || (isOwner && incoming.some(({ link }) => !link.role));
    const sure = marks.filter(({ keeps }) => keeps);
    const wanted = sure.filter(({ kind }) => kind === "test" || ownsRows);
    const onTable = wanted.length > 0 && canFilter(entry) ? wanted : [];
    const rows = phraseOf(plural(subject.words));
    const kept = (some: readonly Mark[]) => {
      const without = `${listOf([...new Set(some.map(({ kind }) => kind))], "or")} ${rows}`;
      return some.length > 0 ? { where: some.map(({ keeps }) => keeps).join(" AND "), without } : null;
    };
    const open = marks.filter((mark) => !mark.keeps || (mark.kind === "test" && !onTable.includes(mark)));
    return {
      table: kept(onTable),
      measures: kept(sure.filter((mark) => !onTable.includes(mark))),
      columns: sure.map(({ column }) => column),
      doubts: open.map(({ kind, column }) => ({
        caution: `This may include ${kind} ${rows}, and what belongs to them.`,
        remedy: `if ${column.name} marks rows to leave out, give this table a \`where\``,
      })),
    };
  }
  return new Map(entries.map((entry) => [entry, scopeOf(entry)]));
}
