import { z } from "zod";
import { namesAskedFor } from "../schema-evidence.ts";
import { checkText } from "./model-text.ts";
import { defineTool, done, refusedOverData } from "./tool.ts";

export const decline = defineTool({
  name: "decline",
  description:
    "Ends the run without an answer. not_in_data: say what is missing and what the data does have. ambiguous: ask " +
    "which reading is meant, and give the readings as options, which become buttons. It cannot carry findings.",
  input: z.strictObject({
    reason: z.enum(["not_in_data", "ambiguous"]),
    message: z.string().trim().min(1).max(1_500),
    options: z
      .array(z.string().trim().min(1).max(200))
      .max(6)
      .optional()
      .describe(
        "Short labels, best under 40 characters: readings of the question, or questions that the data can answer.",
      ),
  }),
  example: {
    reason: "ambiguous",
    message: "Best by which measure?",
    options: ["Most revenue", "Most orders"],
  },
  async run({ reason, message, options }, run) {
    const checked = [message, ...new Set(options)].map((text) =>
      checkText("remark", text, run, { otherNames: namesAskedFor(text, run.command.question) }),
    );
    const problem = checked.find((outcome) => !outcome.ok);
    if (problem) {
      const what = problem.code === "NAME_NOT_IN_SCHEMA" ? "names that the catalogue lacks" : "unchecked figures";
      return refusedOverData(problem, `A decline cannot carry ${what}. Send it again without them.`);
    }
    const [said = message, ...offered] = checked.flatMap((outcome) => (outcome.ok ? [outcome.value] : []));
    return done("Declined.", { kind: "declined", decline: { reason, message: said, options: offered } });
  },
});
