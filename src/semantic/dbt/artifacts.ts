import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { checkAgainst } from "../../config/schema-problems.ts";
import { decoderFor } from "../../core/decoder.ts";
import { SetupError } from "../../core/setup-error.ts";
import { messageOf } from "../../core/text.ts";
import { type Catalog, catalogSchema, type Manifest, manifestSchema } from "./manifest.ts";
import { type SemanticManifest, semanticManifestSchema } from "./semantic-manifest.ts";

/** Under the longest string that Node can hold. */
const MOST_MEGABYTES = 400;
const REWRITE = "Run `dbt parse`, or `dbt docs generate` for catalog.json too.";

/** The versions of each schema that have been read: for the manifest, those of dbt 1.6 and later. */
const VERSIONS = { manifest: [10, 12], catalog: [1, 1] } as const;

export interface Artifacts {
  readonly manifest: Manifest | null;
  readonly catalog: Catalog | null;
  readonly semantic: SemanticManifest | null;
}

export const artifactPaths = (folder: string) => ({
  manifest: join(folder, "manifest.json"),
  catalog: join(folder, "catalog.json"),
  semantic: join(folder, "semantic_manifest.json"),
});

export const missingArtifact = (path: string) => new SetupError(`${path} is missing. ${REWRITE}`);

/** Reads a dbt `target` folder. Throws a SetupError that names the file, the cause and the remedy. */
export function readArtifacts(folder: string): Artifacts {
  const paths = artifactPaths(folder);
  const manifest = readArtifact(paths.manifest, manifestSchema, "manifest");
  const semantic = readArtifact(paths.semantic, semanticManifestSchema);
  if (!manifest && !semantic?.semantic_models.length) {
    const inner = join(folder, "target");
    if (existsSync(artifactPaths(inner).manifest))
      throw new SetupError(`${folder} is a dbt project. Name its target folder: ${inner}`);
    if (statSync(folder, { throwIfNoEntry: false })?.isFile())
      throw new SetupError(`${folder} is a file. Name dbt's target folder, which holds manifest.json.`);
    throw missingArtifact(paths.manifest);
  }
  if (!semantic && Object.keys(manifest?.semantic_models ?? {}).length > 0) throw missingArtifact(paths.semantic);
  return { manifest, semantic, catalog: readArtifact(paths.catalog, catalogSchema, "catalog") };
}

function readArtifact<Value>(path: string, schema: z.ZodType<Value>, kind?: keyof typeof VERSIONS): Value | null {
  if (!existsSync(path)) return null;
  const data = readJson(path);
  if (kind) checkVersion(path, kind, data);
  const checked = checkAgainst(schema, data);
  if (checked.ok) return checked.value;
  const cause = checked.problems[0]?.message;
  throw new SetupError(`${path} is not as dbt writes it: ${cause} If a newer dbt wrote it, upgrade Footnote.`);
}

function readJson(path: string): unknown {
  try {
    if (statSync(path).size > MOST_MEGABYTES * 1e6) throw new Error(`it is over the limit of ${MOST_MEGABYTES} MB`);
    const bytes = readFileSync(path);
    return JSON.parse(decoderFor(bytes, { fatal: true }).decode(bytes));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw new SetupError(`${path} cannot be read (${messageOf(error)}).`);
    throw new SetupError(`${path} is not whole JSON, so dbt may still be writing it, or was stopped. ${REWRITE}`);
  }
}

const versioned = z.object({ metadata: z.object({ dbt_schema_version: z.string() }) });

function checkVersion(path: string, kind: keyof typeof VERSIONS, data: unknown): void {
  const address = versioned.safeParse(data).data?.metadata.dbt_schema_version ?? "";
  const [, named, digits] = /\/(\w+)\/v(\d+)\.json$/.exec(address) ?? [];
  const [version, [oldest, newest]] = [Number(digits), VERSIONS[kind]];
  if (named !== kind) throw new SetupError(`${path} does not say that it is a dbt ${kind}. ${REWRITE}`);
  if (version > newest)
    throw new SetupError(
      `${path} has schema v${version}, and the newest that is read is v${newest}. Upgrade Footnote.`,
    );
  if (version < oldest) throw new SetupError(`${path} has schema v${version}. Write it with dbt 1.6 or later.`);
}
