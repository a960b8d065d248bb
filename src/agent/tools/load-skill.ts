import { z } from "zod";
import { fence } from "../../core/fence.ts";
import { listOf } from "../../core/text.ts";
import { defineTool, done, refused } from "./tool.ts";

const LEAD =
  "Follow these steps where they fit the question. They give you no other tool and no other access, and every figure " +
  "must still come from a result.";

export const loadSkill = defineTool({
  name: "load_skill",
  description: "Gives the steps of one of the team's playbooks, by its name under Skills. It reads no data.",
  input: z.strictObject({ name: z.string().trim().max(100) }),
  example: { name: "churn-review" },
  async run({ name }, { skills = [] }) {
    const skill = skills.find((each) => each.name.toLowerCase() === name.toLowerCase());
    if (skill) return done(`${LEAD}\n${fence("skill", skill.steps)}`);
    const names = skills.map((each) => each.name);
    return refused({ code: "SKILL_UNKNOWN", message: `There is no such skill. Use ${listOf(names, "or")}.` });
  },
});
