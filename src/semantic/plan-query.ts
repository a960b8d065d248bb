import { Info } from "luxon";
import type { GistLine } from "../core/account.ts";
import type { Rights } from "../access/rights.ts";
import type { FiscalYear } from "../core/fiscal-year.ts";
import type { Outcome } from "../core/refusal.ts";
import type { ColumnType, ValueFormat } from "../core/result-set.ts";
import type { Shape } from "../facts/shape.ts";
import type { Catalogue, Dialect } from "../sources/source.ts";
import { type Extent, extentOfPlan } from "./freshness/extent.ts";
import { keysInScans, type TrustedKey } from "./trusted-keys.ts";
import { shownName } from "./model/dbt-rules.ts";
import type { SemanticModel } from "./model/model.ts";
import { buildPlan } from "./plan/build-plan.ts";
import { cautionsOf } from "./plan/cautions.ts";
import { isFigure } from "./plan/columns.ts";
import { type Comparison, comparisonsOf } from "./plan/comparisons.ts";
import { checksIn } from "./plan/conditions.ts";
import { plansIn, scansIn, tablesIn } from "./plan/contents.ts";
import { splitByCurrency } from "./plan/currencies.ts";
import { notesOf } from "./plan/notes.ts";
import type { Column, Plan, TextPosition } from "./plan/plan.ts";
import type { Planning } from "./plan/planning.ts";
import { policiesOn } from "./plan/policies.ts";
import { readingOf } from "./plan/reading.ts";
import { shapeOf } from "./plan/shape.ts";
import { type PlannedTraits, traitsOf } from "./plan/traits.ts";
import { checkSpec } from "./spec/check-spec.ts";
import type { Correction } from "./spec/find-field.ts";
import { calendarOf, type Weekday } from "./spec/periods.ts";
import type { QuerySpec } from "./spec/query-spec.ts";
import { type ErrorClass, orRefusal, reject } from "./spec/rejection.ts";
import { resolveNames } from "./spec/resolve-names.ts";
import { writePlan } from "./sql/write-plan.ts";

/** Under what the guard accepts. */
const MOST_SQL_BYTES = 100_000;

/** Everything that the server, never the spec, says about a query. */
export interface PlanContext {
  readonly dialect: Dialect;
  readonly rights: Rights;
  readonly now: Date;
  /** An IANA zone. The statement must be read in a session with the same one. */
  readonly timeZone: string;
  /** The zone of stored timestamps that carry none. `timeZone` by default. */
  readonly sourceTimeZone?: string | undefined;
  readonly weekStart?: Weekday | undefined;
  readonly fiscalYear?: FiscalYear | undefined;
  /** With it the SQL has fewer casts, and PostgreSQL's `real` columns are summed exactly. */
  readonly catalogue?: Catalogue | undefined;
  /** Leaves out the periods of Metric Time that have no rows, for a caller that must tell missing data from zero. */
  readonly keepsGaps?: boolean | undefined;
  /** The caller adds periods of its own to what it reads, so the spec is not faulted for having none. */
  readonly addsPeriods?: boolean | undefined;
}

interface PlannedColumn {
  readonly name: string;
  /** What readers see in its place. */
  readonly label?: string;
  readonly role: "dimension" | "measure";
  readonly type: ColumnType;
  readonly format: ValueFormat | null;
  readonly traits?: PlannedTraits;
}

export interface TextFilter {
  readonly dimension: string;
  readonly value: string;
  readonly position: TextPosition | "whole";
}

/** Plain JSON data. */
export interface PlannedQuery {
  /** Self-contained. It reads one row more than `limit`, by which `finishResult` sees a cut, and after `columns` the dates of any balances. */
  readonly sql: string;
  /** With its names resolved and its relative dates kept, to be stored and planned again. */
  readonly spec: QuerySpec;
  readonly columns: readonly PlannedColumn[];
  /** `limit` counts in each currency by itself, and the statement's last column is a row's place in that count. */
  readonly isLimitByCurrency: boolean;
  readonly corrections: readonly Correction[];
  /** Caveats for the reader, each a sentence. */
  readonly notes: readonly string[];
  /** Warnings from the model file, on points that the figures depend on. */
  readonly cautions: readonly string[];
  readonly trustedKeys: readonly TrustedKey[];
  /** How the query was defined, in sentences. They quote the spec's values, so they are untrusted text. */
  readonly reading: readonly string[];
  readonly gist: readonly GistLine[];
  readonly hasBalances: boolean;
  /** Every figure stands at a date, and so does not grow with the length of its period. */
  readonly isOfBalances: boolean;
  /** Whether it reads anything that a policy covers, whoever asks, admins included. */
  readonly covered: boolean;
  /** The text that it looks for in dimensions with `values: true`. */
  readonly textFilters: readonly TextFilter[];
  /** The periods that it sets against each other, for `coverageChecks`. */
  readonly comparisons: readonly Comparison[];
  readonly extent: Extent;
  /** For facts. `finishResult` gives it as it holds for the rows. */
  readonly shape: Shape;
}

