import { z } from "zod";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { visible } from "../../facts/numerals.ts";
import type { AgentContext } from "../context.ts";
import type { Claim } from "../events.ts";
import { findResult, inFull } from "./evidence.ts";

export const quotesSchema = z
  .array(z.strictObject({ result: z.string().max(40), text: z.string().trim().min(1).max(500) }))
  .max(8)
  .describe("Passages of another system's reply, word for word.");

const tidy = (text: string) => visible(text).replace(/\s+/g, " ");

/** A passage may not begin or end inside a word or a number, since "12" is not what "-120" says. */
const BEGINS_INSIDE = /(?:[\p{L}\p{N}]\0[\p{L}\p{N}]|[-−+]\0\p{N}|\p{N}[.,:/]\0\p{N})/u;
const ENDS_INSIDE = /(?:[\p{L}\p{N}]\0[\p{L}\p{N}]|\p{N}\0[-.,:/]\p{N}|\p{N}\0%)/u;

export function isPassageOf(passage: string, whole: string): boolean {
  const around = (at: number) => `${whole.slice(Math.max(0, at - 2), at)}\0${whole.slice(at, at + 2)}`;
  for (let at = whole.indexOf(passage); at >= 0 && passage !== ""; at = whole.indexOf(passage, at + 1)) {
    if (!BEGINS_INSIDE.test(around(at)) && !ENDS_INSIDE.test(around(at + passage.length))) return true;
  }
  return false;
}

/** The server names who said it, so the claim is true whether or not the passage is. */
export async function quote(asked: z.infer<typeof quotesSchema>[number], run: AgentContext): Promise<Outcome<Claim>> {
  const found = await findResult(inFull(asked.result, run), run);
  if (!found.ok) return found;
  const { read, result } = found.value;
  if (!read.call) return refuse("FACT_INVALID", `${read.name} is not another system's reply. Use a fact.`);
  const passage = tidy(asked.text).trim();
  const texts = [result.said ?? "", ...result.rows.flat().filter((cell) => typeof cell === "string")];
  return texts.some((text) => isPassageOf(passage, tidy(text)))
    ? accept({ text: `${read.call.server}: “${passage}”`, evidence: [read.name], checked: true })
    : refuse("FIGURE_NOT_IN_EVIDENCE", `${read.name} does not hold these words. Copy a passage exactly.`);
}
