import { createRequire } from "node:module";

/** An `import` scans each of its files for names first, which more than doubles the time that a process takes to start. */
export const duckdb = createRequire(import.meta.url)("@duckdb/node-api") as typeof import("@duckdb/node-api");
