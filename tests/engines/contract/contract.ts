import { describe } from "vitest";
import { DATA } from "../../support/public-data.ts";
import type { Adapter } from "./adapter.ts";
import { chinook } from "./chinook.ts";
import { randomBillingSpecs, randomSpecs } from "./planner.ts";
import { reads } from "./reads.ts";
import { streams } from "./streams.ts";

export const isSkipped = ({ absent }: Pick<Adapter, "absent">) => !process.env["CI"] && absent;

/** What every engine must do. Call it from `tests/engines/NAME/contract.slow.test.ts`. */
export function keepsTheContract(adapter: Adapter): void {
  const skipped = isSkipped(adapter);
  const parts = [
    ["reads", reads],
    ["streams", streams],
    ["random specs", randomSpecs],
    ["random specs of balances, percentiles, currencies and conversions", randomBillingSpecs],
  ] as const;
  describe.skipIf(skipped)(`${adapter.name}${skipped ? ` (${skipped})` : ""}`, () => {
    describe.each(parts)("%s", (_, part) => {
      part(adapter);
    });
    describe.skipIf(!DATA).each(adapter.standIn ? [] : ["Chinook"])("%s", () => {
      chinook(adapter);
    });
  });
}
