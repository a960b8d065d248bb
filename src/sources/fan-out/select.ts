import type { Node, SelectStmt, WithClause } from "libpg-query";
import { checkAggregate } from "./aggregates.ts";
import type { Analysis, Ctes, Fact, Member, Rows } from "./analysis.ts";
import { assume } from "./conditions.ts";
import { readFrom } from "./from-clause.ts";
import { clauseFacts, outputsOf } from "./outputs.ts";
import { keylessMember, unknownRows } from "./table-rows.ts";
import { callsIn, functionName, nodesIn } from "./tree.ts";

const STEPS_PER_NODE = 50;
const AGGREGATE =
  /^(?:sum|total|avg|count|min|max|every|mode|corr|any_value|group_concat|\w+_agg|(?:bool|bit|var|covar|regr|percentile|json_group)_\w+|variance|stddev\w*)$/;

/** Checks the aggregates of a query and of all the queries inside it, and describes the rows that it returns. */
export function readQuery(analysis: Analysis, query: Node | undefined, outer: Ctes, alias: string): Rows {
  if (!query || !("SelectStmt" in query)) return unknownRows(analysis, alias);
  const select = query.SelectStmt;
  analysis.spend(STEPS_PER_NODE);
  const ctes = ctesOf(analysis, select.withClause, outer);
  const subquery = (inner: Node | undefined, sees: Ctes, name: string) => readQuery(analysis, inner, sees, name);
  if (select.larg && select.rarg) {
    for (const arm of [select.larg, select.rarg]) subquery({ SelectStmt: arm }, ctes, alias);
    return unknownRows(analysis, alias);
  }

  const nodes = nodesIn(
    [select.targetList, select.fromClause, select.whereClause, select.havingClause],
    (node) => "RangeSubselect" in node,
  );
  analysis.spend(nodes.length * STEPS_PER_NODE);
  for (const node of nodes) if ("SelectStmt" in node) subquery(node, ctes, "a subquery");
  if (select.valuesLists) return unknownRows(analysis, alias);

  const scope = readFrom({ analysis, ctes, subquery }, select.fromClause);
  assume(analysis, scope, select.whereClause, analysis.premises);
  const outputs = outputsOf(analysis, scope, select);
  const factsOf = (clause: readonly Node[] = []) => clauseFacts(analysis, scope, outputs, clause);
  const groups = factsOf(select.groupClause);
  const calls = callsIn([select.targetList, select.havingClause, select.sortClause]);
  const isGrouped =
    select.groupClause !== undefined || calls.some((call) => !call.over && AGGREGATE.test(functionName(call)));
  // A window over groups sees each group once.
  for (const call of calls) if (!call.over || !isGrouped) checkAggregate(analysis, { scope, select, groups }, call);

  if (select.groupClause?.some((item) => "GroupingSet" in item)) return unknownRows(analysis, alias);
  const keys = isGrouped ? [groups] : [];
  if (select.distinctClause) {
    const on = select.distinctClause.filter((item) => Object.keys(item).length > 0);
    keys.push(on.length > 0 ? factsOf(on) : outputs.columns.map(({ fact }) => fact));
  }
  if (takesOneRow(select)) keys.push([]);
  const rows = { ...outputs, members: scope.members, summarised: scope.summarised };
  return keys.length === 0 ? rows : summary(analysis, rows, keys, alias);
}

function ctesOf(analysis: Analysis, clause: WithClause | undefined, outer: Ctes): Ctes {
  let ctes = outer;
  for (const node of clause?.ctes ?? []) {
    if (!("CommonTableExpr" in node)) continue;
    analysis.spend(ctes.size);
    const definition = node.CommonTableExpr;
    const name = definition.ctename ?? "";
    const sees = clause?.recursive ? new Map(ctes).set(name, null) : ctes;
    ctes = new Map(ctes).set(name, { definition, sees });
  }
  return ctes;
}

function takesOneRow({ limitCount }: SelectStmt): boolean {
  return limitCount !== undefined && "A_Const" in limitCount && limitCount.A_Const.ival?.ival === 1;
}

/** Rows that are unique by each of `keys`, whatever was joined to make them. */
function summary(analysis: Analysis, rows: Rows, keys: readonly (readonly Fact[])[], alias: string): Rows {
  const row = analysis.newFact();
  const facts = rows.columns.map(({ fact }) => fact);
  const member: Member = {
    ...keylessMember(row, alias),
    table: rows.members[0]?.table ?? alias,
    isSummary: true,
    columns: new Set(facts),
    recurring: new Set(keys.flat()),
    hasKeys: true,
  };
  analysis.premises.rules.push(
    { given: [row], gives: [...facts, ...keys.flat()] },
    ...keys.map((key) => ({ given: key, gives: [row] })),
  );
  return {
    columns: rows.columns.map((column) => ({ ...column, owners: [member] })),
    unlisted: rows.unlisted && { fact: row, owners: [member] },
    members: [member],
    summarised: [...rows.members, ...rows.summarised],
  };
}
