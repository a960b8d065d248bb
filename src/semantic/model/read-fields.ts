import type { ValueFormat } from "../../core/result-set.ts";
import { type DimensionEntry, type MeasureEntry, MODEL_LIMITS, type ModelFile, type Report } from "./file-schema.ts";
import { isSameSql } from "./expression.ts";
import { currencyClash, formulaOf, leavesOf, movedBack, substitute, termCount, typeOf } from "./formula.ts";
import { impliedDimension } from "./metric-time.ts";
import type { Aggregate, Derived, Dimension, Field, Formula, Measure, Table } from "./model.ts";
import { type Mention, parseFormula } from "./parse-formula.ts";
import { didYouMean, readExpression, readWhere } from "./read-tables.ts";
import { readBalance, readConversion } from "./read-timing.ts";
import { parseDottedName } from "./sql-name.ts";

interface Declared<Entry> {
  readonly name: string;
  readonly table: Table;
  readonly entry: Entry;
  readonly path: readonly string[];
}

type CurrencyOf = (own: Table, text: string, path: readonly string[]) => Dimension;

const MOST_FORMULA_DEPTH = 20;
const OF_AGGREGATES = [
  "agg",
  "percentile",
  "sql",
  "where",
  "where_label",
  "scale",
  "type",
  "balance",
  "per",
  "accumulate",
  "currency_column",
] as const;

