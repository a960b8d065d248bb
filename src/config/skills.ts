import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { countOf, listOf, messageOf } from "../core/text.ts";
import type { Skill } from "./settings.ts";
import { formatProblem, parseYamlFile, readYamlText } from "./yaml-file.ts";

const MOST_SKILLS = 50;
const LONGEST_DESCRIPTION = 1_024;
const LONGEST_STEPS = 16_000;
/** The operator cannot split what somebody else wrote. */
const LONGEST_PACKAGED_STEPS = 40_000;

const FRONT_MATTER = /^(\s*)---[ \t]*\n([^]*?\n)??---[ \t]*(?:\n|$)/;
const FORM = "Start the file with a line of ---, then name: and description:, then another line of ---.";

function headingSchema(sources: readonly string[]) {
  const source = z.string().refine((name) => sources.includes(name), `must be ${listOf(sources, "or") || "a source"}.`);
  return z.strictObject({
    name: z
      .string()
      .regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u, "must be at most 64 letters, digits, _ and -, as in churn-review."),
    description: z.string().trim().min(1).max(LONGEST_DESCRIPTION),
    sources: z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(source).min(1).optional()),
    "allowed-tools": z.unknown().optional(),
    // Other agents read these, so that one file can serve several. Here they have no effect.
    license: z.unknown().optional(),
    compatibility: z.unknown().optional(),
    metadata: z.unknown().optional(),
  });
}

/** Reads `NAME/SKILL.md` for each folder in `folder`, in order of name. A refusal lists every problem, one on each line. */
export function readSkills(folder: string, sources: readonly string[]): Outcome<Skill[]> {
  let paths: string[];
  try {
    paths = skillsIn(folder).files;
  } catch (error) {
    return refuse("SETTINGS", `skills names ${folder}, which cannot be read as a folder (${messageOf(error)}).`);
  }
  if (paths.length > MOST_SKILLS)
    return refuse("SETTINGS", `${folder} holds ${paths.length} skills, and the limit is ${MOST_SKILLS}.`);

  const skills = new Map<string, Skill>();
  const problems: string[] = [];
  for (const path of paths) {
    const skill = readSkill(path, { sources, earlier: skills });
    if (skill.ok) skills.set(path, skill.value);
    else problems.push(skill.message);
  }
  if (problems.length > 0) return refuse("SETTINGS", problems.join("\n"));
  return accept([...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1)));
}

/** Links are followed, because a mounted folder is made of them. */
function skillsIn(folder: string): { folders: string[]; files: string[] } {
  const inside = readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const folders = [folder, ...inside];
  const files = folders.flatMap((each) =>
    readdirSync(each).flatMap((name) => (name.toLowerCase() === "skill.md" ? [join(each, name)] : [])),
  );
  return { folders, files };
}

/** What changes when a skill is added, edited or removed. */
export function skillPaths(folder: string): string[] {
  try {
    return Object.values(skillsIn(folder)).flat();
  } catch {
    return [folder];
  }
}

interface Reading {
  readonly sources?: readonly string[];
  /** By their files. */
  readonly earlier?: ReadonlyMap<string, Skill>;
  /** It was written for any agent, and so may have keys that only others know. */
  readonly isPackaged?: boolean;
}

export function readSkill(
  file: string,
  { sources = [], earlier = new Map(), isPackaged = false }: Reading,
): Outcome<Skill> {
  const read = readYamlText(file);
  if (!read.ok) return read;
  const failure = (line: number, message: string) => refuse("SETTINGS", formatProblem({ file, line, message }));
  const text = read.value.replaceAll(/\r\n?/g, "\n");
  const [whole, blank = "", yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined) return failure(1, `A skill needs a name and a description. ${FORM}`);

  // The dashes become a blank line, so that lines are counted as in the file.
  const schema = isPackaged
    ? headingSchema([])
        .extend({
          sources: z
            .unknown()
            .optional()
            .transform(() => undefined),
        })
        .loose()
    : headingSchema(sources);
  const heading = parseYamlFile(`${blank}\n${yaml}`, file, schema, accept);
  if (!heading.ok) return refuse("SETTINGS", heading.problems.map(formatProblem).join("\n"));
  const { name, description, sources: only } = heading.value;
  const [twin] = [...earlier].find(([, skill]) => skill.name.toLowerCase() === name.toLowerCase()) ?? [];
  if (twin) return failure(heading.lineOf(["name"]), `${twin} has this name too. Rename one.`);

  const steps = text.slice(whole.length).trim();
  const line = whole.trimEnd().split("\n").length + 1;
  if (steps === "") return failure(line, "The skill has no steps. Write them below the second line of ---.");
  const longest = isPackaged ? LONGEST_PACKAGED_STEPS : LONGEST_STEPS;
  if (steps.length > longest) {
    const limit = longest.toLocaleString("en-US");
    return failure(
      line,
      `The steps have ${countOf(steps.length, "character")}, and the limit is ${limit}. Split the skill.`,
    );
  }
  // Any other name is a tool of the agent that the skill was written for, such as Read.
  const needs =
    JSON.stringify(heading.value["allowed-tools"] ?? "")
      .replaceAll("\\n", " ")
      .match(/\bmcp__[\w.*-]+/g) ?? undefined;
  return accept({ name, description: description.replace(/\s+/g, " "), steps, sources: only, needs });
}
