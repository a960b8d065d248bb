import { z } from "zod";
import { fence } from "../../core/fence.ts";
import { memoise } from "../../core/memoise.ts";
import { ENGINES } from "../../engines/engines.ts";
import { describeModel, SPEC_GUIDE } from "../../semantic/catalogue/describe-model.ts";
import type { AgentContext } from "../context.ts";
import { contextOn, recordUse } from "../other-sources.ts";
import { definedSection } from "../prefix.ts";
import { refused, type Tool, waysOn } from "./tool.ts";

const SOURCE = { source: z.string().max(100).optional() };
const named = z.looseObject(SOURCE);

const widened = (schema: z.ZodType) => (schema instanceof z.ZodObject ? schema.extend(SOURCE) : schema);

// Made once, since a schema that is new must be compiled, and written out for the prompt, again.
const formsOf = memoise((tool: Tool) => ({ alone: withSource(tool, false), amongOthers: withSource(tool, true) }));

/** A tool that takes `source`. It is offered if any source allows it, so each call is checked against the one it names. */
export function onAnySource(tool: Tool, { others }: Pick<AgentContext, "others">): Tool {
  return formsOf(tool)[others.length > 0 ? "amongOthers" : "alone"];
}

function withSource(tool: Tool, showsSource: boolean): Tool {
  const shown = tool.shownAs ?? tool.input;
  return {
    ...tool,
    input: widened(tool.input),
    shownAs: showsSource ? widened(shown) : shown,
    identity(input, run) {
      const own = tool.identity?.(input, run);
      const { source, stage } = named.parse(input);
      return own && (source || stage) ? JSON.stringify([source, stage, own]) : (own ?? "");
    },
    async run(input, run, call) {
      const { source, ...rest } = named.parse(input);
      const there = await contextOn(source, run);
      if (!there.ok) return refused(there);
      if (tool.needs && !waysOn(there.value)[tool.needs]) return refused(notThere(tool, there.value));
      const { onOther } = there.value;
      if (!onOther) return tool.run(rest, run, call);

      const isFirst = !run.journal.state().otherSources.some((use) => use.source === onOther);
      await recordUse(onOther, false, run);
      const outcome = await tool.run(rest, there.value, call);
      // The run goes on without a source that is down, and the model says what is missing.
      const effect = outcome.effect?.kind === "source-failed" ? undefined : outcome.effect;
      return {
        ...outcome,
        effect,
        text: [outcome.text, ...(isFirst ? introduction(there.value, run) : [])].join("\n"),
      };
    },
  };
}

function notThere({ name, needs }: Tool, { source }: AgentContext) {
  return needs === "sql"
    ? { code: "SQL_NOT_ALLOWED", message: `${name} cannot be used on ${source.name}. Use run_query there.` }
    : { code: "NO_SEMANTIC_MODEL", message: `${source.name} has no defined metrics. Use run_read_query there.` };
}

/** What the prompt says of the run's own source, but for the catalogue, which inspect_schema gives. */
function introduction(there: AgentContext, own: AgentContext): string[] {
  const { source, semantics, sqlAllowed, note, sourceSettings } = there;
  const { name, promptHints } = ENGINES[source.dialect];
  const zone = sourceSettings.timeZone ? ` Timestamps that carry no zone are in ${sourceSettings.timeZone}.` : "";
  return [
    ...(sqlAllowed ? [`${source.name} is ${name}. ${promptHints}${zone}`] : []),
    ...(semantics && !own.semantics ? [SPEC_GUIDE] : []),
    ...(semantics ? [`Its defined metrics, to be preferred:\n${fence("fields", describeModel(semantics.model))}`] : []),
    ...(semantics && sqlAllowed ? definedSection(semantics, there) : []),
    ...(note ? [`What the team's words mean there:\n${fence("note", note)}`] : []),
  ];
}
