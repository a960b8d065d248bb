import { distance } from "fastest-levenshtein";
import type { WorkflowName } from "../../agent/command.ts";
import { WORKFLOW_NAMES, WORKFLOWS } from "../../agent/workflows.ts";

const LEADING = /^((?:in|with)\s+[^\s:]+|[a-z-]+)\s*:\s*/i;

export interface Directions {
  readonly workflow: WorkflowName | null;
  readonly autoRun: boolean;
  /** As it was written, so it may be misspelt. */
  readonly profile: string | null;
  /** The rest, which still opens with any `in source:`. */
  readonly text: string;
}

/** Reads what may open a question, each with a colon and in any order: a workflow's word, `auto-run`, `with profile`. */
export function readLeadingWords(text: string, profiles: readonly string[] = []): Directions {
  const [whole = "", lead = ""] = LEADING.exec(text) ?? [];
  const word = lead.toLowerCase();
  const workflow = WORKFLOW_NAMES.find((name) => name === word || WORKFLOWS[name].words.includes(word));
  const namesSource = /^in\s/.test(word);
  // "With refunds: what is revenue?" names no profile, but "with thorugh:" was surely meant to.
  const named = /^with\s+(.+)/.exec(word)?.[1];
  const profile = named && profiles.some((name) => isMeant(name.toLowerCase(), named)) ? named : null;
  if (!profile && !workflow && word !== "auto-run" && !namesSource)
    return { workflow: null, autoRun: false, profile, text };

  const rest = readLeadingWords(text.slice(whole.length), profiles);
  return {
    workflow: workflow ?? rest.workflow,
    autoRun: word === "auto-run" || rest.autoRun,
    profile: profile ?? rest.profile,
    text: namesSource ? whole + rest.text : rest.text,
  };
}

/** Short names are one slip away from too many real words: "fast" from "last". */
function isMeant(name: string, written: string): boolean {
  return distance(name, written) <= (name.length > 5 ? 1 : 0);
}

const REMEMBER = /^(?:in\s+[\p{L}\p{N}_.-]+\s*:\s*)?remember(?:\s+(?:this|that))?\s*[:：]([^]*)$/iu;

/** What follows `remember:`, on one line, and without invisible characters, so that an admin sees all that a model will. */
export function noteIn(text: string): string | null {
  const [, note] = REMEMBER.exec(text.trim()) ?? [];
  return (
    note
      ?.replace(/(?!\s|\u200C|\u200D|\uFE0F)[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, "")
      .replace(/\s+/g, " ")
      .trim() ?? null
  );
}