/** Turns a spec from any source into SQL with the asker's policies compiled in. It does no I/O. */
export function planQuery(
  model: SemanticModel,
  input: unknown,
  context: PlanContext,
): Outcome<PlannedQuery, ErrorClass> {
  const {
    dialect,
    rights,
    timeZone,
    sourceTimeZone = timeZone,
    catalogue,
    keepsGaps = false,
    addsPeriods = false,
  } = context;
  return orRefusal(() => {
    const unknownZone = [timeZone, sourceTimeZone].find((zone) => !Info.normalizeZone(zone).isValid);
    if (unknownZone !== undefined)
      reject("InvalidValue", `"${unknownZone}" is not a time zone. Use one like Europe/Berlin.`);
    const { spec: asked, corrections } = resolveNames(model, checkSpec(input));
    const { spec, currencies } = splitByCurrency(model, asked);
    const calendar = calendarOf(context);
    const planning: Planning = { model, rights, calendar, currencies, keepsGaps, addsPeriods, usedFields: new Set() };
    const plan = buildPlan(planning, spec);

    const limit = plan.limit && plan.limit + 1;
    const isOfBalances = plan.aggregation.scans.every(({ balance }) => balance && !balance.accumulation);
    const { traits, dated } = traitsOf(plan, planning);
    const sql = writePlan(model, { ...plan, limit }, { dialect, calendar, sourceTimeZone, catalogue }, dated);
    if (Buffer.byteLength(sql) > MOST_SQL_BYTES) {
      reject(
        "InvalidSpec",
        `The statement would be over ${MOST_SQL_BYTES} bytes. Use fewer values, filters or decorators.`,
      );
    }
    return {
      sql,
      spec,
      columns: plan.columns.map((column, at) => {
        const { name, type, format } = column;
        const label = labelOf(model, column);
        return {
          name,
          ...(label && { label }),
          role: isFigure(column) ? "measure" : "dimension",
          type,
          format,
          ...(traits[at] && { traits: traits[at] }),
        };
      }),
      isLimitByCurrency: plan.limitWithin !== null && plan.limit !== null,
      corrections,
      notes: notesOf(plan, planning),
      cautions: cautionsOf(plan, planning),
      trustedKeys: keysInScans(scansIn(plan)),
      ...readingOf(plan, planning),
      hasBalances: plan.aggregation.scans.some(({ balance }) => balance),
      isOfBalances,
      covered:
        tablesIn(plan).some((table) => policiesOn(model, table).length > 0) ||
        model.masks.some(({ field }) => planning.usedFields.has(field)),
      textFilters: textFiltersOf(plan),
      comparisons: comparisonsOf(plan, calendar),
      extent: { ...extentOfPlan(model, plan), ...(isOfBalances && { from: null }) },
      shape: shapeOf(plan, planning),
    };
  });
}

/** Only for a column that bears the name of a dbt field, and not an alias. */
function labelOf({ fields }: SemanticModel, column: Column): string | null {
  const field = isFigure(column) ? fields.get(column.of) : column.dimension;
  if (!field?.dbt || (column.name !== field.name && !column.name.startsWith(`${field.name} (`))) return null;
  return shownName(field) + column.name.slice(field.name.length);
}

function textFiltersOf(plan: Plan): TextFilter[] {
  const checks = new Set(plansIn(plan).flatMap(({ aggregation }) => checksIn(aggregation.filter.conditions)));
  return [...checks].flatMap(({ subject, test }): TextFilter[] => {
    const { name: dimension, values } = subject.dimension;
    if (subject.type !== "string" || !values) return [];
    if (test.kind === "match") return [{ dimension, value: test.text, position: test.position }];
    return test.kind === "one-of"
      ? test.values.map((value) => ({ dimension, value: String(value), position: "whole" }))
      : [];
  });
}
