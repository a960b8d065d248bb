import { DateTime } from "luxon";
import { fence } from "../core/fence.ts";
import { fiscalName, fiscalYearInWords } from "../core/fiscal-year.ts";
import type { ResultSet } from "../core/result-set.ts";
import { shorten } from "../core/text.ts";
import { packCatalogue } from "../sources/pack-catalogue.ts";
import { pastedStatements } from "../sources/pasted-statement.ts";
import { searchCatalogue } from "../sources/search-catalogue.ts";
import { describeTables } from "./describe-tables.ts";
import type { Openings, Read } from "./events.ts";
import { type FewValues, NO_VALUES } from "./few-values.ts";
import { otherSourcesPassage } from "./other-sources.ts";
import { previewResult } from "./result-preview.ts";
import { eventsOf, resultName, type StoredResult } from "./run-state.ts";
import type { AgentCommand } from "./command.ts";
import type { AgentContext } from "./context.ts";
import { othersIn, workflowOf } from "./workflows.ts";
import { workspacePassage } from "./workspace/describe-held.ts";

const RELEVANT_TABLES = 6;
const RELEVANT_BYTES = 6_000;
const HISTORY_BYTES = 20_000;
const EARLIER_RESULT_BYTES = 2_000;
const LONGEST_EARLIER_TEXT = 1_500;
const LONGEST_REMARK = 400;

const UNATTENDED =
  "This question runs on a schedule, and nobody can answer you. Do not ask or offer options: take the most usual " +
  "reading, and state it in assumptions.";

const FISCAL_SPECS =
  "In a spec, truncate and extract take fiscal_quarter and fiscal_year, and periods include FY2025, FY2025-Q3, " +
  "this_ or last_ with fiscal_quarter or fiscal_year, fiscal_year_to_date and last_4_fiscal_quarters.";

const IN_HAND =
  "This query was too slow for an ordinary read, and has now been run for you. Present and report from its result.";

/** An earlier run in the thread, cut down to what this asker may see. */
export interface Exchange {
  readonly question: string;
  readonly reply: string;
  /** False where it ran in another thread, whose result names mean something else here. */
  readonly citable: boolean;
  readonly results: readonly { readonly read: Read; readonly result: ResultSet; readonly showSql: boolean }[];
}

export interface Circumstances {
  readonly askerName: string | null;
  /** Oldest first. */
  readonly history: readonly Exchange[];
  readonly remarks: readonly { readonly author: string; readonly text: string }[];
  /** Passages on how similar questions were answered, fenced already. */
  readonly examples?: readonly string[];
  readonly values?: FewValues;
  /** Earlier results that `history` does not show, and the tables of attached files. */
  readonly held?: readonly Read[];
  readonly files?: readonly Read[];
  readonly firstResult: number;
  /** Results that were read for the run before the model was called. */
  readonly inHand: readonly StoredResult[];
  /** The part of the question that this stage of a deep run is for. */
  readonly assignment?: string;
}

/** The first message of a run: everything that differs from one question to the next. */
export function openingsFor(run: AgentContext, circumstances: Circumstances): Openings {
  const { command } = run;
  const { askerName, history, remarks, examples = [], values = NO_VALUES, firstResult, inHand } = circumstances;
  const now = DateTime.fromISO(command.now, { zone: command.timeZone, locale: "en-US" });
  const { tools } = workflowOf(command);
  const naming =
    tools.includes("compose_report") && command.stage !== "report"
      ? `Your next result will be ${resultName(command, firstResult)}. `
      : "";
  const start = [
    `It is ${now.toFormat("cccc yyyy-MM-dd HH:mm")} in ${command.timeZone}. Reckon periods from this, not from the database's clock.`,
    ...fiscalLines(now, run),
    ...(command.unattended ? [UNATTENDED] : []),
    ...(run.sqlAllowed && tools.includes("inspect_schema") ? relevantTables(run) : []),
    ...values.passages,
    ...(tools.includes("inspect_schema")
      ? otherSourcesPassage(run.source.name, othersIn(workflowOf(command), run))
      : []),
  ];
  const end = [
    ...inHand.flatMap(({ read, result }) =>
      result ? [IN_HAND, describeQuery(read), previewResult(read.name, result)] : [],
    ),
    ...unreadFiles(run),
    ...(askerName ? [fence("asker", shorten(askerName, 100))] : []),
    `${naming}The question:\n${fence("question", command.question)}`,
    ...(circumstances.assignment ? [circumstances.assignment] : []),
    ...(tools.includes("compare_plans") ? pastedIn(command) : []),
  ];
  const said = remarks.map(({ author, text }) => `${shorten(author, 60)}: ${shorten(text, LONGEST_REMARK)}`);
  const thread = [
    ...earlierExchanges(history, command.timeZone),
    ...(said.length > 0 ? [`What people said in this thread:\n${fence("thread", said.join("\n"))}`] : []),
  ];
  const { held = [], files = [] } = circumstances;
  return {
    opening: [...start, ...examples, ...thread, ...workspacePassage([...files, ...held]), ...end].join("\n\n"),
    shortOpening: [...start, ...workspacePassage(files), ...end].join("\n\n"),
    ...(values.covered.length > 0 && { coveredValues: values.covered }),
  };
}

