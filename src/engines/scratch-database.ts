import { createInstance } from "./duckdb/database.ts";

/** An empty database of `FILE_DIALECT` that can reach files, for Footnote's own statements alone. */
export const createScratchDatabase = () => createInstance(":memory:");
