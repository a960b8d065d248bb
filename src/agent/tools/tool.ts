import { z } from "zod";
import { fence } from "../../core/fence.ts";
import { memoise } from "../../core/memoise.ts";
import type { ResultSet } from "../../core/result-set.ts";
import type { ToolDefinition } from "../../models/model.ts";
import type { Effect } from "../events.ts";
import type { AgentContext } from "../context.ts";

/** What a call came to: `text` is for the model, and the rest is for the ledger. */
export interface ToolOutcome {
  /** Null on success. */
  readonly code: string | null;
  readonly text: string;
  readonly effect?: Effect;
  readonly result?: ResultSet;
  readonly databaseMs?: number;
}

export interface ToolSpec<Input> {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /** The schema that the model is shown, where `run` applies a part of it itself, for better errors. */
  readonly shownAs?: z.ZodType;
  /** The ways of reading the source that a run must have, or have alone, to be offered it. */
  readonly needs?: "sql" | "semantics" | "only-sql" | "only-semantics" | "both";
  /** Shown to the model after the description. */
  readonly example: Input;
  /** It is another system's. That gives its definition, and gets its input exactly as the model wrote it. */
  readonly foreign?: boolean;
  /** Every call uses up a result name, even one that fails. */
  readonly reads?: boolean;
  /** What makes two calls the same call, where that is looser than equal input. */
  identity?(input: Input, run: AgentContext): string;
  run(input: Input, run: AgentContext, call: CallFacts): Promise<ToolOutcome>;
}

export interface CallFacts {
  /** The name that a read's result gets. */
  readonly resultName: string;
  readonly fingerprint: string;
}

/** Input reaches `run` only after it has passed the tool's own schema. */
export type Tool = ToolSpec<unknown>;

/** Which of the tools' needs a source meets. */
export function waysOn({ sqlAllowed, semantics }: { readonly sqlAllowed: boolean; readonly semantics: unknown }) {
  const modelled = Boolean(semantics);
  return {
    sql: sqlAllowed,
    semantics: modelled,
    "only-sql": !modelled,
    "only-semantics": !sqlAllowed,
    both: sqlAllowed && modelled,
  };
}

export function defineTool<Input>(spec: ToolSpec<Input>): Tool {
  return spec;
}

const jsonSchemaOf = memoise((schema: z.ZodType) =>
  z.toJSONSchema(schema, {
    io: "input",
    // Rules that a model keeps unasked, or could not count its way to, would be paid for in every request.
    override({ jsonSchema: rules }) {
      if (rules.minLength === 1) delete rules.minLength;
      if (rules.minItems === 1) delete rules.minItems;
      if ((rules.maxLength ?? 0) >= 200) delete rules.maxLength;
      if ((rules.maxItems ?? 0) >= 10) delete rules.maxItems;
      if ((rules.maximum ?? 0) >= 1_000) delete rules.maximum;
      if (rules.additionalProperties === false) delete rules.additionalProperties;
    },
  }),
);

export const definitionOf = memoise((tool: Tool): ToolDefinition => ({
  name: tool.name,
  description: `${tool.description}\nExample: ${JSON.stringify(tool.example)}`,
  inputSchema: jsonSchemaOf(tool.shownAs ?? tool.input),
}));

/** The call has no reply yet. It is made again once the asker has decided. */
export const WAITS: ToolOutcome = { code: "WAITS", text: "" };

export function done(text: string, effect?: Effect): ToolOutcome {
  return { code: null, text, effect };
}

export function refused({ code, message }: { code: string; message: string }, effect?: Effect): ToolOutcome {
  return { code, text: `${code}: ${message}`, effect };
}

/** A refusal whose message quotes names or cells from the database, and so goes inside a fence. */
export function refusedOverData(
  refusal: { code: string; message: string },
  lead: string,
  effect?: Effect,
): ToolOutcome {
  return refused({ code: refusal.code, message: `${lead}\n${fence("problem", refusal.message)}` }, effect);
}
