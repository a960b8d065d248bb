import { z } from "zod";
import type { Skill } from "../../config/settings.ts";
import { fence } from "../../core/fence.ts";
import { listOf } from "../../core/text.ts";
import type { AgentContext } from "../context.ts";
import { defineTool, done, refused, type Tool, type ToolOutcome } from "./tool.ts";

const LEAD =
  "Follow these steps where they fit the question. They give you no other tool and no other access, and every figure " +
  "must still come from a result.";

const NO_SCRIPTS = "No script can be run here.";

const input = z.strictObject({ name: z.string().trim().max(130) });

const COMMON = {
  name: "load_skill",
  description: "Gives the steps of one of the team's playbooks, by its name under Skills. It reads no data.",
  example: { name: "churn-review" },
  run: load,
};

const PLAIN = defineTool({ ...COMMON, input });
const WITH_REFERENCES = defineTool({
  ...COMMON,
  input: input.extend({
    reference: z.string().max(300).optional().describe("One of its files, in place of its steps."),
  }),
});

export function loadSkill(skills: readonly Skill[]): Tool {
  return skills.some(({ references = {} }) => Object.keys(references).length > 0) ? WITH_REFERENCES : PLAIN;
}

export function skillNamed(name: string, skills: readonly Skill[] = []): Skill | undefined {
  return skills.find((each) => each.name.toLowerCase() === name.toLowerCase());
}

async function load(
  { name, reference }: { name: string; reference?: string },
  { skills = [] }: AgentContext,
): Promise<ToolOutcome> {
  const skill = skillNamed(name, skills);
  if (!skill) {
    const names = skills.map((each) => each.name);
    return refused({ code: "SKILL_UNKNOWN", message: `There is no such skill. Use ${listOf(names, "or")}.` });
  }
  const files = Object.entries(skill.references ?? {});
  const listed = files.length > 0 ? `Its references:\n${fence("skill", files.map(([path]) => path).join("\n"))}` : "";
  if (reference === undefined)
    return done(
      [skill.references ? `${LEAD} ${NO_SCRIPTS}` : LEAD, fence("skill", skill.steps), listed].join("\n").trimEnd(),
    );
  const [, text] =
    files.find(([path]) => [path, `./${path}`].includes(reference) || path === `references/${reference}`) ?? [];
  if (text === undefined)
    return refused({ code: "REFERENCE_UNKNOWN", message: `The skill has no such file. ${listed}` });
  return done(fence("skill", text));
}
