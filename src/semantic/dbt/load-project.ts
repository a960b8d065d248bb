import { createHash } from "node:crypto";
import { parseYamlFile } from "../../config/yaml-file.ts";
import { SetupError } from "../../core/setup-error.ts";
import type { Dialect } from "../../engines/dialects.ts";
import type { SemanticModel } from "../model/model.ts";
import { buildModel, collectProblems, refuseModel } from "../model/parse-model.ts";
import { additionsOf, additionsSchema, ownPartOf } from "./additions.ts";
import { readArtifacts } from "./artifacts.ts";
import { filledFromDbt } from "./fill-entries.ts";
import { readProject } from "./read-project.ts";
import { type Relations, relationsOf } from "./relations.ts";
import { withoutExcluded } from "./without-excluded.ts";

/** The source that the project builds. */
interface Setting {
  readonly dialect: Dialect;
  readonly exclude?: readonly string[] | undefined;
}

export interface DbtProject {
  /** Null where the project has no semantic models, and no model file stands beside it. */
  readonly model: SemanticModel | null;
  readonly relations: Relations;
  /** Changes with what is read of the artifacts, and not with when dbt wrote them. */
  readonly hash: string;
  readonly lacks: readonly ("manifest" | "catalog")[];
}

/** Reads a dbt `target` folder, and the model file beside it. Throws a SetupError where either cannot be used. */
export function loadProject(
  folder: string,
  setting: Setting,
  beside?: { readonly path: string; readonly text: string },
): DbtProject {
  const artifacts = readArtifacts(folder);
  const relations = relationsOf(artifacts);
  const { semantic } = artifacts;
  const facts = {
    relations,
    hash: createHash("sha256").update(JSON.stringify(artifacts)).digest("hex"),
    lacks: (["manifest", "catalog"] as const).filter((name) => !artifacts[name]),
  };
  if (!semantic?.semantic_models.length && !beside) return { ...facts, model: null };

  const path = beside?.path ?? folder;
  const file = parseYamlFile(beside?.text ?? "", path, additionsSchema);
  if (!file.ok) throw new SetupError(refuseModel(file.problems).message);
  const { report, located } = collectProblems(path, file.lineOf);
  const inherited = semantic?.semantic_models.length
    ? withoutExcluded(
        readProject(semantic, artifacts, { relations, dialect: setting.dialect }, additionsOf(file.value, report)),
        setting.exclude ?? [],
      )
    : null;
  const own = filledFromDbt(ownPartOf(file.value, inherited, report), relations, inherited?.tables);
  const model = buildModel(own, path, report, inherited ? { ...inherited, cautioned: file.value } : undefined);
  if (located().length > 0) throw new SetupError(refuseModel(located()).message);
  return { ...facts, model };
}
