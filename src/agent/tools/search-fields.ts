import { z } from "zod";
import { fence } from "../../core/fence.ts";
import { searchFields } from "../../semantic/catalogue/search-fields.ts";
import { semanticsOf } from "../context.ts";
import { defineTool, done } from "./tool.ts";

export const searchFieldsTool = defineTool({
  name: "search_fields",
  description:
    "Finds, by their words, defined measures and dimensions that the prompt leaves out. For a dimension's values, " +
    "project it with run_query.",
  input: z.strictObject({ query: z.string().min(1).max(300), kind: z.enum(["dimension", "measure"]).optional() }),
  needs: "semantics",
  example: { query: "refund reason", kind: "dimension" },
  async run({ query, kind }, run) {
    return done(fence("fields", searchFields(semanticsOf(run).model, query, kind).text));
  },
});
