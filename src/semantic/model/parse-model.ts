import { formatProblem, parseYamlFile, type Problem as LineProblem } from "../../config/yaml-file.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import {
  MODEL_LIMITS,
  type ModelFile,
  modelFileSchema,
  type Problem,
  type Report,
  type TableEntry,
} from "./file-schema.ts";
import { isTime } from "./metric-time.ts";
import type { Caution, Field, FilterPolicy, MaskPolicy, SemanticModel, Table } from "./model.ts";
import { reportPolicyGaps, withOtherNamesMasked } from "./policy-gaps.ts";
import { readFields } from "./read-fields.ts";
import { readJoins } from "./read-joins.ts";
import { didYouMean, pathOfField, readTable } from "./read-tables.ts";
import { checkTiming } from "./read-timing.ts";
import { toOneRoutes } from "./routes.ts";

const MOST_PROBLEMS_SHOWN = 100;

/** What a dbt project defines, and a model file adds to. */
export type Inherited = Required<Pick<SemanticModel, "tables" | "fields" | "joins" | "dbt">>;

type WithCaution = Pick<TableEntry, "caution">;

/** As much of a file as holds its cautions. */
interface Cautioned extends Pick<ModelFile, "joins"> {
  readonly tables: Record<
    string,
    WithCaution & Partial<Record<"dimensions" | "measures", Record<string, WithCaution> | null | undefined>>
  >;
}

/** Reads a model file's text. A refusal has one `path:line: cause and remedy` line for each problem. */
export function parseSemanticModel(text: string, path: string): Outcome<SemanticModel, "MODEL_INVALID"> {
  const file = parseYamlFile(text, path, modelFileSchema);
  if (!file.ok) return refuseModel(file.problems);
  const { report, located } = collectProblems(path, file.lineOf);
  const model = buildModel(file.value, path, report);
  return located().length === 0 ? accept(model) : refuseModel(located());
}

export function collectProblems(file: string, lineOf: (keys: Problem["path"]) => number) {
  const problems = new Map<string, LineProblem>();
  const report: Report = (at, message) =>
    problems.set(JSON.stringify([at, message]), { file, line: lineOf(at), message });
  return { report, located: () => [...problems.values()] };
}

export function refuseModel(problems: readonly LineProblem[]) {
  const lines = problems.toSorted((a, b) => a.line - b.line).map(formatProblem);
  const more = lines.length > MOST_PROBLEMS_SHOWN ? [`… and ${lines.length - MOST_PROBLEMS_SHOWN} more.`] : [];
  return refuse("MODEL_INVALID", [...lines.slice(0, MOST_PROBLEMS_SHOWN), ...more].join("\n"));
}

/** Goes on past a problem, so that all are found at once. The model may be used only if there are none. */
export function buildModel(
  file: ModelFile,
  path: string,
  report: Report,
  inherited?: Inherited & { readonly cautioned: Cautioned },
): SemanticModel {
  const tables = new Map<string, Table>(inherited?.tables);
  const isWithinLimits = withinLimits(file, tables.size, report);
  for (const [name, entry] of isWithinLimits ? Object.entries(file.tables) : []) {
    if (inherited?.tables.has(name)) continue;
    const twin = [...tables.keys()].find((other) => other.toLowerCase() === name.toLowerCase());
    if (twin) report(["tables", name], `"${name}" and "${twin}" differ only in case. Rename one.`);
    tables.set(name, readTable(name, entry, report));
  }
  const rest = isWithinLimits && tables.size > 0 ? file : { tables: {} };
  const fields = readFields(rest, tables, report, inherited?.fields);
  const parts = { tables, fields, joins: [...readJoins(rest, tables, report), ...(inherited?.joins ?? [])] };
  const cautions = readCautions(inherited?.cautioned ?? rest, parts, report);
  const written = { path, ...parts, ...readPolicies(rest, fields, report), cautions };
  const model = inherited ? withOtherNamesMasked({ ...written, dbt: inherited.dbt }) : written;
  if (inherited) checkRowsKept(model, inherited, report);
  checkCurrencies(model, report);
  for (const table of tables.values()) if (!inherited?.tables.has(table.name)) checkTime(model, table, report);
  checkTiming(model, report);
  reportPolicyGaps(model, report);
  return model;
}

/** A `where` takes with it the rows that join to it, which would change dbt's metrics. */
function checkRowsKept(model: SemanticModel, { tables }: Inherited, report: Report): void {
  const filtered = [...model.tables.values()].filter(({ where }) => where);
  for (const [at, { from, to, entity }] of model.joins.entries()) {
    const above = !entity && tables.has(from.name) && filtered.find((each) => toOneRoutes(model, to, each).length > 0);
    if (above)
      report(
        ["joins", at],
        `The \`where\` of ${above.name} would take rows out of dbt's metrics. Move it into its \`sql\`.`,
      );
  }
}

