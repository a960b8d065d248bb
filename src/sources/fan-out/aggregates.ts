import type { FuncCall, Node, SelectStmt } from "libpg-query";
import {
  type Analysis,
  type Fact,
  type Finding,
  type Measure,
  type Member,
  noPremises,
  type Premises,
  type Rows,
  type Scope,
} from "./analysis.ts";
import { assume } from "./conditions.ts";
import { partitionFacts } from "./outputs.ts";
import { columnName, functionName, uncast } from "./tree.ts";
import { columnsIn, valueOf } from "./values.ts";

const MEASURES = new Map<string, Measure>([
  ["sum", "sum"],
  ["total", "sum"],
  ["avg", "avg"],
  ["count", "count"],
]);

interface Block {
  readonly scope: Scope;
  readonly select: SelectStmt;
  readonly groups: readonly Fact[];
}

/** Records a finding if `call` takes in one row several times within one group. */
export function checkAggregate(analysis: Analysis, { scope, select, groups }: Block, call: FuncCall): void {
  const kind = MEASURES.get(functionName(call));
  if (!kind || (kind === "count" && call.agg_distinct) || scope.members.length < 2) return;
  const [argument] = call.args ?? [];
  const owners = argument ? valueOf(analysis, scope, argument).owners : [];
  const group = call.over ? partitionFacts(analysis, scope, select, call.over) : groups;
  const join = joinUnder(analysis, scope, [call.agg_filter, argument && soleCondition(argument)]);

  const settled = consequences(join, group);
  const isOnePerGroup = owners.every(({ row }) => settled.has(row));
  // The mean of copies of one value is that value.
  if (kind === "avg" && isOnePerGroup) return;
  if (call.agg_distinct) {
    // Values that hold their row's key differ from row to row, so DISTINCT drops only the copies.
    const told = consequences(join, [...group, ...columnsIn(scope, argument).map(({ fact }) => fact)]);
    if (owners.every(({ row }) => told.has(row))) return;
  }
  const [one] = owners;
  // Nobody counts a customer for each customer to learn that there is one: it is a way to write count(*).
  if (!one || (kind === "count" && isOnePerGroup)) {
    analysis.findings.push(...pairsCounted(join, group));
    return;
  }
  const many = manySide(join, [...group, ...owners.map(({ row }) => row)]);
  if (!many) return;
  const isDistinct = call.agg_distinct === true;
  analysis.findings.push({ kind, one: finest(join, owners) ?? one, many, column: columnName(argument), isDistinct });
}

/** The condition of a CASE that stands for a FILTER. */
function soleCondition(argument: Node): Node | undefined {
  const node = uncast(argument);
  if (!("CaseExpr" in node)) return undefined;
  const { arg, args: [arm, ...others] = [], defresult } = node.CaseExpr;
  if (!arm || !("CaseWhen" in arm) || others.length > 0 || (defresult && !("A_Const" in defresult))) return undefined;
  const { expr } = arm.CaseWhen;
  return arg ? { A_Expr: { kind: "AEXPR_OP", name: [{ String: { sval: "=" } }], lexpr: arg, rexpr: expr } } : expr;
}

function joinUnder(analysis: Analysis, scope: Scope, conditions: readonly (Node | undefined)[]): Join {
  const own = noPremises();
  for (const condition of conditions) assume(analysis, scope, condition, own);
  const { rules, links, nulls, singled } = analysis.premises;
  const premises = {
    rules: [...rules, ...own.rules],
    links: [...links, ...own.links],
    nulls: [...nulls, ...own.nulls],
    singled: [...singled, ...own.singled],
  };
  return { analysis, rows: scope, premises };
}

function finest(join: Join, owners: readonly Member[]): Member | undefined {
  return owners.find((owner) => {
    const known = consequences(join, [owner.row]);
    return owners.every(({ row }) => known.has(row));
  });
}

/** Nothing if some member has one row for each row of the join: then it is that member's rows that are counted. */
function pairsCounted(join: Join, group: readonly Fact[]): Finding[] {
  const manySides = new Map<Member, Member>();
  for (const member of join.rows.members) {
    const many = manySide(join, [...group, member.row]);
    if (!many || isPairedWithItself(join, member, many)) return [];
    manySides.set(member, many);
  }
  const mutual = [...manySides].find(([one, many]) => manySides.get(many) === one);
  const [one, many] = mutual ?? [...manySides].at(-1) ?? [];
  return one && many ? [{ kind: "pairs", one, many }] : [];
}

// "Bought together" joins order lines to order lines, and means to count pairs.
function isPairedWithItself({ premises }: Join, one: Member, many: Member): boolean {
  const joins = (link: readonly Fact[], member: Member) => link.some((fact) => member.recurring.has(fact));
  return one.table === many.table && premises.links.some((link) => joins(link, one) && joins(link, many));
}

interface Join {
  readonly analysis: Analysis;
  readonly rows: Rows;
  readonly premises: Premises;
}

/** All that follows from `facts` by keys and equalities. */
function consequences({ analysis, premises }: Join, facts: Iterable<Fact>): Set<Fact> {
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
function manySide(join: Join, facts: Iterable<Fact>): Member | undefined {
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
