import { parse } from "libpg-query";
import type { Catalogue } from "../source.ts";
import { type Analysis, type Fact, type Finding, noPremises } from "./analysis.ts";
import { readQuery } from "./select.ts";

const MOST_STEPS = 1_000_000;

/** A statement that does not parse has no findings. One that takes too much work has those found until then. */
export async function findFanOuts(catalogue: Catalogue, sql: string, fold: Analysis["fold"]): Promise<Finding[]> {
  const parsed = await parse(sql).catch(() => null);
  const analysis = startAnalysis(catalogue, fold);
  try {
    readQuery(analysis, parsed?.stmts?.[0]?.stmt, new Map(), "the result");
  } catch (error) {
    // The stack running out is a RangeError too.
    if (!(error instanceof RangeError)) throw error;
  }
  return analysis.findings;
}

function startAnalysis(catalogue: Catalogue, fold: Analysis["fold"]): Analysis {
  const meanings = new Map<string, Fact>();
  let facts = 0;
  let steps = 0;
  return {
    catalogue,
    fold,
    premises: noPremises(),
    findings: [],
    newFact(meaning) {
      if (meaning === undefined) return `#${++facts}`;
      const fact = meanings.get(meaning) ?? `#${++facts}`;
      meanings.set(meaning, fact);
      return fact;
    },
    spend(more) {
      steps += more;
      if (steps > MOST_STEPS) throw new RangeError("The statement is too intricate to check for repeated rows.");
    },
  };
}
