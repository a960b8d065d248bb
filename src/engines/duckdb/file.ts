import { closeSync, openSync, readSync } from "node:fs";

/** By its header. Given any other file, DuckDB would guess at a format or look for an extension. Throws if unreadable. */
export function isDuckDbFile(path: string): boolean {
  const header = Buffer.alloc(12);
  const file = openSync(path, "r");
  try {
    readSync(file, header);
  } finally {
    closeSync(file);
  }
  return header.toString("latin1", 8) === "DUCK";
}
