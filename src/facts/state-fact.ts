import type { Decimal } from "decimal.js";
import type { Outcome } from "../core/refusal.ts";
import { type Fact, type FactCode, type FactKind, orRefusal, reject } from "./fact.ts";
import { list, none, record, value } from "./kinds/cells.ts";
import { count } from "./kinds/count.ts";
import { explanation, wholeChange } from "./kinds/explanation.ts";
import { forecast } from "./kinds/forecast.ts";
import { type Asked, type Kind } from "./kinds/kind.ts";
import { change, compare } from "./kinds/pairs.ts";
import { rank } from "./kinds/rank.ts";
import { series } from "./kinds/series.ts";
import { average, share, total } from "./kinds/sums.ts";
import type { Evidence } from "./shape.ts";
import { type Table, tableOf } from "./table.ts";
import type { Writer } from "./writer.ts";

/** A definition is of no result. */
export type ResultFact = Fact & { readonly kind: Exclude<FactKind, "definition"> };

const KINDS: Record<ResultFact["kind"], Kind> = {
  value,
  list,
  rank,
  total,
  average,
  share,
  change,
  compare,
  count,
  series,
  record,
  none,
  explanation,
  forecast,
};

/** An explained change has rows only for the members that stand out, and one for all the rest. */
function kindFor({ kind, where, against }: ResultFact, { name, shape }: Evidence): Kind {
  if (shape.forecast && kind !== "forecast") reject("FACT_MEANINGLESS", `${name} holds estimates. Use "forecast".`);
  if (shape.change && ["rank", "count", "average", "series"].includes(kind))
    reject("FACT_MEANINGLESS", `${name} has only the members that stand out. Use "explanation".`);
  return shape.change && kind === "change" && !where && !against ? wholeChange : KINDS[kind];
}

export interface Circumstances extends Partial<Pick<Asked, "onRunning">>, Pick<Table, "isScopeSaid"> {
  /** The result that the fact's `against` names, where that is another. */
  readonly against?: Evidence | undefined;
  /** Whether a person gave this number. By default nobody did. */
  readonly isGiven?: (value: Decimal) => boolean;
}

/** Computes a fact and writes it, in a sentence or a few. A refusal quotes cells, so it is as untrusted as they are. */
export function stateFact(
  fact: ResultFact,
  evidence: Evidence,
  w: Writer,
  { against, isScopeSaid, isGiven = () => false, onRunning = () => {} }: Circumstances = {},
): Outcome<string, FactCode> {
  const table = { ...tableOf(evidence), isScopeSaid };
  const other = against ? tableOf(against) : table;
  return orRefusal(() => kindFor(fact, evidence)({ fact, table, other, w, isGiven, onRunning }));
}
