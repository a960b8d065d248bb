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
  describe.skipIf(skipped)(skipped ? `${adapter.name} (${skipped})` : adapter.name, () => {
    describe("reads", () => reads(adapter));
    describe("streams", () => streams(adapter));
    describe("random specs", () => randomSpecs(adapter));
    describe("random specs of balances, percentiles, currencies and conversions", () => randomBillingSpecs(adapter));
    if (!adapter.standIn) describe.skipIf(!DATA)("Chinook", () => chinook(adapter));
  });
}
