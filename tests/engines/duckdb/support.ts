import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";

/** Holds the file open for writing until the result is called. */
export async function writeTo(path: string, script: string): Promise<() => void> {
  const instance = await DuckDBInstance.create(path, { autoinstall_known_extensions: "false" });
  const connection = await instance.connect();
  await connection.run(script);
  return () => {
    connection.closeSync();
    instance.closeSync();
  };
}

export async function duckDbWith(script: (folder: string) => string) {
  const folder = mkdtempSync(join(tmpdir(), "footnote-duckdb-"));
  const path = join(folder, "data.duckdb");
  (await writeTo(path, script(folder)))();
  return { folder, location: { dialect: "duckdb", path } as const, drop: () => rmSync(folder, { recursive: true }) };
}
