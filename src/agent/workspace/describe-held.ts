import { fence } from "../../core/fence.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import type { Read } from "../events.ts";

const MOST_COLUMNS = 60;
const LONGEST_NAME = 100;
const LONGEST_QUERY = 600;

/** One table of the workspace, without its rows. */
export function describeHeld({ name, kind, tables, source, rowCount, columns, types, staged }: Read): string {
  const listed = columns
    .slice(0, MOST_COLUMNS)
    .map((column, at) => `${JSON.stringify(shorten(column, LONGEST_NAME))} ${types[at]}`);
  const more = columns.length > MOST_COLUMNS ? [`and ${columns.length - MOST_COLUMNS} more`] : [];
  const facts = [
    countOf(rowCount, "row"),
    ...(kind === "file" ? [`from the file ${listOf(tables)}`] : []),
    ...(source ? [`from ${source}`] : []),
    ...(staged ? ["staged"] : []),
  ];
  return `${/^(?:s\d+\.)?[a-z]\w*$/.test(name) ? name : JSON.stringify(name)} (${facts.join(", ")}): ${[...listed, ...more].join(", ")}`;
}

/** For a run's opening: the files, and the earlier results that the opening does not show already. */
export function workspacePassage(held: readonly Read[]): string[] {
  if (held.length === 0) return [];
  const entries = held.map((read) => {
    const query =
      read.kind === "file"
        ? []
        : [
            `Read ${read.at.slice(0, 16)}Z by ${shorten(read.spec ? JSON.stringify(read.spec) : read.sql || listOf(read.tables), LONGEST_QUERY)}`,
          ];
    return [describeHeld(read), ...query, ...read.warnings, ...read.notes].join("\n  ");
  });
  return [`The workspace holds these tables, which combine can read:\n${fence("tables", entries.join("\n"))}`];
}
