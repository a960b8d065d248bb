import { type Refusal, refuse } from "../../core/refusal.ts";
import { tokenize } from "../../sources/tokenize.ts";
import { typedColumnNames } from "../typed-in.ts";
import type { AgentContext } from "../context.ts";
import { checkUncited, type Found } from "./evidence.ts";

const YEAR = /^(?:19|20)\d\d$/;

/** A table reaches the reader as it is, so what the model typed into it must not pass for a finding. */
export function typedFigureIn(found: Found, run: AgentContext): Refusal | null {
  const { read, result } = found;
  const typed = typedColumnNames(read, result);
  const figures = result.columns.filter(
    (_, index) => result.types[index] === "number" && result.rows.some((row) => !YEAR.test(String(row[index]))),
  );
  // One row reads as the finding itself. Several may be a generated series, and the reader is warned of those.
  if (result.rows.length === 1 && figures.length > 0 && figures.every((name) => typed.includes(name))) {
    return refuse(
      "FIGURE_NOT_IN_EVIDENCE",
      "Every number in it was typed into the statement. Read them from the data.",
    );
  }
  // A name such as revenue_2024 or p95 says nothing; only a phrase can carry a finding.
  const phrases = [...result.columns, ...typedCells(found)].filter(
    (text) => /\d/.test(text) && /\p{L}\s|\s\p{L}/u.test(text),
  );
  const written = phrases.filter((text) => writtenBy(found).includes(text));
  for (const text of written) {
    const checked = checkUncited(text, run, [found]);
    if (!checked.ok)
      return refuse(
        checked.code,
        `In the name or text ${JSON.stringify(text)}: ${checked.message} Read again without it.`,
      );
  }
  return null;
}

/** Text that is the same in every row, and that no filter asked for. */
function typedCells({ read, result }: Found): string[] {
  const tokens = tokenize(read.dialect, read.sql);
  const selected = tokens.flatMap(({ kind, value }, index) =>
    kind === "string" && /^(?:select|,)$/.test(tokens[index - 1]?.value ?? "") ? [value] : [],
  );
  return selected.filter((text) => result.columns.some((_, index) => result.rows.every((row) => row[index] === text)));
}

/** The model's own words: its statement, or the aliases in its spec. */
function writtenBy({ read }: Found): string {
  return read.kind === "sql"
    ? read.sql
    : (JSON.stringify(read.spec ?? "").match(/"alias":"(?:[^"\\]|\\.)*"/g) ?? []).join();
}
