import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { chartSpecSchema } from "../../../charts/spec.ts";
import { tidyInput } from "../../agent/tidy-input.ts";
import { isDeeper } from "../../core/json.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { countOf, shorten } from "../../core/text.ts";
import { problemWith } from "../../runs/admission/screen-question.ts";
import type { DirectCall, DirectJob } from "../../runs/job.ts";
import { SPEC_GUIDE } from "../../semantic/catalogue/describe-model.ts";
import { changeInputSchema } from "../../semantic/change/change-input.ts";
import { querySpecSchema } from "../../semantic/spec/query-spec.ts";
import { MCP_LIMITS } from "./limits.ts";
import { replySchema } from "./reply.ts";

const MOST_ISSUES = 6;
const LONGEST_LABEL = 500;

/** What a call asks for. */
export interface Wish {
  readonly text: string;
  readonly source?: string;
  readonly thread?: string;
  readonly job?: DirectJob;
}

export interface McpTool {
  readonly listing: Tool;
  read(input: unknown): Outcome<Wish>;
}

interface Definition<Input> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /** The schema that a client is shown, where the planner applies a part of it, for better errors. */
  readonly shownAs?: z.ZodType;
  wish(input: Input): Wish;
}

const source = z.string().max(100).optional().describe("The database, where there are several");
const queryInput = z.strictObject({ spec: z.unknown(), chart: chartSpecSchema.optional(), source });

export const MCP_TOOLS: readonly McpTool[] = [
  define({
    name: "ask",
    title: "Ask a question of the data",
    description:
      "Asks Footnote's analyst a question in plain words. It finds the data, and replies with claims whose every figure " +
      "was computed from a query, the rows, the queries and often a chart. Quote its figures as they are, and pass on " +
      "its notices. It can take a minute, and may cost a call of Footnote's own model.",
    input: z.strictObject({
      question: z.string().describe("One question, of at most 4,000 characters"),
      source,
      thread: z.string().max(200).optional().describe("The thread of an earlier reply, to ask a follow-up"),
    }),
    wish: ({ question, ...rest }) => ({ text: question, ...rest }),
  }),
  define({
    name: "search_fields",
    title: "Find defined metrics",
    description:
      "Finds the team's defined measures and dimensions by words in their names, synonyms and descriptions, for use in " +
      "run_query and explain_change. With no query it lists them all, with the team's calendar and notes: start there.",
    input: z.strictObject({
      query: z.string().trim().max(300).optional(),
      kind: z.enum(["dimension", "measure"]).optional().describe("Narrows a query"),
      source,
    }),
    wish: ({ source: named, ...input }) =>
      direct({ tool: input.query ? "search_fields" : "list_fields", input }, named),
  }),
  define({
    name: "run_query",
    title: "Query defined metrics",
    description:
      "Runs a query spec over the defined metrics, and gives the rows and, with chart, a picture. Footnote writes the " +
      "SQL and picks the joins, so totals are never inflated. To see a dimension's values, project it. Example: " +
      '{"spec":{"projections":[{"field":"Region"},{"field":"Revenue","order_by":"desc"}]}}',
    input: queryInput,
    shownAs: queryInput.extend({ spec: querySpecSchema.describe(SPEC_GUIDE) }),
    wish: ({ source: named, spec, chart }) => direct({ tool: "run_query", input: { spec }, chart }, named),
  }),
  define({
    name: "explain_change",
    title: "Explain a change",
    description:
      "For why a defined measure rose, fell or changed. Compares a period with an earlier one across every dimension, " +
      "and gives the members that stand out beyond chance, with a waterfall chart. It finds where a change happened, " +
      'never its cause. Example: {"measure":"Revenue","period":"last_month"}',
    input: changeInputSchema.extend({ source }),
    wish: ({ source: named, ...input }) => direct({ tool: "explain_change", input }, named),
  }),
];

function direct(call: DirectCall, named: string | undefined): Wish {
  return {
    text: shorten(`${call.tool} ${JSON.stringify(call.input)}`, LONGEST_LABEL),
    source: named,
    job: { kind: "direct", call },
  };
}

function define<Input>(definition: Definition<Input>): McpTool {
  const { name, title, description, input, shownAs = input } = definition;
  const jsonSchema = (schema: z.ZodType) =>
    z.toJSONSchema(schema, { io: "input", target: "draft-2020-12" }) as Tool["inputSchema"];
  return {
    listing: {
      name,
      title,
      description,
      inputSchema: jsonSchema(shownAs),
      outputSchema: jsonSchema(replySchema),
      annotations: { title, readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    },
    read(untidy) {
      const given = tidyInput(untidy);
      if (isDeeper(given, MCP_LIMITS.inputDepth) || Buffer.byteLength(JSON.stringify(given)) > MCP_LIMITS.inputBytes) {
        const limits = `${countOf(MCP_LIMITS.inputBytes, "byte")} and ${countOf(MCP_LIMITS.inputDepth, "level")}`;
        return refuse("INPUT_TOO_LARGE", `The input may have ${limits} of nesting. Send a simpler one.`);
      }
      const parsed = input.safeParse(given);
      if (!parsed.success) {
        const issues = parsed.error.issues
          .slice(0, MOST_ISSUES)
          .map(({ path, message }) => shorten(path.length > 0 ? `${path.join(".")}: ${message}` : message, 300));
        return refuse("INPUT_INVALID", `${issues.join("; ")}. Mend this and call ${name} again.`);
      }
      const wish = definition.wish(parsed.data);
      return problemWith(wish.text.trim()) ?? accept(wish);
    },
  };
}
