import { ENGINES } from "../../engines/engines.ts";
import type { Doubt, Entry, Kept } from "./draft.ts";
import { joinKept } from "./kept-rows.ts";
import { DISPUTABLE, inWords, statusesOf, UNEARNED, valuesAmong } from "./known-values.ts";
import { phraseOf, plural } from "./words.ts";

/** Which sales earned their amounts. `entry` holds the amounts, and may be the lines of `sale`. */
export function earnedRows(entry: Entry, sale: Entry): { kept: Kept | null; doubts: Doubt[] } {
  const { quoteText } = ENGINES[entry.subject.dialect].sql;
  const kept: Kept[] = [];
  const doubts: Doubt[] = [];
  for (const { subject } of new Set([entry, sale])) {
    const rows = phraseOf(plural(subject.words));
    for (const status of statusesOf(subject)) {
      const { sql, name, nullable } = status;
      const [unearned, disputable] = [valuesAmong(subject, status, UNEARNED), valuesAmong(subject, status, DISPUTABLE)];
      // A measure reads only its own table, and a `where` on the sales would also hide them from their count.
      const isOwn = subject === entry.subject;
      if (isOwn && unearned.length > 0) {
        const others = `${sql} NOT IN (${unearned.map(quoteText).join(", ")})`;
        kept.push({
          where: nullable ? `(${sql} IS NULL OR ${others})` : others,
          without: `${inWords(unearned)} ${rows}`,
        });
      }
      const open = isOwn ? disputable : [...unearned, ...disputable];
      const remedy = `to leave some out by ${name}, give ${isOwn ? "this" : subject.table.name} a \`where\``;
      if (open.length > 0)
        doubts.push({
          caution: `The definition does not leave out ${inWords(open)} ${rows}.`,
          remedy,
          unlessWith: [status],
        });
      if (!subject.counts?.knownValues?.has(name))
        doubts.push({
          caution: `The definition takes ${rows} of every ${phraseOf(status.words)}.`,
          remedy,
          unlessWith: [status],
        });
    }
  }
  return { kept: joinKept(kept), doubts };
}

/**
 * A count of sales keeps every status, so that "how many were cancelled" has an answer. So does money that is no sale,
 * since a name does not tell what its statuses mean.
 */
export function doubtsOnStatus({ subject }: Entry): Doubt[] {
  return statusesOf(subject).flatMap((status) => {
    const unearned = valuesAmong(subject, status, UNEARNED);
    const caution = `This counts ${inWords(unearned, "and")} ${phraseOf(plural(subject.words))} too.`;
    return unearned.length > 0
      ? { caution, remedy: "to count only some statuses, give it a `where`", unlessWith: [status] }
      : [];
  });
}
