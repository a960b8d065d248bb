import { createRequire } from "node:module";

/** An `import` scans each of its files for names first, which takes a quarter of a second longer. */
export const bullmq = createRequire(import.meta.url)("bullmq") as typeof import("bullmq");