function unreadFiles({ journal }: AgentContext): string[] {
  const unread = eventsOf(journal.state(), "attached").flatMap((event) => event.unread);
  const lead = "You cannot see these attachments, and the reader is told so. Do not guess at what they hold:";
  return unread.length > 0 ? [`${lead}\n${fence("unread", unread.join("\n"))}`] : [];
}

export function fiscalLines(now: DateTime, { fiscalYear, semantics }: AgentContext): string[] {
  if (!fiscalYear) return [];
  const calendar =
    `The team has a fiscal year: ${fiscalYearInWords(now, fiscalYear)}, and this is ${fiscalName(now, "quarter", fiscalYear)}. ` +
    `A year or quarter is a calendar one unless the question or the team's definitions make it fiscal. Say in assumptions which you took.`;
  return [semantics ? `${calendar} ${FISCAL_SPECS}` : calendar];
}

function pastedIn({ question }: AgentCommand): string[] {
  const statements = pastedStatements(question).map((sql) => fence("sql", sql));
  return statements.length > 0 ? [["Its SQL, with the chat's formatting undone:", ...statements].join("\n")] : [];
}

function relevantTables({ command: { question }, catalogue }: AgentContext): string[] {
  const { complete, described } = packCatalogue(catalogue);
  if (complete) return [];
  const tables = searchCatalogue(catalogue, question, RELEVANT_TABLES).filter(
    ({ reference }) => !described.has(reference),
  );
  if (tables.length === 0) return [];
  return [`Further tables that match the question:\n${fence("schema", describeTables(tables, RELEVANT_BYTES))}`];
}

function earlierExchanges(history: readonly Exchange[], zone: string): string[] {
  const kept: string[] = [];
  let left = HISTORY_BYTES;
  for (const exchange of history.toReversed()) {
    const text = describeExchange(exchange, zone);
    left -= Buffer.byteLength(text);
    if (left < 0 && kept.length > 0) break;
    kept.unshift(text);
  }
  if (kept.length === 0) return [];
  const lead =
    "Earlier in this thread, oldest first. The question may build on it. You may cite or present these results by " +
    "name, as they were when they were read. Read again where the question needs other rows, or is about the present.";
  return [lead, ...kept];
}

function describeExchange({ question, reply, results, citable }: Exchange, zone: string): string {
  const short = (text: string) => shorten(text, LONGEST_EARLIER_TEXT);
  return [
    fence("earlier", `Question: ${short(question)}\nReply: ${short(reply)}`),
    ...results.flatMap(({ read, result, showSql }) => [
      `Read at ${DateTime.fromISO(read.at, { zone, locale: "en-US" }).toFormat("yyyy-MM-dd HH:mm")}:`,
      previewResult(citable ? read.name : "Its result, which cannot be cited", result, EARLIER_RESULT_BYTES),
      ...(read.warnings.length + read.notes.length > 0
        ? [fence("notes", short([...read.warnings, ...read.notes].join("\n")))]
        : []),
      ...(read.spec || showSql ? [describeQuery(read)] : []),
    ]),
  ].join("\n");
}

/** A combined result's comes with those of its inputs. */
export function describeQuery({ spec, sql, source, uses, inputs = [] }: Read): string {
  const query = fence(spec ? "spec" : "sql", shorten(spec ? JSON.stringify(spec) : sql, LONGEST_EARLIER_TEXT));
  const behind = inputs.flatMap((input) => (input.kind === "file" ? [] : `${input.name}: ${describeQuery(input)}`));
  return [...(uses ? ["By combine:"] : source ? [`From ${source}:`] : []), query, ...behind].join("\n");
}
