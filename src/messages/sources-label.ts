import { listOf } from "../core/text.ts";
import type { Answer } from "../runs/answer.ts";
import type { Command } from "../runs/command.ts";
import { sourceLabel } from "./wording.ts";

/** The sources that the figures come from, which may not be the one that was asked, or else their files. */
export function sourcesLabel(command: Command, { cited }: Pick<Answer, "cited">): string {
  const reads = cited.flatMap((read) => read.inputs ?? read).filter(({ uses }) => !uses);
  const sources = reads.flatMap(({ kind, source }) => (kind === "file" ? [] : (source ?? sourceLabel(command))));
  const names = sources.length > 0 ? sources : reads.flatMap(({ tables }) => tables);
  return listOf([...new Set(names)]) || sourceLabel(command);
}
