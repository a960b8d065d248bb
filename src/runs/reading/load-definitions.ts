import type { SourceSettings } from "../../config/settings.ts";
import { readYamlText } from "../../config/yaml-file.ts";
import { memoise } from "../../core/memoise.ts";
import { accept } from "../../core/refusal.ts";
import { SetupError } from "../../core/setup-error.ts";
import { describedByDbt } from "../../semantic/dbt/describe-catalogue.ts";
import { type DbtProject, loadProject } from "../../semantic/dbt/load-project.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { parseSemanticModel } from "../../semantic/model/parse-model.ts";
import type { Catalogue, Source } from "../../sources/source.ts";

/** Plain data, so that a thread can hand it over. */
export interface Definitions {
  readonly model: SemanticModel | null;
  /** Changes whenever the definitions do. */
  readonly modelText?: string;
  readonly project?: DbtProject;
}

/** Reads a source's model file and its dbt project. Throws a SetupError for one that does not load. */
export function loadDefinitions({
  semantic: path,
  dbt,
  location,
  exclude,
}: Pick<SourceSettings, "semantic" | "dbt" | "location" | "exclude">): Definitions {
  const file = path === undefined ? undefined : { path, text: textOf(path) };
  if (dbt !== undefined) {
    const project = loadProject(dbt, { dialect: location.dialect, exclude }, file);
    return { model: project.model, modelText: project.hash + (file?.text ?? ""), project };
  }
  if (!file) return { model: null };
  const model = parseSemanticModel(file.text, file.path);
  if (!model.ok) throw new SetupError(model.message);
  return { model: model.value, modelText: file.text };
}

function textOf(path: string): string {
  const text = readYamlText(path);
  if (!text.ok) throw new SetupError(`${text.message} Check \`semantic\` in the settings.`);
  return text.value;
}

/** The source, with what dbt says of its tables in its catalogue. */
export function withDbt(source: Source, project: DbtProject | undefined): Source {
  if (!project) return source;
  const described = memoise((catalogue: Catalogue) => accept(describedByDbt(catalogue, project.relations)));
  return {
    ...source,
    async catalogue() {
      const read = await source.catalogue();
      return read.ok ? described(read.value) : read;
    },
  };
}
