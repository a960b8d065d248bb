import type { SemanticModel } from "../../semantic/model/model.ts";
import type { Calendar } from "../../semantic/spec/periods.ts";
import { isName, type Term } from "../lexicon/find-terms.ts";
import { type Word, wordSet } from "../text/words.ts";
import type { Clause } from "./clause.ts";
import { either, type Input, type Parser } from "./combinators.ts";
import { comparisonRule } from "./comparisons.ts";
import { closingRule, linkRule, openingRule } from "./courtesies.ts";
import { filterRule } from "./filters.ts";
import { groupRule } from "./groups.ts";
import { metricRule } from "./metrics.ts";
import { notingYear, periodRule } from "./periods.ts";
import { rankingRule } from "./rankings.ts";
import { viewRule, widenRule } from "./views.ts";

/** A question is any number of phrases from each of these in turn. Within one, their order is free. */
const STAGES: readonly Parser<Clause[]>[] = [
  openingRule,
  either(
    metricRule,
    groupRule,
    rankingRule,
    filterRule,
    notingYear(either(periodRule, comparisonRule)),
    viewRule,
    widenRule,
    linkRule,
  ),
  closingRule,
];

const MOST_PARSES = 400;

/** In capitals these are places or departments, whether or not the data has them. */
const CODES = wordSet("US IT ME");

interface Parsed {
  /** Every way to account for all the words. Null where there are too many to weigh. */
  readonly parses: readonly (readonly Clause[])[] | null;
  /** The first word that no reading from the start gets past. */
  readonly stuckAt: number;
}

export function parseQuestion(
  words: readonly Word[],
  terms: readonly Term[],
  model: SemanticModel,
  calendar: Calendar,
): Parsed {
  const names = terms.filter((term) => term.to - term.from > 1 && isName(term));
  const isShouted = words.every(({ raw }) => raw === raw.toUpperCase());
  const input: Input = {
    words,
    terms: words.map((_, at) => terms.filter(({ from }) => from === at)),
    free: words.map(
      ({ raw }, at) => (isShouted || !CODES.has(raw)) && !names.some(({ from, to }) => from <= at && at < to),
    ),
    model,
    calendar,
  };

  const known = new Map<string, ReadonlyMap<string, Clause[]>>();
  const progress = { stuckAt: 0, overflowed: false };
  const parsesFrom = (stage: number, at: number): ReadonlyMap<string, Clause[]> => {
    const rule = STAGES[stage];
    if (!rule) return new Map(at === words.length ? [["", []]] : []);
    const cached = known.get(`${stage} ${at}`);
    if (cached) return cached;
    progress.stuckAt = Math.max(progress.stuckAt, at);
    const parses = new Map(parsesFrom(stage + 1, at));
    for (const { value: clauses, next } of rule(input, at)) {
      const rests = parsesFrom(stage, next);
      const key = rests.size > 0 ? clauses.map(identify).join("") : "";
      for (const [restKey, rest] of progress.overflowed ? [] : rests) parses.set(key + restKey, [...clauses, ...rest]);
      progress.overflowed ||= parses.size > MOST_PARSES;
    }
    known.set(`${stage} ${at}`, parses);
    return parses;
  };
  const parses = [...parsesFrom(0, 0).values()];
  return { parses: progress.overflowed ? null : parses, stuckAt: progress.stuckAt };
}

/** Text that is equal for equal clauses, with fields and tables by name. */
function identify(clause: Clause): string {
  return JSON.stringify(clause, (_, part: unknown) =>
    typeof part === "object" && part !== null && "description" in part && "name" in part ? part.name : part,
  );
}
