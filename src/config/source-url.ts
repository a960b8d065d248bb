import { statSync } from "node:fs";
import { pathFrom } from "../core/path-from.ts";
import { SetupError } from "../core/setup-error.ts";
import { DIALECTS } from "../engines/dialects.ts";
import { ENGINES, type SourceLocation } from "../engines/engines.ts";
import { ENCODING_HINT } from "./fields.ts";
import type { SourceSettings } from "./settings.ts";

export const DEFAULT_STATEMENT_SECONDS = 10;
export const DEFAULT_REPLICA_LAG_SECONDS = 300;
export const DEFAULT_CONCURRENT_STATEMENTS = 4;

const FORMS = DIALECTS.map((dialect) => ENGINES[dialect].url.form);
export const SOURCE_URL_FORMS = `${FORMS.toReversed().join(", or ")}. ${ENCODING_HINT}`;

export function locationOf(url: string, folder: string): SourceLocation | undefined {
  return DIALECTS.flatMap((dialect) => {
    const address = ENGINES[dialect].url.parse(url, folder);
    return address ? { dialect, ...address } : [];
  })[0];
}

export const secretsIn = (location: SourceLocation): string[] => ENGINES[location.dialect].secrets(location);

/** The source that `--db` names, by a URL or by the path of an existing SQLite file. */
export function sourceFromUrl(name: string, url: string, cwd: string): SourceSettings {
  const location = locationOf(url.trim(), cwd) ?? existingFile(pathFrom(cwd, url));
  if (!location) throw new SetupError(`--db must be the path of an existing SQLite file, ${SOURCE_URL_FORMS}`);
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
