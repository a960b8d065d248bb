import { lstatSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { SourceSettings } from "../config/settings.ts";
import { sourceFromUrl } from "../config/source-url.ts";
import { pathFrom } from "../core/path-from.ts";
import { SetupError } from "../core/setup-error.ts";
import { countOf, messageOf } from "../core/text.ts";
import { loadDefinitions } from "../runs/reading/load-definitions.ts";
import { finalModels } from "../semantic/dbt/describe-catalogue.ts";
import type { DbtProject } from "../semantic/dbt/load-project.ts";
import { chooseTables } from "../semantic/draft/choose-tables.ts";
import { draftModel } from "../semantic/draft/draft-model.ts";
import { probeTables } from "../semantic/draft/probe-tables.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import { parseSemanticModel } from "../semantic/model/parse-model.ts";
import { openSource } from "../sources/open-source.ts";
import { rowSecurityOn } from "../sources/row-security.ts";
import { AGENT_READ_LIMITS, type Catalogue, noTables, type Source } from "../sources/source.ts";
import { checkDbt } from "./doctor/check-dbt.ts";
import { unmatchedIn } from "./doctor/check-exclusion.ts";
import { excludeListFor } from "./init/exclude-list.ts";
import { describeDraft, describeProject, nextSteps } from "./init/report.ts";
import { settingsText, sourceName, type Written } from "./init/settings-text.ts";
import { withLifetime } from "./lifetime.ts";

const READ = { limits: { ...AGENT_READ_LIMITS, timeoutMs: 5_000 }, timeZone: "UTC" };
const ALL_TABLES_MS = 90_000;

export interface InitOptions {
  readonly db: string;
  readonly name?: string;
  readonly dir?: string;
  readonly dbt?: string;
  readonly exclude?: readonly string[];
}

export async function init(options: InitOptions): Promise<number> {
  const cwd = process.cwd();
  const unnamed = sourceFromUrl("database", options.db, cwd);
  const named = { ...unnamed, name: sourceName(unnamed.location, options.name) };
  const folder = pathFrom(cwd, options.dir ?? ".");
  const [settingsPath, modelPath] = [join(folder, "footnote.yml"), join(folder, `${named.name}.model.yml`)];
  const dbt = options.dbt === undefined ? undefined : pathFrom(cwd, options.dbt);
  const settings = { ...named, dbt, exclude: excludeListFor(named, options.exclude ?? [], settingsPath) };
  const project = loadDefinitions(settings).project;
  const place = { source: settings, folder, settingsPath, keptSettings: exists(settingsPath) };
  if (project?.model) return initDefined({ ...place, modelPath: null }, project, project.model);
  if (exists(modelPath)) {
    throw new SetupError(`${modelPath} exists, and init never overwrites. Move it, or pass another --name or --dir.`);
  }

  const { draft, unfinished } = await draftFor(settings, project);
  const model = parseSemanticModel(draft.text, modelPath);
  if (!model.ok)
    throw new Error(`The draft does not load, which is a fault in Footnote. Nothing was written.\n${model.message}`);

  const written = { ...place, modelPath };
  await create(folder, modelPath, draft.text);
  if (!written.keptSettings) await create(folder, settingsPath, settingsText(written));
  const paragraphs = [...describeDraft(written, draft, model.value, unfinished), ...nextSteps(written, model.value)];
  process.stdout.write(`${paragraphs.join("\n\n")}\n`);
  return 0;
}

/** A project with semantic models needs no draft. */
async function initDefined(written: Written, project: DbtProject, model: SemanticModel): Promise<number> {
  const findings = await withLifetime(async (lifetime) => {
    const source = openSource(written.source);
    lifetime.onEnd(() => source.close());
    const catalogue = await source.catalogue();
    if (!catalogue.ok) throw new Error(catalogue.message);
    return checkDbt(project, source, source.name);
  });
  const failed = findings.find(({ status }) => status === "failed");
  if (failed) throw new SetupError(`${written.source.dbt}: ${failed.message}`);
  if (!written.keptSettings) await create(written.folder, written.settingsPath, settingsText(written));
  const paragraphs = [...describeProject(written, findings, model), ...nextSteps(written, model)];
  process.stdout.write(`${paragraphs.join("\n\n")}\n`);
  return 0;
}

export function draftFor(settings: SourceSettings, project?: DbtProject) {
  return withLifetime(async (lifetime) => {
    const source = openSource(settings);
    lifetime.onEnd(() => source.close());
    const catalogue = await source.catalogue();
    if (!catalogue.ok) throw new Error(catalogue.message);
    if (catalogue.value.tables.length === 0) throw new Error(noTables(source));
    const exclusion = await source.exclusion();
    if (exclusion.ok && exclusion.value)
      for (const line of unmatchedIn(exclusion.value)) process.stderr.write(`${line}\n`);
    const wanted = project ? finalModels(catalogue.value, project.relations) : catalogue.value;
    if (wanted.tables.length === 0) {
      throw new SetupError(
        `None of the final models in ${settings.dbt} is in the database. Run \`dbt build\` against it, and let the role read its schemas.`,
      );
    }
    const secured = rowSecurityOn(wanted.tables);
    // A draft is made from the rows, and would take tables that show none for empty.
    const seen = { ...wanted, tables: wanted.tables.filter(({ rowSecurity }) => !rowSecurity?.hidesAll) };
    if (secured && seen.tables.length === 0) throw new SetupError(secured.message);
    if (secured) process.stderr.write(`${secured.message}\n`);
    const { counts, unfinished } = await countTables(source, seen);
    const draft = draftModel(seen, counts);
    if (draft) return { draft, unfinished };
    throw new Error(
      `Every table of "${settings.name}" looks like bookkeeping or secrets. Write a model by hand, or use --db without one.`,
    );
  });
}

/** A link that leads nowhere counts too. */
function exists(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

async function create(folder: string, path: string, text: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(path, text, { flag: "wx" });
  } catch (error) {
    throw new SetupError(
      `${path} cannot be created (${messageOf(error)}). Pass --dir with a folder that can be written to.`,
    );
  }
}

function countTables(source: Source, catalogue: Catalogue) {
  process.stderr.write(`Looking at ${countOf(chooseTables(catalogue).chosen.length, "table")}…\n`);
  const signal = AbortSignal.timeout(ALL_TABLES_MS);
  return probeTables(catalogue, async (sql) => {
    const read = await source.read(sql, { ...READ, signal });
    if (read.ok) return read.value.rows;
    if (read.code === "SOURCE_UNAVAILABLE" || read.code === "SOURCE_UNSAFE") throw new Error(read.message);
    return null;
  });
}