function withinLimits(file: ModelFile, inherited: number, report: Report): boolean {
  const entries = Object.values(file.tables);
  const fields = entries.flatMap((entry) =>
    [entry.dimensions, entry.measures].flatMap((each) => Object.keys(each ?? {})),
  );
  if (entries.length + inherited === 0)
    report(["tables"], "The model has no tables. Add one, with a dimension or a measure.");
  if (entries.length <= MODEL_LIMITS.tables && fields.length <= MODEL_LIMITS.fields) return true;
  report(
    ["tables"],
    `A model holds at most ${MODEL_LIMITS.tables} tables and ${MODEL_LIMITS.fields} fields. Split it.`,
  );
  return false;
}

function checkTime(model: SemanticModel, table: Table, report: Report): void {
  if (table.time === null) return;
  const isOwnDate = (field: Field | undefined) =>
    field?.kind === "dimension" &&
    isTime(field.type) &&
    (field.table === table || toOneRoutes(model, table, field.table).length === 1);
  if (isOwnDate(model.fields.get(table.time))) return;
  const dates = [...model.fields.values()].filter(isOwnDate).map(({ name }) => name);
  const remedy = didYouMean(table.time, dates, "Name a dimension with `type: date` or `type: timestamp`.");
  report(
    ["tables", table.name, "time"],
    `"${table.time}" is not a date of this table or of one it joins to. ${remedy}`,
  );
}

function checkCurrencies(model: SemanticModel, report: Report): void {
  for (const field of model.fields.values()) {
    if (field.kind !== "aggregate" || !field.currency || field.currency.table === field.table) continue;
    if (toOneRoutes(model, field.table, field.currency.table).length === 1) continue;
    report(
      [...pathOfField(field), "currency_column"],
      `A row of ${field.table.name} does not have exactly one row of ${field.currency.table.name}. Add a join to it, or name a column of its own.`,
    );
  }
}

function readCautions(
  file: Cautioned,
  { tables, fields, joins }: Pick<SemanticModel, "tables" | "fields" | "joins">,
  report: Report,
): Caution[] {
  const read = (part: Caution["part"], path: Problem["path"], entry: WithCaution | undefined) =>
    (entry?.caution ?? []).map(({ text, unless_with: names = [] }): Caution => {
      for (const name of names.filter((each) => !fields.has(each)))
        report(
          [...path, "caution"],
          `"${name}" is not a field. ${didYouMean(name, fields.keys(), "Define it first.")}`,
        );
      return { part, text, unlessWith: names.flatMap((name) => fields.get(name) ?? []) };
    });
  const entryOf = ({ table, kind, name }: Field) =>
    file.tables[table.name]?.[kind === "dimension" ? "dimensions" : "measures"]?.[name];
  // Joins come first, since a broken one spoils the most.
  return [
    ...joins.flatMap((join, at) => read(join, ["joins", at], file.joins?.[at])),
    ...[...tables.values()].flatMap((table) => read(table, ["tables", table.name], file.tables[table.name])),
    ...[...fields.values()].flatMap((field) => read(field, pathOfField(field), entryOf(field))),
  ];
}

function readPolicies(
  file: ModelFile,
  fields: ReadonlyMap<string, Field>,
  report: Report,
): Pick<SemanticModel, "filters" | "masks"> {
  const filters: FilterPolicy[] = [];
  const masks: MaskPolicy[] = [];
  for (const [index, { filter, by, mask, unless }] of (file.policies ?? []).entries()) {
    const path = ["policies", index];
    const isWellFormed = filter ? by && !mask && !unless : mask && !by;
    const name = filter ?? mask ?? "";
    const field = fields.get(name);
    if (!isWellFormed) {
      report(path, "Write { filter: Dimension, by: key } or { mask: Field, unless: [group] }.");
    } else if (!field) {
      report(path, `"${name}" is not a field. ${didYouMean(name, fields.keys(), "Define it first.")}`);
    } else if (!by) {
      if (masks.some((other) => other.field === field)) report(path, `${name} is masked twice. Keep one policy.`);
      masks.push({ field, unless: unless ?? [] });
    } else if (field.kind === "dimension" && (field.type === "string" || field.type === "number")) {
      filters.push({ dimension: field, by });
    } else {
      report(path, `${name} cannot filter rows by a group's values. Use a dimension of type string or number.`);
    }
  }
  return { filters, masks };
}
