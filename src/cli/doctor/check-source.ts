import { isModelled, type Settings, type SourceSettings } from "../../config/settings.ts";
import { SetupError } from "../../core/setup-error.ts";
import { countOf } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import { type Definitions, loadDefinitions } from "../../runs/reading/load-definitions.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { didYouMean } from "../../semantic/model/read-tables.ts";
import { openSource } from "../../sources/open-source.ts";
import { rowSecurityOn } from "../../sources/row-security.ts";
import { noTables, type Source } from "../../sources/source.ts";
import { checkDbt } from "./check-dbt.ts";
import { checkExclusion, checkModelExclusion } from "./check-exclusion.ts";
import { checkFields } from "./check-fields.ts";
import { checkFreshness } from "./check-freshness.ts";
import { checkKnownAnswers } from "./check-known-answers.ts";
import { type Finding, findingsOn } from "./finding.ts";

/** The database, and then its semantic model, which is loaded even if the database is away. */
export async function checkSource(settings: SourceSettings, { groups, timeZone }: Settings): Promise<Finding[]> {
  const source = openSource(settings);
  try {
    const database = await checkDatabase(source);
    const reach = [
      database,
      ...(database.status === "ok" ? [await checkKnownAnswers(source), ...(await checkRowSecurity(source))] : []),
      ...(database.status === "ok" ? await checkExclusion(source, isModelled(settings)) : []),
    ];
    const about = findingsOn(`semantic model of ${source.name}`);
    const definitions = definitionsOf(settings);
    if (typeof definitions === "string") return [...reach, about.failed(`It does not load.\n${definitions}`)];
    const { model, project } = definitions;
    if (project) reach.push(...(await checkDbt(project, database.status === "ok" ? source : null, settings.name)));
    if (!model) {
      const remedy = `\`footnote init${project ? " --dbt" : ""}\` drafts one.`;
      return [...reach, about.skipped(`It has none, so every question needs a language model. ${remedy}`)];
    }
    const excluded = database.status === "ok" && (await checkModelExclusion(source, model));
    if (excluded) return [...reach, excluded];

    const fields =
      database.status === "ok"
        ? await checkFields(model, source, { timeZone, seconds: settings.statementSeconds })
        : [about.skipped("It loads. Its fields cannot be run until the source is mended.")];
    const ages = database.status === "ok" ? await checkFreshness(model, source, settings, timeZone) : [];
    return [...reach, ...fields, ...ages, ...checkPolicies(model, source.name, groups)];
  } finally {
    await source.close();
  }
}

/** Or why they do not load. */
function definitionsOf(settings: SourceSettings): Definitions | string {
  try {
    return loadDefinitions(settings);
  } catch (error) {
    if (error instanceof SetupError) return error.message;
    throw error;
  }
}

async function checkDatabase(source: Source): Promise<Finding> {
  const about = findingsOn(`source ${source.name}`);
  const catalogue = await source.catalogue();
  if (!catalogue.ok) return about.failed(catalogue.message);
  const { name, safety } = ENGINES[source.dialect];
  const { length } = catalogue.value.tables;
  return length === 0
    ? about.failed(noTables(source))
    : about.ok(`${name}, ${safety}, with ${countOf(length, "table")}.`);
}

async function checkRowSecurity(source: Source): Promise<Finding[]> {
  const catalogue = await source.catalogue();
  const tables = catalogue.ok ? catalogue.value.tables : [];
  const secured = rowSecurityOn(tables);
  const status = tables.every(({ rowSecurity }) => rowSecurity?.hidesAll) ? "failed" : "warning";
  return secured ? [findingsOn(`row security of ${source.name}`)[status](secured.message)] : [];
}

/** A misspelt group or key leaks nothing, but it silently locks out the people whom it was meant to let in. */
function checkPolicies({ filters, masks }: SemanticModel, source: string, groups: Settings["groups"]): Finding[] {
  if (filters.length + masks.length === 0) return [];
  const names = Object.keys(groups);
  const keys = [...new Set(Object.values(groups).flatMap(({ values }) => Object.keys(values)))];
  const problems = [
    ...filters
      .filter(({ by }) => !keys.includes(by))
      .map(({ dimension, by }) => {
        const remedy = didYouMean(by, keys, `Give a group \`values: { ${by}: […] }\` in the settings.`);
        return `The filter on ${dimension.name} goes by "${by}", for which no group has values, so only admins see any rows. ${remedy}`;
      }),
    ...masks.flatMap(({ field, unless }) =>
      unless
        .filter((group) => !names.includes(group))
        .map((group) => {
          const remedy = didYouMean(group, names, "Add it under `groups` in the settings.");
          return `The mask on ${field.name} is lifted for "${group}", which is not a group. ${remedy}`;
        }),
    ),
  ];
  const about = findingsOn(`policies of ${source}`);
  if (problems.length > 0) return [about.failed(problems.join("\n"))];
  return [about.ok(`Every group and key in ${countOf(filters.length + masks.length, "policy", "policies")} exists.`)];
}
