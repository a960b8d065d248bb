import { type Refusal, refuse } from "../core/refusal.ts";

export const GIB = 2 ** 30;

/** A source's caps, where its engine bills by the bytes that a statement scans. */
export interface BillingSettings {
  readonly statementGib: number;
  readonly runGib: number;
  /** For a statement that was approved with “Run in full”. */
  readonly fullGib: number;
  readonly usdPerTib: number;
}

export const DEFAULT_BILLING: BillingSettings = { statementGib: 10, runGib: 50, fullGib: 1_024, usdPerTib: 6.25 };

/** What a run may still be billed for. */
export interface Allowance {
  /** Takes the place of the cap on one statement. */
  readonly statementBytes?: number;
  bytesLeft(): number;
  /** Negative to give back what was held for a statement and not used. */
  charge(bytes: number): Promise<void>;
}

/** What a statement that was not run would be billed. */
export interface Bill {
  /** `1.5 GiB (about $0.01)`. */
  readonly text: string;
  /** The highest cap that it exceeds. */
  readonly over: "statement" | "full" | null;
}

export function sizeText(bytes: number): string {
  const units = ["MiB", "GiB", "TiB", "PiB"];
  const at = Math.max(
    0,
    units.findLastIndex((_, power) => bytes >= 1024 ** (power + 2)),
  );
  return `${(bytes / 1024 ** (at + 2)).toLocaleString("en-US", { maximumFractionDigits: 1 })} ${units[at]}`;
}

export function billOf(bytes: number, { statementGib, fullGib, usdPerTib }: BillingSettings): Bill {
  const usd = (bytes / 1024 / GIB) * usdPerTib;
  const price =
    usd < 0.01 ? "under $0.01" : `about ${usd.toLocaleString("en-US", { style: "currency", currency: "USD" })}`;
  const over = bytes > fullGib * GIB ? "full" : bytes > statementGib * GIB ? "statement" : null;
  return { text: `${sizeText(bytes)} (${price})`, over };
}

/** `bill` is null where the warehouse would not say. */
export function tooCostly(bill: Bill | null, capBytes: number, of: "statement" | "run"): Refusal<"TOO_COSTLY"> {
  const cap = sizeText(Math.max(0, capBytes));
  const limit = of === "run" ? `the ${cap} that this run has left` : `the limit of ${cap} for one statement`;
  return refuse(
    "TOO_COSTLY",
    `The statement would scan ${bill ? `${bill.text}, which is ` : ""}more than ${limit}, so it was not run. ` +
      "Read fewer columns, or filter on the column that the table is partitioned by. LIMIT seldom lowers the cost.",
  );
}
