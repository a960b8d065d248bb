import { readFileSync } from "node:fs";
import { expect, it } from "vitest";

const { packages } = JSON.parse(readFileSync(new URL("../../../package-lock.json", import.meta.url), "utf8"));

it("installs the driver for later Nodes under every Node, with no build tools", () => {
  const { optional, gypfile } = packages["node_modules/better-sqlite3-13"];
  expect(optional, "npm on Node 20 would leave it out").toBeUndefined();
  // npm does not copy this from the package, and without it `npm ci` runs node-gyp, which needs Python and make.
  expect(gypfile, 'Put "gypfile": false back into its entry in package-lock.json').toBe(false);
});
