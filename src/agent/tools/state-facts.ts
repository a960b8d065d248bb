import type { Decimal } from "decimal.js";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { Fact } from "../../facts/fact.ts";
import { valuesIn } from "../../facts/numerals.ts";
import { type ResultFact, stateFact } from "../../facts/state-fact.ts";
import type { Writer } from "../../facts/writer.ts";
import { asEvidence, type Found } from "../as-evidence.ts";
import type { AgentContext } from "../context.ts";
import type { Claim } from "../events.ts";
import { define } from "./definitions.ts";
import { findCited, inFull } from "./evidence.ts";
import { typedTextFault } from "./model-text.ts";

type Said = Pick<Claim, "evidence" | "saysRunning"> & { readonly texts: readonly string[] };

/** Each fact as claims, or why it cannot be stated. The small print of a result's scope is given once. */
export async function stateFacts(facts: readonly Fact[], w: Writer, run: AgentContext): Promise<Outcome<Claim[]>[]> {
  const stated: Outcome<Claim[]>[] = [];
  for (const fact of facts) {
    const earlier = stated.flatMap((each) => (each.ok ? each.value.flatMap(({ evidence }) => evidence) : []));
    const said =
      fact.kind === "definition"
        ? await define(fact.name ?? fact.column ?? "", w, run)
        : await ofResult({ ...fact, kind: fact.kind }, earlier, w, run);
    const claimsOf = ({ texts, ...rest }: Said) => texts.map((text) => ({ text, ...rest, checked: true, fact }));
    stated.push(said.ok ? accept(claimsOf(said.value)) : said);
  }
  return stated;
}

async function ofResult(
  fact: ResultFact,
  earlier: readonly string[],
  w: Writer,
  run: AgentContext,
): Promise<Outcome<Said>> {
  const { presentation, results } = run.journal.state();
  const name = fact.result ?? presentation?.result ?? (results.size === 1 ? [...results.keys()][0] : undefined);
  if (name === undefined) return refuse("FACT_INVALID", 'Give "result": the name of what was read.');
  const names = [...new Set([name, fact.against?.result ?? name].map((each) => inFull(each, run)))];
  const found = await findCited(names, "", run);
  if (!found.ok) return found;
  const [own, other] = found.value;
  if (!own) return refuse("FACT_INVALID", 'Give "result": the name of what was read.');
  const fault = found.value.map((each) => typedTextFault(each, run)).find(Boolean);
  if (fault) return fault;

  if (own.read.call && own.result.columns.length === 0)
    return refuse("FACT_INVALID", `${name} is text and no table. Give a passage of it in quotes.`);

  const { operations } = own.read;
  // A reading that could not be taken has no rows either, which is not the same as finding nothing.
  if (operations && (!operations.available || (fact.kind === "none" && own.result.rows.length === 0)))
    return accept({
      texts: [`The ${operations.kind} reading is ${operations.available ? "empty" : "not available"}.`],
      evidence: names,
    });
  const evidenceOf = ({ read, result }: Found) => asEvidence(read, result, run.command);
  let given: Decimal[] | undefined;
  const marks: { saysRunning?: true } = {};
  const text = stateFact(fact, evidenceOf(own), w, {
    against: other && evidenceOf(other),
    isScopeSaid: earlier.includes(own.read.name),
    isGiven: (value) => (given ??= valuesIn(run.command.question, run.note)).some((each) => each.eq(value)),
    onRunning: () => (marks.saysRunning = true),
  });
  // A forecast is several claims, one on each line.
  return text.ok
    ? accept({ texts: fact.kind === "forecast" ? text.value.split("\n") : [text.value], evidence: names, ...marks })
    : text;
}
