import type { ColumnType } from "./column-types.ts";
import type { Conventions, Notation } from "./conventions.ts";
import { dateMeaning } from "./dates.ts";
import { FileFault, quoted } from "./file-fault.ts";
import { numberMeaning } from "./numbers.ts";
import type { StagedColumn } from "./staging.ts";

export interface SettledColumn extends StagedColumn, Pick<ColumnType, "kind" | "format" | "assumptions"> {
  /** Its typed value, from the staged text. */
  readonly sql: string;
}

const MEANINGS = { dates: dateMeaning, decimals: numberMeaning };
const NAMES: Record<Notation, string> = {
  "day-first": "day first",
  "month-first": "month first",
  point: "decimal point",
  comma: "decimal comma",
};

/**
 * Chooses one reading for each column: by its own values, else by what was `given`, else by the other columns, else by
 * what is `usual`. Throws where none of those tells.
 */
export function settle(
  columns: readonly (StagedColumn & ColumnType)[],
  { given, usual }: { readonly given: Conventions; readonly usual: Conventions },
): SettledColumn[] {
  const told = new Set<Notation>();
  return columns.map(({ readings, telling, ...column }) => {
    const [first] = readings;
    if (!first || !telling) return { ...column, sql: first?.sql(column.id) ?? column.id };

    const { topic, text } = telling;
    const shown = new Set(
      columns.flatMap((other) =>
        other.telling?.topic === topic && other.readings.length === 1 && !other.isStoredAsNumbers
          ? other.readings.map(({ convention }) => convention)
          : [],
      ),
    );
    const wanted = given[topic] ?? (shown.size === 1 ? [...shown][0] : shown.size === 0 ? usual[topic] : undefined);
    const reading = readings.length === 1 ? first : readings.find(({ convention }) => convention === wanted);
    if (!reading) {
      const options = readings.map(({ convention }) => ({
        convention,
        meaning: `${MEANINGS[topic](text, convention)} (${NAMES[convention]})`,
      }));
      const meanings = options.map(({ meaning }) => meaning).join(" or ");
      throw new FileFault(`${quoted(text)} under ${quoted(column.heading)} could be ${meanings}.`, { topic, options });
    }

    const { convention } = reading;
    const goesWithoutSaying = convention === "point" && (readings.length === 1 || shown.has(convention));
    const isNews = !goesWithoutSaying && !told.has(convention);
    if (isNews) told.add(convention);
    const note = `Read ${quoted(text)} as ${MEANINGS[topic](text, convention)}, and the like.`;
    return { ...column, sql: reading.sql(column.id), assumptions: [...(isNews ? [note] : []), ...column.assumptions] };
  });
}
