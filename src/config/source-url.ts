import { existsSync, statSync } from "node:fs";
import { pathFrom } from "../core/path-from.ts";
import { SetupError } from "../core/setup-error.ts";
import { DIALECTS } from "../engines/dialects.ts";
import { ENGINES, type SourceLocation } from "../engines/engines.ts";
import { splitConventions } from "../files/conventions.ts";
import { formatOf, unknownFormat } from "../files/formats.ts";
import { FILE_URL_FORM, type FileLocation, parseFileUrl } from "../files/location.ts";
import { ENCODING_HINT } from "./fields.ts";
import type { SourceSettings } from "./settings.ts";

export const DEFAULT_STATEMENT_SECONDS = 10;
export const DEFAULT_REPLICA_LAG_SECONDS = 300;
export const DEFAULT_CONCURRENT_STATEMENTS = 4;

const FORMS = [...DIALECTS.map((dialect) => ENGINES[dialect].url.form), FILE_URL_FORM];
export const SOURCE_URL_FORMS = ["one of these:", ...FORMS, ENCODING_HINT].join("\n  ");

export function locationOf(url: string, folder: string): SourceLocation | undefined {
  const ofFiles = parseFileUrl(url, folder);
  if (ofFiles) return ofFiles;
  return DIALECTS.flatMap((dialect) => {
    const address = ENGINES[dialect].url.parse(url, folder);
    return address ? { dialect, ...address } : [];
  })[0];
}

export const secretsIn = (location: SourceLocation): string[] => ENGINES[location.dialect].secrets(location);

/** The source that `--db` names, by a URL or by the path of an existing database, data file or folder. */
export function sourceFromUrl(name: string, url: string, cwd: string): SourceSettings {
  const location = locationOf(url.trim(), cwd) ?? existingData(url, cwd) ?? existingFile(pathFrom(cwd, url));
  if (!location)
    throw new SetupError(
      `--db must be the path of an existing SQLite file, spreadsheet or folder, or look like ${SOURCE_URL_FORMS}`,
    );
  return {
    name,
    location,
    default: true,
    sql: true,
    private: false,
    cleared: [],
    statementSeconds: DEFAULT_STATEMENT_SECONDS,
    replicaLagSeconds: DEFAULT_REPLICA_LAG_SECONDS,
    concurrentStatements: DEFAULT_CONCURRENT_STATEMENTS,
  };
}

function existingFile(path: string): SourceLocation | undefined {
  try {
    const dialect = statSync(path).isFile() && DIALECTS.find((each) => ENGINES[each].url.takesFile(path));
    return dialect ? { dialect, path } : undefined;
  } catch {
    return undefined;
  }
}

function existingData(text: string, cwd: string): FileLocation | undefined {
  const split = splitConventions(text);
  if (!split.ok) {
    if (formatOf(text.replace(/\?.*/s, ""))) throw new SetupError(split.message);
    return undefined;
  }
  const path = pathFrom(cwd, split.value.path);
  if (text === "" || !existsSync(path)) return undefined;
  if (/\.(?:xls|ods)$/i.test(path)) throw new SetupError(`--db cannot be ${path}. ${unknownFormat(path)}`);
  return formatOf(path) || statSync(path).isDirectory() ? parseFileUrl(`file:${text}`, cwd) : undefined;
}
