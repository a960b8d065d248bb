import type { Sent } from "../../messages/platform.ts";
import { refuse } from "../../core/refusal.ts";
import { LedgerOutage } from "../../ledger/outage.ts";

/** For an outbox that uses the ledger: an outage becomes a fault with this code. */
export async function unlessOutage<Value>(
  code: "RETRY" | "UNCERTAIN",
  send: () => Promise<Sent<Value>>,
): Promise<Sent<Value>> {
  try {
    return await send();
  } catch (error) {
    if (error instanceof LedgerOutage) return refuse(code, error.message);
    throw error;
  }
}
