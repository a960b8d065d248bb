import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { unescape } from "node:querystring";
import { pathFrom } from "../core/path-from.ts";
import { type Dialect, FILE_DIALECT } from "../engines/dialects.ts";
import type { SourceLocation } from "../engines/engines.ts";
import { type Conventions, splitConventions } from "./conventions.ts";
import { formatOf } from "./formats.ts";
import type { GivenFile } from "./import-files.ts";

export const FILE_URL_FORM = "file:path/to/sales.csv (or .tsv, .xlsx, .parquet, .jsonl, or a folder of them)";

/** A file or a folder of files, which is read as a DuckDB database. */
export interface FileLocation {
  readonly dialect: Dialect;
  readonly path: string;
  readonly conventions: Conventions;
}

export const isFileLocation = (location: SourceLocation): location is FileLocation => "conventions" in location;

export function parseFileUrl(url: string, folder: string): FileLocation | undefined {
  const [, slashes, rest] = /^file:(\/\/)?(.+)$/is.exec(url) ?? [];
  const split = rest === undefined ? undefined : splitConventions(rest);
  if (!split?.ok) return undefined;
  const { path, conventions } = split.value;
  // Only the long form is a URL, with %20 for a space.
  return { dialect: FILE_DIALECT, path: pathFrom(folder, slashes ? unescape(path) : path), conventions };
}

/** The files that a location names just now, and a text that changes whenever they do. Throws if it cannot be listed. */
export function listFiles({ path, conventions }: FileLocation): { files: GivenFile[]; version: string } {
  const paths = statSync(path).isDirectory()
    ? readdirSync(path)
        // Excel keeps a ~$ file beside each workbook that is open, and a .txt in a folder is more often a README.
        .filter((name) => formatOf(name) && !/^[.~]|\.txt$/i.test(name))
        .sort()
        .map((name) => join(path, name))
    : [path];
  const found = paths.flatMap((each) => {
    const stats = statSync(each, { bigint: true, throwIfNoEntry: false });
    return stats?.isFile() ? { path: each, stamp: [each, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs] } : [];
  });
  return {
    files: found.map((file) => ({ name: basename(file.path), path: file.path, conventions })),
    version: found.map(({ stamp }) => stamp).join(),
  };
}

/** Changes whenever the tables of a source may have. Empty for one that is not made of files. */
export function versionOf(location: SourceLocation): string {
  try {
    return isFileLocation(location) ? listFiles(location).version : "";
  } catch {
    return "absent";
  }
}
