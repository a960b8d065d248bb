import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { z } from "zod";
import { parseJson } from "../core/json.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { countOf, messageOf } from "../core/text.ts";
import type { PluginPackage, Skill } from "./settings.ts";
import { readSkill } from "./skills.ts";
import { readYamlText } from "./yaml-file.ts";

const MOST_SKILLS = 50;
const MOST_REFERENCES = 50;
const LONGEST_REFERENCE = 40_000;
const TEXT_FILE = /\.(?:md|markdown|txt|json|ya?ml|csv|sql)$/i;

const manifestSchema = z.object({ name: z.string().regex(/^[a-z\d](?:[a-z\d.-]{0,62}[a-z\d])?$/) });
// Only the names are read. A package is somebody else's, so its addresses and commands are never used.
const serversSchema = z.object({ mcpServers: z.record(z.string(), z.unknown()) });

/**
 * Reads each package in `folder`, in the Agent Plugins layout. What is wrong with a package costs only the part that
 * it is in, since the operator did not write it, and is kept for `doctor`.
 */
export function readPlugins(folder: string): Outcome<PluginPackage[]> {
  try {
    return accept(packagesIn(folder).map((root) => readPackage(root)));
  } catch (error) {
    return refuse("SETTINGS", `plugins names ${folder}, which cannot be read as a folder (${messageOf(error)}).`);
  }
}

function packagesIn(folder: string): string[] {
  return existsSync(join(folder, "plugin.json")) ? [folder] : foldersIn(folder);
}

function foldersIn(folder: string): string[] {
  return entriesOf(folder).filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
}

function entriesOf(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => !name.startsWith("."));
  return names.sort().map((name) => join(folder, name));
}

function readPackage(root: string): PluginPackage {
  const problems: string[] = [];
  const paths = [root];

  /** A link out of the package could put any of this machine's files into a prompt. */
  function has(path: string, kind: "isFile" | "isDirectory"): boolean {
    paths.push(path);
    if (!statSync(path, { throwIfNoEntry: false })?.[kind]()) return false;
    const isInside = realpathSync(path).startsWith(realpathSync(root) + sep);
    if (!isInside) problems.push(`${path} links to something outside the package, and is not read.`);
    return isInside;
  }

  function kept<Value>(outcome: Outcome<Value>): Value[] {
    if (!outcome.ok) problems.push(outcome.message);
    return outcome.ok ? [outcome.value] : [];
  }

  function referencesOf(skill: string): Record<string, string> {
    const filesIn = (folder: string, depth: number): string[] =>
      depth < 3 && has(folder, "isDirectory")
        ? entriesOf(folder).flatMap((path) =>
            TEXT_FILE.test(path) && has(path, "isFile") ? path : filesIn(path, depth + 1),
          )
        : [];
    const files = filesIn(join(skill, "references"), 0);
    if (files.length > MOST_REFERENCES)
      problems.push(`Only the first ${MOST_REFERENCES} references of ${skill} are read.`);
    return Object.fromEntries(
      files
        .slice(0, MOST_REFERENCES)
        .flatMap((file) => kept(readReference(file)).map((text) => [relative(skill, file).replaceAll(sep, "/"), text])),
    );
  }

  const [manifestFile, serversFile, skillsFolder] = [
    join(root, "plugin.json"),
    join(root, "mcp.json"),
    join(root, "skills"),
  ];
  const [manifest] = has(manifestFile, "isFile")
    ? kept(readJson(manifestFile, manifestSchema, "a name of lower-case letters, digits, hyphens and dots"))
    : kept<never>(refuse("SETTINGS", `${root} has no plugin.json, so it is no package.`));
  if (!manifest) return { name: basename(root), servers: [], skills: [], problems, paths };

  const [declared] = has(serversFile, "isFile")
    ? kept(readJson(serversFile, serversSchema, "an object under mcpServers"))
    : [];
  const folders = has(skillsFolder, "isDirectory") ? foldersIn(skillsFolder) : [];
  if (folders.length > MOST_SKILLS) problems.push(`Only the first ${MOST_SKILLS} skills of ${skillsFolder} are read.`);
  const skills = folders.slice(0, MOST_SKILLS).flatMap((folder): Skill[] => {
    const file = join(folder, "SKILL.md");
    const read = has(file, "isFile") ? kept(readSkill(file, { isPackaged: true })) : [];
    return read.map((skill) => ({ ...skill, references: referencesOf(folder) }));
  });
  return { name: manifest.name, servers: Object.keys(declared?.mcpServers ?? {}), skills, problems, paths };
}

function readJson<Value>(file: string, schema: z.ZodType<Value>, needs: string): Outcome<Value> {
  const text = readYamlText(file);
  if (!text.ok) return text;
  const parsed = schema.safeParse(parseJson(text.value));
  return parsed.success ? accept(parsed.data) : refuse("SETTINGS", `${file} must be JSON with ${needs}.`);
}

function readReference(file: string): Outcome<string> {
  const text = readYamlText(file);
  if (!text.ok || text.value.length <= LONGEST_REFERENCE) return text;
  return refuse("SETTINGS", `${file} is over ${countOf(LONGEST_REFERENCE, "character")}, and is not read.`);
}

/** Every skill, in order of name. A packaged one whose name is taken is known as `package:name`. */
export function withPackaged(own: readonly Skill[], packages: readonly PluginPackage[]): Skill[] {
  const all = new Map(own.map((skill) => [skill.name.toLowerCase(), skill]));
  for (const { name: from, skills } of packages) {
    for (const skill of skills) {
      const name = all.has(skill.name.toLowerCase()) ? `${from}:${skill.name}` : skill.name;
      all.set(name.toLowerCase(), { ...skill, name });
    }
  }
  return [...all.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
