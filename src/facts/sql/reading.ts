import { labelFor } from "../../../charts/labels.ts";
import { type Account, accountOf, type GistLine, inGist } from "../../core/account.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { capitalised, listOf, shorten } from "../../core/text.ts";
import { choicesIn, type Condition } from "./conditions.ts";
import { type Selection, selectionOf } from "./filters.ts";
import { originsOf } from "./origins.ts";
import { outputOf, referenceOf, type Select, selectsIn, type Sift, siftsIn } from "./select.ts";
import { parse } from "./statement-shape.ts";
import type { Statement } from "./statement.ts";
import { is } from "./tree.ts";
import { plainName, Words } from "./words.ts";

const LONGEST_LINE = 300;
const MOST_LINES = 24;
/** These conditions matter least to a reader, so they come last. */
const HOUSEKEEPING = /\b(?:test|deleted|archived|demo)\b/i;
const COMBINED: Readonly<Record<string, string | GistLine>> = {
  union: "Several queries' rows are put together",
  except: "Rows that another query finds are left out",
  intersect: inGist("Only rows that another query also finds are kept"),
};
const SIFTS: Record<Sift, string> = {
  limit: "Only the rows that a limit in a subquery keeps",
  sample: "Only a sample of the rows",
  condition: "Only where a further condition holds",
};

const unwrapped = (text: string) => text.replace(/^\(([^()]*)\)$/, "$1");

/** How an ad-hoc statement was read, in plain words and from its text alone: one sentence for each part. */
export function statementReading(statement: Statement, today: string): Account {
  const { result } = statement;
  const [select, words, origins] = [parse(statement), new Words(today), originsOf(statement)];
  const [all, selection] = [selectsIn(select), selectionOf(statement)];
  const columns = result.columns.flatMap((name, at): GistLine | [] => {
    const label = result.labels?.[at] ?? labelFor(name);
    const output = outputOf(select, at, name);
    const typed = result.rows.filter(
      (row) => typeof row[at] === "string" && origins[at]?.texts.includes(row[at]),
    ).length;
    const isMade = origins[at]?.read === false || (typed > 0 && typed === result.rows.length);
    const isCalendar = /date|timestamp/.test(result.types[at] ?? "");
    if (isCalendar && isMade) return [];
    const computed = output ? words.value(output.select, output.expression) : "";
    const how = /^\(.* if /.test(computed) ? `: ${computed.slice(1, -1)}` : "";
    if (isMade || typed > 0)
      return {
        column: name,
        text: `${label}: ${isMade ? "" : "partly "}typed into the query${how || ", not read from the data"}`,
      };
    if (!output) return [];
    const text = unwrapped(computed);
    const reference = referenceOf(output.expression);
    if ([text, labelFor(reference?.name ?? "")].some((own) => own.toLowerCase() === label.toLowerCase())) return [];
    return {
      column: name,
      text: `${label}: ${text}${select.branches.length > 0 ? ", in the first of the queries" : ""}`,
    };
  });
  const lines = [
    ...columns,
    ...all
      .flatMap((each) => conditionLines(each, words, each !== select))
      .sort((a, b) => Number(HOUSEKEEPING.test(a)) - Number(HOUSEKEEPING.test(b)))
      .map(inGist),
    ...(select.groups.length > 0 ? [`Grouped by ${words.groups(select)}`] : []),
    ...[...words.terms].map(([term, text]) => `${term} stands for ${text}`),
    // Where its tables are results, their names would tell a reader nothing.
    ...(statement.tables ? [] : tableLines(all)),
    ...all.flatMap(({ branches }) => branches.map(({ operator }) => COMBINED[operator] ?? "")),
    ...[...siftsIn(select, selection.cut)].map((sift) => inGist(SIFTS[sift])),
    ...limitLines(selection, result, select, words),
  ];
  const { reading, gist } = accountOf(
    lines,
    (line) => `${shorten(capitalised(line.replace(/\s+/g, " ")), LONGEST_LINE)}.`,
  );
  if (reading.length <= MOST_LINES) return { reading, gist };
  const kept = reading.slice(0, MOST_LINES - 1);
  return {
    reading: [...kept, "The query has more to it than this."],
    gist: gist.filter(({ text }) => kept.includes(text)),
  };
}

/** A subquery's conditions may bear on only some of the figures, and so may those of a join that keeps all rows. */
function conditionLines(select: Select, words: Words, isInner: boolean): string[] {
  const [first] = select.sources;
  const lead = isInner && first?.table ? `From ${plainName(first.table)}, only` : "Only";
  const said = (clause: Select["where"], start: string, isJoin = false) =>
    choicesIn(select, clause, words.today)
      .filter((condition) => !isJoin || !isEquality(condition))
      .map((condition) => `${start} where ${unwrapped(words.condition(select, condition))}`);
  return [
    ...said(select.where, lead),
    ...select.sources.flatMap(({ on, table, isOptional }) =>
      said(on, isOptional && table ? `From ${plainName(table)}, only` : lead, true),
    ),
    ...said(select.having, `${lead} groups`),
  ];
}

function isEquality({ kind, subject }: Condition): boolean {
  return kind === "other" && subject.some((node) => is(node, "=")) && !subject.some((node) => is(node, "or"));
}

function tableLines(selects: readonly Select[]): string[] {
  const sources = selects.flatMap((select) => select.sources).filter(({ table }) => table !== "");
  const names = (isOptional: boolean) => [
    ...new Set(sources.filter((each) => each.isOptional === isOptional).map(({ table }) => plainName(table))),
  ];
  const [first, ...joined] = names(false);
  const optional = names(true).filter((name) => name !== first && !joined.includes(name));
  const parts = [
    ...(joined.length > 0 ? [`${selects.length > 1 ? "with" : "joined to"} ${listOf(joined)}`] : []),
    ...(optional.length > 0 ? [`with ${listOf(optional)} where there is a match`] : []),
  ];
  return first ? [[`Read from ${first}`, ...parts].join(", ")] : [];
}

function limitLines(
  { cut, isFirstRows }: Selection,
  result: ResultSet,
  select: Select,
  words: Words,
): (string | GistLine)[] {
  const [key] = select.order;
  if (!cut) return [];
  if (!key || !isFirstRows) return ["A limit may have left rows out"];
  const at =
    key.expression[0]?.kind === "number"
      ? Number(key.expression[0].value) - 1
      : result.columns.findIndex((name) => name.toLowerCase() === referenceOf(key.expression)?.name.toLowerCase());
  const by =
    result.labels?.[at] ?? (at >= 0 ? plainName(result.columns[at] ?? "") : words.value(select, key.expression));
  const count = result.rows.length;
  return [
    inGist(
      `Only the first ${count === 1 ? "row" : `${count.toLocaleString("en-US")} rows`} by ${by}, ${key.descends ? "highest" : "lowest"} first`,
    ),
  ];
}
