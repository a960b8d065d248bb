import { type Alias, type JoinExpr, type Node, parse, type SelectStmt, type WithClause } from "libpg-query";
import type { Catalogue } from "../source.ts";
import type { Token } from "../tokenize.ts";
import { checkAggregate } from "./aggregates.ts";
import {
  type Analysis,
  type Column,
  type Ctes,
  type Fact,
  type Finding,
  type Member,
  noPremises,
  type Rows,
  type Scope,
} from "./analysis.ts";
import { assume, equate } from "./conditions.ts";
import { clauseFacts, outputsOf } from "./outputs.ts";
import { ALL_GROUPS, respell } from "./respell.ts";
import { keylessMember, tableRows, unknownRows } from "./table-rows.ts";
import { callsIn, columnName, functionName, namesIn, nodesIn } from "./tree.ts";
import { columnNamed } from "./values.ts";

const MOST_STEPS = 1_000_000;

/** A statement that does not parse has no findings. One that takes too much work has those found until then. */
export async function findFanOuts(
  catalogue: Catalogue,
  tokens: readonly Token[],
  fold: Analysis["fold"],
): Promise<Finding[]> {
  const read = async (roughly: boolean) => parse(respell(tokens, fold, roughly));
  const parsed = await read(false)
    .catch(() => read(true))
    .catch(() => null);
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

const STEPS_PER_NODE = 50;
const AGGREGATE =
  /^(?:sum|total|avg|count|min|max|every|mode|corr|any_value|group_concat|median|uniq\w*|quantile\w*|arg_?m(?:in|ax)|approx_\w+|listagg|grouparray|\w+_agg|(?:bool|bit|var|covar|regr|percentile|json_group)_\w+|variance|stddev\w*)$/;

/** Checks the aggregates of a query and of all the queries inside it, and describes the rows that it returns. */
function readQuery(analysis: Analysis, query: Node | undefined, outer: Ctes, alias: string): Rows {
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
  const groups = factsOf(groupsOf(select));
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

/** GROUP BY ALL means the outputs that hold no aggregate. */
function groupsOf({ groupClause = [], targetList = [] }: SelectStmt): Node[] {
  if (columnName(groupClause[0]) !== ALL_GROUPS) return groupClause;
  return targetList
    .flatMap((target) => ("ResTarget" in target && target.ResTarget.val) || [])
    .filter((output) => !callsIn(output).some((call) => call.over || AGGREGATE.test(functionName(call))));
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

interface Level {
  readonly analysis: Analysis;
  readonly ctes: Ctes;
  subquery(query: Node | undefined, ctes: Ctes, alias: string): Rows;
}

const NOTHING: Scope = { columns: [], members: [], summarised: [], ranges: [] };

function readFrom(level: Level, items: readonly Node[] = []): Scope {
  return items.reduce((scope, item) => beside(level, scope, readItem(level, item)), NOTHING);
}

function readItem(level: Level, item: Node | undefined): Scope {
  if (!item) return NOTHING;
  if ("JoinExpr" in item) return readJoin(level, item.JoinExpr);
  if ("RangeTableSample" in item) return readItem(level, item.RangeTableSample.relation);
  if ("RangeSubselect" in item) {
    const { subquery, alias } = item.RangeSubselect;
    return named(level.subquery(subquery, level.ctes, alias?.aliasname ?? "a subquery"), alias);
  }
  if ("RangeVar" in item) {
    const { schemaname, relname = "", alias = { aliasname: relname } } = item.RangeVar;
    const name = alias.aliasname ?? relname;
    const cte = schemaname === undefined ? level.ctes.get(relname) : undefined;
    if (cte === undefined) return named(tableRows(level.analysis, item.RangeVar, name), alias, schemaname);
    if (cte === null) return named(unknownRows(level.analysis, name), alias);
    const { ctequery, aliascolnames } = cte.definition;
    return named(renamed(level.subquery(ctequery, cte.sees, name), aliascolnames), alias);
  }
  const alias = "RangeFunction" in item ? item.RangeFunction.alias : undefined;
  return named(unknownRows(level.analysis, alias?.aliasname ?? "a function"), alias);
}

function readJoin(level: Level, join: JoinExpr): Scope {
  const { analysis } = level;
  const [left, right] = [readItem(level, join.larg), readItem(level, join.rarg)];
  const both = beside(level, left, right);
  assume(analysis, both, join.quals, analysis.premises);

  const shared = join.isNatural
    ? left.columns.map(({ name }) => name).filter((name) => right.columns.some((column) => column.name === name))
    : namesIn(join.usingClause);
  const merged = shared.flatMap((name): Column[] => {
    const [ofLeft, ofRight] = [columnNamed(left, name), columnNamed(right, name)];
    if (!ofLeft || !ofRight) return [];
    equate(ofLeft, ofRight, analysis.premises);
    return [{ name, fact: ofLeft.fact, owners: [...ofLeft.owners, ...ofRight.owners] }];
  });
  const joined = { ...both, columns: [...merged, ...both.columns.filter(({ name }) => !shared.includes(name))] };
  return join.alias ? named(joined, join.alias) : joined;
}

function beside({ analysis }: Level, left: Scope, right: Scope): Scope {
  analysis.spend(left.columns.length + right.columns.length + left.members.length);
  return {
    columns: [...left.columns, ...right.columns],
    unlisted: left.unlisted ?? right.unlisted,
    members: [...left.members, ...right.members],
    summarised: [...left.summarised, ...right.summarised],
    ranges: [...left.ranges, ...right.ranges],
  };
}

function named(rows: Rows, alias: Alias | undefined, schema?: string): Scope {
  const shown = renamed(rows, alias?.colnames);
  return { ...shown, ranges: [{ ...shown, alias: alias?.aliasname ?? "", schema }] };
}

function renamed(rows: Rows, list: readonly Node[] | undefined): Rows {
  const names = namesIn(list);
  return { ...rows, columns: rows.columns.map((column, index) => ({ ...column, name: names[index] ?? column.name })) };
}