export function readFields(
  file: ModelFile,
  tables: ReadonlyMap<string, Table>,
  report: Report,
  inherited: ReadonlyMap<string, Field> = new Map(),
): Map<string, Field> {
  const declared = <Entry>(section: string, entriesOf: (table: Table) => Record<string, Entry> | null | undefined) =>
    [...tables.values()].flatMap((table) =>
      Object.entries(entriesOf(table) ?? {}).map(([name, entry]) => {
        return { name, table, entry, path: ["tables", table.name, section, name] };
      }),
    );
  const dimensions = declared("dimensions", ({ name }) => file.tables[name]?.dimensions);
  const measures = declared("measures", ({ name }) => file.tables[name]?.measures);
  checkNames([...dimensions, ...measures], report);
  const read = dimensions.map((each) => readDimension(each, report));
  const taken = new Set([...inherited.values(), ...dimensions, ...measures].map(({ name }) => name.toLowerCase()));

  /** The dimension that the file has for the column, or else a new one, so that specs can filter by it. */
  const currencyOf: CurrencyOf = (own, text, path) => {
    const [qualifier, column, more] = parseDottedName(text) ?? [];
    const table = (column && !more && tables.get(qualifier?.text ?? "")) || own;
    const sql = readExpression(text, table, path, report);
    const isTwin = (each: Dimension) => each.table === table && each.type === "string" && isSameSql(each.sql, sql);
    const twin = read.find(isTwin);
    if (twin) return twin;
    let name = taken.has("currency") ? `${table.name} Currency` : "Currency";
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${table.name} Currency ${count}`;
    const implied = { ...impliedDimension(name, table, sql, "string"), values: true };
    taken.add(name.toLowerCase());
    read.push(implied);
    return implied;
  };
  const all = readMeasures(measures, currencyOf, inherited, report);
  return new Map([...inherited.values(), ...read, ...all].map((field) => [field.name, field]));
}

function checkNames(fields: readonly Declared<unknown>[], report: Report): void {
  const owners = new Map<string, Table>();
  for (const { name, table, path } of fields) {
    if (!/^[^\p{Cc}[\]]+$/u.test(name) || name !== name.trim() || name.length > MODEL_LIMITS.fieldNameLength) {
      const most = MODEL_LIMITS.fieldNameLength;
      report(path, `Name a field on one line, in at most ${most} characters, without square brackets or outer spaces.`);
    }
    const owner = owners.get(name.toLowerCase());
    if (owner) report(path, `"${name}" is already a field of ${owner.name}. Names are unique in a model: rename one.`);
    else owners.set(name.toLowerCase(), table);
  }
}

export function readCommon(
  { name, table, entry, path }: Declared<Partial<DimensionEntry> | MeasureEntry>,
  report: Report,
) {
  const { currency, format: style = currency ? "currency" : "number" } = entry;
  if (currency && style !== "currency") report([...path, "currency"], "`currency` needs `format: currency`.");
  const plain: ValueFormat | null = style === "number" ? null : { style };
  return {
    name,
    table,
    description: entry.description ?? null,
    synonyms: entry.synonyms ?? [],
    hidden: entry.hidden ?? false,
    format: currency ? ({ style: "currency", currency: currency.toUpperCase() } as const) : plain,
  };
}

function readDimension(declared: Declared<DimensionEntry>, report: Report): Dimension {
  const { table, entry, path } = declared;
  const { type = "string", values = false } = entry;
  const common = readCommon(declared, report);
  if (common.format && type !== "number") report(path, "Only a number takes a `format`. Add `type: number`.");
  return {
    ...common,
    kind: "dimension",
    type,
    values,
    sql: readExpression(entry.sql, table, [...path, "sql"], report),
  };
}

function readAggregate(declared: Declared<MeasureEntry>, currencyOf: CurrencyOf, report: Report): Aggregate {
  const { table, entry, path } = declared;
  const { agg = "count", type = "number", scale = null, draft = false, percentile, currency_column: currency } = entry;
  const sql = entry.sql === "*" ? undefined : entry.sql;
  const expression = (text: string, key: string) => readExpression(text, table, [...path, key], report);
  if (!entry.agg) {
    report(
      path,
      "A measure needs `agg` (count, count_distinct, sum, avg, min, max, median or percentile) or `formula`.",
    );
  }
  if (!sql && agg !== "count") report(path, `\`agg: ${agg}\` needs \`sql\`: the column or expression to aggregate.`);
  if (type !== "number" && (!/^(?:min|max)$/.test(agg) || type === "boolean" || scale || entry.format)) {
    report([...path, "type"], "`type` is for the min or max of text or dates, with no `scale` or `format`. Remove it.");
  }
  if (type !== "number" && entry.balance === "average")
    report([...path, "balance"], `A ${type} has no average. Write closing or opening.`);
  if ((agg === "percentile") !== (percentile !== undefined)) {
    report(path, "`agg: percentile` and `percentile` go together: write `agg: percentile, percentile: 0.9`.");
  }
  const common = readCommon(declared, report);
  const isAmount = type === "number" && !agg.startsWith("count") && (entry.format ?? "currency") === "currency";
  if (currency && (entry.currency || !isAmount)) {
    const remedy = entry.currency ? "Remove it or `currency`" : "Remove it from a count, or from another `format`";
    report([...path, "currency_column"], `\`currency_column\` is for amounts in each row's own currency. ${remedy}.`);
  }
  return {
    ...common,
    ...(currency && { format: { style: "currency" } }),
    kind: "aggregate",
    agg: agg === "median" ? "percentile" : agg,
    fraction: agg === "median" ? 0.5 : (percentile ?? null),
    type,
    scale,
    draft,
    sql: sql ? expression(sql, "sql") : null,
    ...readWhere(entry, table, path, report),
    balance: readBalance(entry, table, path, report),
    conversion: null,
    currency: currency ? currencyOf(table, currency, [...path, "currency_column"]) : null,
    earlier: [],
  };
}

