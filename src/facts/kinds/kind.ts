import type { Decimal } from "decimal.js";
import type { Fact } from "../fact.ts";
import type { Table } from "../table.ts";
import type { Writer } from "../writer.ts";

/** What a kind of fact works with. */
export interface Asked {
  readonly fact: Fact;
  readonly table: Table;
  /** The result that `against` names, by default the fact's own. */
  readonly other: Table;
  readonly w: Writer;
  /** Whether a person gave this number, as a target is given in a question. */
  readonly isGiven: (value: Decimal) => boolean;
  /** Called where the sentences say that the last period is not over. */
  readonly onRunning: () => void;
}

/** Selects, computes and words one kind of fact, or rejects it. */
export type Kind = (asked: Asked) => string;
