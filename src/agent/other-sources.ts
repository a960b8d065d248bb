import { fence } from "../core/fence.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { listOf, shorten } from "../core/text.ts";
import type { AgentContext, OtherSource } from "./context.ts";
import type { Read } from "./events.ts";

const LONGEST_DESCRIPTION = 300;

/** For a run's opening. */
export function otherSourcesPassage(own: string, others: readonly OtherSource[]): string[] {
  if (others.length === 0) return [];
  const lines = others.map(({ terms, description, hasSemantics, sqlAllowed }) => {
    const ways = listOf([...(hasSemantics ? ["defined metrics"] : []), ...(sqlAllowed ? ["SQL"] : [])]);
    return `${terms.source} (${ways})${description ? `: ${shorten(description, LONGEST_DESCRIPTION)}` : ""}`;
  });
  const looking = [
    ...(others.some(({ hasSemantics }) => hasSemantics) ? ["search_fields"] : []),
    ...(others.some(({ sqlAllowed }) => sqlAllowed) ? ["inspect_schema"] : []),
  ];
  const lead =
    `Your source is ${own}. Where the question needs what it lacks, give a tool one of these as source: look first, with ` +
    `${listOf(looking, "or")}, then read each source by itself, and join the results with combine.`;
  return [`${lead}\n${fence("sources", lines.join("\n"))}`];
}

/** Records that a run draws on another source, before it does. False where it may not. */
export async function recordUse(source: string, covered: boolean, { others, journal }: AgentContext): Promise<boolean> {
  const other = others.find(({ terms }) => terms.source === source);
  const known = journal.state().otherSources.find((use) => use.source === source);
  if (other && (!known || (covered && !known.covered)))
    await journal.record({ type: "source-used", ...other.terms, covered });
  return other !== undefined;
}

/** The run as it stands on one of its sources, by default its own. */
export async function contextOn<Run extends AgentContext>(name: string | undefined, run: Run): Promise<Outcome<Run>> {
  const sameName = (source: string) => source.toLowerCase() === name?.toLowerCase();
  const other =
    run.others.find(({ terms }) => terms.source === name) ??
    (name === run.source.name ? undefined : run.others.find(({ terms }) => sameName(terms.source)));
  if (!other) {
    if (name === undefined || sameName(run.source.name)) return accept(run);
    const names = listOf([run.source.name, ...run.others.map(({ terms }) => terms.source)], "or");
    return refuse("SOURCE_UNKNOWN", `There is no source ${JSON.stringify(shorten(name, 60))} here. Use ${names}.`);
  }
  const opened = await other.open();
  if (!opened.ok) return refuse("SOURCE_UNAVAILABLE", `The source ${other.terms.source} cannot be read now.`);
  const { command } = run;
  const ceilings = { ...command.ceilings, statementMs: opened.value.sourceSettings.statementSeconds * 1_000 };
  return accept({ ...run, ...opened.value, onOther: other.terms.source, command: { ...command, ceilings } });
}

/** The same for all the sources behind a result that another run read. */
export async function recordUses(read: Read, run: AgentContext): Promise<boolean> {
  for (const { source, covered } of [read, ...(read.inputs ?? [])])
    if (source && !(await recordUse(source, covered, run))) return false;
  return true;
}
