import { countOf } from "../../core/text.ts";
import { relationBehind } from "../../semantic/dbt/describe-catalogue.ts";
import type { DbtProject } from "../../semantic/dbt/load-project.ts";
import type { Source } from "../../sources/source.ts";
import { listed } from "./check-fields.ts";
import { type Finding, findingsOn } from "./finding.ts";

const WITHOUT = {
  manifest: "manifest.json is missing, so the models' descriptions and tests are not read. `dbt parse` writes it.",
  catalog:
    "catalog.json is missing, so columns' types are not known, and a categorical dimension is taken for text. `dbt docs generate` writes it.",
};

/** What was read of a dbt project, and what was left out. `source` is null where the database is away. */
export async function checkDbt(
  { model, relations, lacks }: DbtProject,
  source: Source | null,
  name: string,
): Promise<Finding[]> {
  const about = findingsOn(`dbt project of ${name}`);
  const catalogue = await source?.catalogue();
  const found = catalogue?.ok
    ? catalogue.value.tables.filter((table) => relationBehind(relations, table)).length
    : null;
  const metrics = [...(model?.fields.values() ?? [])].filter(({ dbt, hidden }) => dbt?.place && !hidden).length;
  const leftOut = (model?.dbt?.leftOut ?? []).map((each) => `${each.name}: ${each.reason}`);
  const tables = found === null ? "" : ` It describes ${countOf(found, "table")} of the source.`;
  const defined = model?.dbt
    ? `${countOf(metrics, "metric is", "metrics are")} in force.`
    : "It has no semantic models.";
  return [
    found === 0 && relations.all.length > 0
      ? about.failed(
          "None of its models is in the source. Use the target folder of a run against this database, and let the role read its schemas.",
        )
      : about.ok(defined + tables),
    ...lacks.flatMap((file) => (model?.dbt ? about.warning(WITHOUT[file]) : [])),
    ...(leftOut.length > 0
      ? [about.warning(listed("These are left out, as they cannot be computed as dbt means them.", leftOut, Infinity))]
      : []),
  ];
}
