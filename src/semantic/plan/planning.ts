import type { Rights } from "../../access/rights.ts";
import { currenciesOf } from "../model/formula.ts";
import { fieldOf } from "../model/metric-time.ts";
import type { Field, SemanticModel } from "../model/model.ts";
import type { Calendar } from "../spec/periods.ts";
import { reject } from "../spec/rejection.ts";
import type { Currencies } from "./currencies.ts";
import type { Attribute, Figure } from "./plan.ts";

/** What every step of planning one query shares. */
export interface Planning {
  readonly model: SemanticModel;
  readonly rights: Rights;
  readonly calendar: Calendar;
  readonly currencies: Currencies;
  /** These two are as in `PlanContext`. */
  readonly keepsGaps: boolean;
  readonly addsPeriods: boolean;
  /** Filled as the spec is read. */
  readonly usedFields: Set<Field>;
}

/** The field behind a resolved name. Only a column's alias can be missing. */
export function useField({ model, usedFields }: Planning, name: string): Field {
  const field = fieldOf(model, name);
  if (!field) reject("InvalidSpec", `"${name}" is a computed column, which cannot be used there. Name a measure.`);
  usedFields.add(field);
  return field;
}

/** The group that keeps a figure's currencies apart. */
export function currencyGroupOf({ currencies }: Planning, { formula }: Figure, groups: readonly Attribute[]) {
  if (currenciesOf(formula).length === 0) return undefined;
  return groups.find(({ dimension }) => currencies.dimensions.includes(dimension));
}
