import type { Analysis, Fact, Member, Premises, Rows } from "./analysis.ts";

export interface Join {
  readonly analysis: Analysis;
  readonly rows: Rows;
  readonly premises: Premises;
}

/** All that follows from `facts` by keys and equalities. */
export function consequences({ analysis, premises }: Join, facts: Iterable<Fact>): Set<Fact> {
  const known = new Set(facts);
  let waiting = premises.rules;
  for (let before = -1; before < known.size;) {
    before = known.size;
    analysis.spend(waiting.length + known.size);
    waiting = waiting.filter(({ given, gives }) => {
      if (!given.every((fact) => known.has(fact))) return true;
      for (const fact of gives) known.add(fact);
      return false;
    });
  }
  return known;
}

/**
 * A member of which the keys show several rows for one set of `facts`. A join about which they show nothing gets the
 * benefit of the doubt: it is taken to find one row, and the search goes on beyond it.
 */
export function manySide(join: Join, facts: Iterable<Fact>): Member | undefined {
  const { analysis, rows, premises } = join;
  const everyone = [...rows.members, ...rows.summarised];
  const identifiers = new Set(everyone.flatMap((member) => [...member.identifiers]));
  const links = premises.links.flatMap(([left, right]) => [
    { own: left, other: right },
    { own: right, other: left },
  ]);

  for (let known = consequences(join, facts); ;) {
    analysis.spend(everyone.length * (links.length + premises.singled.length + premises.nulls.length));
    const reached = everyone.flatMap((member) => {
      const by = links.filter(
        ({ own, other }) => member.columns.has(own) && !member.columns.has(other) && known.has(own),
      );
      if (known.has(member.row) || by.length === 0) return [];
      const recurs = by.every(({ own, other }) => member.recurring.has(own) || identifiers.has(other));
      // Only the empty side of an outer join has a null there.
      const isAbsent = premises.nulls.some((fact) => member.neverNull.has(fact) || by.some(({ own }) => own === fact));
      const isSingled = premises.singled.some((fact) => member.columns.has(fact));
      return [{ member, isMany: member.hasKeys && recurs && !isAbsent && !isSingled }];
    });
    const doubtful = reached.filter(({ isMany }) => !isMany).map(({ member }) => member.row);
    if (doubtful.length === 0) return reached.find(({ member }) => rows.members.includes(member))?.member;
    known = consequences(join, [...known, ...doubtful]);
  }
}
