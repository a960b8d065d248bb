import { distinctBy } from "./group-by.ts";

/** A line that an answer shows without being asked: which rows count or, with `column`, how that one was computed. */
export interface GistLine {
  readonly text: string;
  readonly column?: string;
}

/** The server's own account of what a query means, in full and in brief. */
export interface Account {
  readonly reading: readonly string[];
  readonly gist: readonly GistLine[];
}

export const inGist = (text: string): GistLine => ({ text });

/** A line that is a bare string is only in the full account. `finish` makes a sentence of each. */
export function accountOf(lines: readonly (string | GistLine)[], finish = (text: string) => text): Account {
  const all = lines.map((line) => (typeof line === "string" ? finish(line) : { ...line, text: finish(line.text) }));
  const gist = all.filter((line) => typeof line !== "string");
  return {
    reading: [...new Set(all.map((line) => (typeof line === "string" ? line : line.text)))],
    gist: distinctBy(gist, ({ text }) => text),
  };
}
