import type { ValueFormat } from "../../core/result-set.ts";
import {
  currencyClash,
  formulaOf,
  isCount,
  leavesOf,
  movedBack,
  substitute,
  termCount,
  typeOf,
} from "../model/formula.ts";
import { isTime } from "../model/metric-time.ts";
import type { Dimension, Formula, Measure } from "../model/model.ts";
import { parseFormula } from "../model/parse-formula.ts";
import { type Calendar, isFiscalName, NO_FISCAL_YEAR } from "../spec/periods.ts";
import { type Calculation, type Decorator, withoutFiscal } from "../spec/query-spec.ts";
import { reject } from "../spec/rejection.ts";
import type { Attribute, Column, Figure } from "./plan.ts";
import { type Planning, useField } from "./planning.ts";
import { isMasked } from "./policies.ts";

const MOST_TERMS = 500;
const PERCENT: ValueFormat = { style: "percent" };
const LABEL: ValueFormat = { style: "label" };

export const isAttribute = (column: Column): column is Attribute => column.kind === "attribute";
export const isFigure = (column: Column): column is Figure => column.kind === "figure";

/** A field as a column, under its default name. */
export function columnOf(planning: Planning, name: string, decorator?: Decorator): Column {
  const field = useField(planning, name);
  const column =
    field.kind === "dimension" ? attributeOf(field, decorator, planning.calendar) : figureOf(field, decorator);
  if (!isMasked(planning, field)) return column;
  const mask = { masked: true, type: "string", format: null } as const;
  return isFigure(column) ? { ...column, ...mask, decorator: null } : { ...column, ...mask, grain: null, part: null };
}

export function unmasked<Kind extends Column>(column: Kind, use: string): Kind {
  if (column.masked) reject("SecurityPolicy", `${column.name} is masked for this asker, so it cannot be ${use}.`);
  return column;
}

function attributeOf(dimension: Dimension, decorator: Decorator | undefined, { fiscalYear }: Calendar): Attribute {
  const { name, type } = dimension;
  const plain = {
    kind: "attribute",
    name,
    dimension,
    grain: null,
    part: null,
    type,
    format: dimension.format,
    masked: false,
  } as const;
  if (!decorator) return plain;
  if (decorator.type !== "truncate" && decorator.type !== "extract") {
    reject("InvalidSpec", `${decorator.type} decorates a measure, and ${name} is a dimension. Move it to a measure.`);
  }
  if (!isTime(type)) {
    reject("InvalidSpec", `${decorator.type} needs a date or a timestamp, and ${name} is a ${type}.`);
  }
  const unit = decorator.type === "truncate" ? decorator.grain : decorator.extract;
  if (unit === "hour" && type === "date") reject("InvalidSpec", `${name} is a date, so it has no hours. Use day.`);
  if (isFiscalName(unit) && !fiscalYear) reject("InvalidSpec", NO_FISCAL_YEAR);
  const fiscal = isFiscalName(unit) && { fiscal: fiscalYear };
  if (decorator.type === "extract") {
    const part = withoutFiscal(decorator.extract);
    return { ...plain, ...fiscal, name: `${name} (${spaced(unit)})`, part, type: "number", format: LABEL };
  }
  const grain = withoutFiscal(decorator.grain);
  const format = { style: "period", grain, ...fiscal } as const;
  return { ...plain, ...fiscal, grain, type: grain === "hour" ? "timestamp" : "date", format };
}

export const spaced = (word: string) => word.replaceAll("_", " ");

function figureOf(measure: Measure, decorator: Decorator | undefined): Figure {
  const { name, format } = measure;
  const [formula, type] = [formulaOf(measure), typeOf(measure)];
  const plain = { kind: "figure", name, of: name, formula, decorator: null, type, format, masked: false } as const;
  if (!decorator) return plain;
  if (decorator.type === "truncate" || decorator.type === "extract") {
    reject("InvalidSpec", `${decorator.type} decorates a date dimension, and ${name} is a measure.`);
  }
  if (type !== "number") reject("InvalidSpec", `${decorator.type} needs a number, and ${name} is a ${type}.`);
  const named = (suffix: string, shown = format) => ({
    ...plain,
    decorator,
    name: `${name} (${suffix})`,
    format: shown,
  });
  switch (decorator.type) {
    case "contribute":
      return named("share", PERCENT);
    case "temporalize":
      if (decorator.percent_change) return named(`${spaced(decorator.transform)} change`, PERCENT);
      return named(`a ${decorator.transform.split("_")[0]} earlier`);
    case "window":
      if (decorator.function === "rank") return named("rank", LABEL);
      return named(`${decorator.size ? "moving" : "running"} ${decorator.function}`);
  }
}

export function calculatedColumn(planning: Planning, { alias, sql, format: style }: Calculation): Figure {
  const parsed = parseFormula(sql);
  if (!parsed.ok) reject("InvalidSpec", `The calculation "${alias}" cannot be read. ${parsed.message}`);
  const measureNamed = (name: string): Measure => {
    const measure = useField(planning, name);
    if (measure.kind === "dimension" || typeOf(measure) !== "number") {
      reject("InvalidSpec", `A calculation takes numeric measures, and ${name} is not one.`);
    }
    unmasked(columnOf(planning, name), "used in a calculation");
    return measure;
  };
  const named = substitute(parsed.value, ({ name }) => ({ kind: "measure", measure: measureNamed(name) }));
  const measures = leavesOf(named);
  if (measures.length === 0) reject("InvalidSpec", `The calculation "${alias}" needs a measure, such as [Revenue].`);
  const formula = substitute(parsed.value, ({ name, earlier }) => movedBack(formulaOf(measureNamed(name)), earlier));
  const clash = currencyClash(formula);
  if (clash) reject("InvalidSpec", clash);
  if (termCount(formula) > MOST_TERMS) reject("InvalidSpec", `"${alias}" has over ${MOST_TERMS} terms. Simplify it.`);

  const chosen = !style || style === "number" ? null : { style };
  const inherited = measures.find((measure) => measure.format?.style === style)?.format;
  const format = style ? (inherited ?? chosen) : formatOf(named);
  return { kind: "figure", name: alias, of: sql, formula, decorator: null, type: "number", format, masked: false };
}

/** Only where the unit surely survives: seconds divided by 60 are no longer a duration in seconds. */
function formatOf(formula: Formula<Measure> | undefined): ValueFormat | null {
  if (!formula || formula.kind === "number") return null;
  if (formula.kind === "measure") return formula.measure.format;
  if (formula.kind === "call") return formatOf(formula.operands[0]);
  const left = formatOf(formula.left);
  if (formula.operator === "*") return null;
  if (formula.operator === "/") return isHeadCount(formula.right) ? left : null;
  return JSON.stringify(left) === JSON.stringify(formatOf(formula.right)) ? left : null;
}

function isHeadCount(formula: Formula<Measure> | undefined): boolean {
  if (formula?.kind === "call") return isHeadCount(formula.operands[0]);
  return formula?.kind === "measure" && formula.measure.kind === "aggregate" && isCount(formula.measure);
}
