// Starts a thread's module where Footnote runs from its source. On Node 20, `--import tsx` has no effect on a thread.
import { pathToFileURL } from "node:url";
import { workerData } from "node:worker_threads";
import { register } from "tsx/esm/api";

register();
await import(pathToFileURL(String(workerData)).href);
