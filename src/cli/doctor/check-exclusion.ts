import { nearest } from "../../core/nearest.ts";
import { countOf, listOf } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import { excludedUses } from "../../runs/reading/exclusion-status.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { describeHidden, type Exclusion } from "../../sources/exclude/exclusion.ts";
import type { Source } from "../../sources/source.ts";
import { type Finding, findingsOn } from "./finding.ts";

const MOST_SHOWN = 20;

/** Whether the `exclude` list matches anything, and whether the engine enforces it. */
export async function checkExclusion(source: Source, hasModel: boolean): Promise<Finding[]> {
  const found = await source.exclusion();
  if (!found.ok || !found.value) return [];
  const exclusion = found.value;
  const { hidden, exposed, survey } = exclusion;
  const about = findingsOn(`exclude of ${source.name}`);
  const findings = unmatchedIn(exclusion).map(about.warning);
  if (hidden.length === 0) return findings;
  if (exposed.length > 0)
    return [...findings, (hasModel ? about.warning : about.failed)(stillReadable(exclusion, hasModel))];

  findings.push(
    about.ok(`The role cannot read these, so ad-hoc SQL may stay on:${listed(hidden.map(describeHidden))}`),
  );
  if (survey.definers.length === 0) return findings;
  const unseen =
    "The role may call these functions, which read with their owner's rights. Footnote cannot see into them, " +
    "so revoke EXECUTE, from PUBLIC too, on any that gives out excluded data:";
  return [...findings, about.warning(unseen + listed(survey.definers))];
}

/** Null unless the model uses an excluded thing. */
export async function checkModelExclusion(source: Source, model: SemanticModel): Promise<Finding | null> {
  const found = await source.exclusion();
  const parts = found.ok && found.value ? excludedUses(found.value)(model) : [];
  if (parts.length === 0) return null;
  const lines = parts.map(({ what, uses }) => `${listOf(uses)}, in the check that ${what}`);
  return findingsOn(`semantic model of ${source.name}`).failed(
    `It uses what is excluded, so the source answers nothing. Take these out of ${model.path}, or out of \`exclude\`:${listed(lines)}`,
  );
}

export const unmatchedIn = (exclusion: Exclusion): string[] =>
  exclusion.unmatched.map((pattern) => matchesNothing(pattern, exclusion));

function matchesNothing(pattern: string, { survey }: Exclusion): string {
  const names = survey.relations.flatMap(({ schema, name, columns }) => [
    name,
    ...(schema === null ? [] : [`${schema}.*`, `${schema}.${name}`]),
    ...columns.map((column) => `${name}.${column.name}`),
  ]);
  const meant = [`${pattern}.*`, `*.${pattern}`].find((form) =>
    names.some((name) => name === form || (form.startsWith("*") && name.endsWith(form.slice(1)))),
  );
  const [closest] = meant ? [meant] : nearest(pattern, [...new Set(names)], 1);
  return `"${pattern}" matches nothing, so it hides nothing. ${closest ? `Did you mean ${closest}?` : "Correct or remove it."}`;
}

function stillReadable({ dialect, exposed, hidden, survey }: Exclusion, hasModel: boolean): string {
  const effect = `Ad-hoc SQL is off${hasModel ? "" : ", and with no semantic model nothing can be asked"}`;
  const sql = survey.mend(exposed, hidden);
  const remedy = sql
    ? `Run this in that database as an administrator:\n\n${sql}`
    : `${ENGINES[dialect].name} has no grants. For ad-hoc SQL, point the source at a copy of the file without them.`;
  const count = countOf(exposed.length, "table or view", "tables or views");
  return `${effect}, because excluded data can still be read in ${count}:${listed(exposed.map(describeHidden))}\n${remedy}`;
}

function listed(items: readonly string[]): string {
  const more = items.length > MOST_SHOWN ? [`… and ${items.length - MOST_SHOWN} more`] : [];
  return ["", ...items.slice(0, MOST_SHOWN), ...more].join("\n- ");
}