function readMeasures(
  all: readonly Declared<MeasureEntry>[],
  currencyOf: CurrencyOf,
  inherited: ReadonlyMap<string, Field>,
  report: Report,
): Measure[] {
  const byName = new Map(all.map((declared) => [declared.name.toLowerCase(), declared]));
  const done = new Map<Declared<MeasureEntry>, Measure>();

  function read(declared: Declared<MeasureEntry>, before: readonly string[]): Measure {
    const measure = done.get(declared) ?? readAnew(declared, [...before, declared.name]);
    done.set(declared, measure);
    return measure;
  }

  function readAnew(declared: Declared<MeasureEntry>, trail: readonly string[]): Measure {
    const { entry, table, path } = declared;
    if (!entry.formula && !entry.conversion) return readAggregate(declared, currencyOf, report);
    const kind = entry.formula ? "formula" : "conversion";
    const stray = [...OF_AGGREGATES, "conversion" as const].find((key) => key !== kind && entry[key] !== undefined);
    if (stray) report([...path, stray], `A ${kind} takes no \`${stray}\`. Put it on a measure that the ${kind} uses.`);
    const named = (name: string, at: readonly string[]) => measureNamed(name, trail, at);
    const conversion = entry.conversion && readConversion(entry.conversion, table, named, [...path, kind], report);
    if (!conversion) return readDerived(declared, entry.formula, trail);

    const { from, to } = conversion;
    const common = readCommon(declared, report);
    const draft = (entry.draft ?? false) || from.draft || to.draft;
    const own = { sql: null, where: null, whereLabel: null, conversion, draft };
    return { ...to, ...common, format: common.format ?? to.format, ...own };
  }

  function measureNamed(name: string, trail: readonly string[], path: readonly string[]): Measure | null {
    const target = byName.get(name.toLowerCase());
    const metric = inherited.get(name.toLowerCase());
    if (metric && metric.kind !== "dimension") return metric;
    const names = () => [...all, ...inherited.values()].map((each) => each.name);
    if (!target) report(path, `[${name}] is not a measure. ${didYouMean(name, names(), "Define it first.")}`);
    else if (trail.includes(target.name)) report(path, `${[...trail, target.name].join(" → ")} is a cycle. Break it.`);
    else if (trail.length > MOST_FORMULA_DEPTH)
      report(path, `Formulas nest over ${MOST_FORMULA_DEPTH} deep. Flatten them.`);
    else return read(target, trail);
    return null;
  }

  /** Without `text`, it stands in for a conversion that was refused. */
  function readDerived(declared: Declared<MeasureEntry>, text: string | undefined, trail: readonly string[]): Derived {
    const { entry, path } = declared;
    const uses = new Set<Measure>();
    const nothing: Formula = { kind: "number", value: 0 };
    const fail = (message: string): Formula => {
      report([...path, "formula"], message);
      return nothing;
    };
    const inline = ({ name, earlier }: Mention): Formula => {
      const measure = measureNamed(name, trail, [...path, "formula"]);
      if (!measure) return nothing;
      if (typeOf(measure) !== "number") return fail(`[${name}] is not a number, so a formula cannot use it.`);
      for (const used of [measure, ...(measure.kind === "derived" ? measure.uses : [])]) uses.add(used);
      return movedBack(formulaOf(measure), earlier);
    };

    const parsed = parseFormula(text ?? "0");
    if (text && parsed.ok && leavesOf(parsed.value).length === 0) fail("A formula needs a measure, such as [Revenue].");
    let formula = parsed.ok ? substitute(parsed.value, inline) : fail(parsed.message);
    if (termCount(formula) > MODEL_LIMITS.formulaTerms) {
      formula = fail(`Written out, it has over ${MODEL_LIMITS.formulaTerms} terms. Simplify it.`);
    }
    const clash = currencyClash(formula);
    if (clash) fail(clash);
    if (entry.currency && leavesOf(formula).some(({ currency }) => currency))
      report([...path, "currency"], "Its amounts are in each row's own currency. Write `format: currency` instead.");
    const draft = (entry.draft ?? false) || [...uses].some((used) => used.draft);
    return { ...readCommon(declared, report), kind: "derived", text: text ?? "", formula, uses: [...uses], draft };
  }

  return all.map((declared) => read(declared, []));
}
