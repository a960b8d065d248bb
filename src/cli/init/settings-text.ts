import { basename, extname, relative, sep } from "node:path";
import { unescape } from "node:querystring";
import { stringify } from "yaml";
import { secretsIn } from "../../config/source-url.ts";
import { passwordsIn } from "../../core/secrets.ts";
import type { SourceSettings } from "../../config/settings.ts";
import { SetupError } from "../../core/setup-error.ts";
import type { SourceLocation } from "../../engines/engines.ts";
import { suffixOf } from "../../files/conventions.ts";
import { isFileLocation } from "../../files/location.ts";

/** What `init` wrote, and where. */
export interface Written {
  readonly source: SourceSettings;
  readonly folder: string;
  readonly settingsPath: string;
  /** Null where a dbt project defines the model. */
  readonly modelPath: string | null;
  /** Whether there was a settings file already, which is left as it was. */
  readonly keptSettings: boolean;
}

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;

/** `given`, or else the name of the database or its file. */
export function sourceName(location: SourceLocation, given: string | undefined): string {
  if (given !== undefined) {
    if (NAME.test(given)) return given;
    throw new SetupError("--name must be at most 64 letters, digits, _ and -, and start with a letter or a digit.");
  }
  const found =
    "path" in location
      ? basename(location.path, extname(location.path))
      : unescape(/^[^?]*\/\/[^?]*\/([^/?@]*)(?:\?|$)/.exec(location.url)?.[1] ?? "");
  const name = found.replaceAll(/[^\p{L}\p{N}_-]+/gu, "_").replace(/^[_-]+/, "");
  return NAME.test(name) ? name : "main";
}

/** The variable that stands for the source's URL, where that holds a password. */
export function urlVariable({ name, location }: SourceSettings): string | null {
  if ("path" in location) return null;
  const secrets = [...secretsIn(location), ...passwordsIn(unescape(location.url))];
  if (secrets.length === 0 && !/\/\/[^/]*:.*@/s.test(location.url)) return null;
  return /^[a-z][\w-]*$/i.test(name) ? `${name.toUpperCase().replaceAll("-", "_")}_DB_URL` : "SOURCE_DB_URL";
}

/** The source's entry under `sources`. */
export function sourceText({ source, folder, modelPath }: Written): string {
  const variable = urlVariable(source);
  const url = variable ? `\${${variable}}` : urlFrom(folder, source.location).replaceAll("${", () => "$${");
  const exclude = source.exclude?.length ? source.exclude : undefined;
  const semantic = modelPath === null ? undefined : basename(modelPath);
  const dbt = source.dbt && (pathIn(folder, source.dbt) || ".").replaceAll("${", () => "$${");
  const entry = stringify({ [source.name]: { url, dbt, semantic, exclude } }, { lineWidth: 0 });
  return entry.trimEnd().replaceAll(/^/gm, "  ");
}

/** A file inside the folder is named from there, so that the folder can be moved. */
function pathIn(folder: string, path: string): string {
  const inside = relative(folder, path);
  return inside.startsWith(`..${sep}`) || inside.startsWith("~") ? path : inside;
}

function urlFrom(folder: string, location: SourceLocation): string {
  if ("url" in location) return location.url;
  const path = pathIn(folder, location.path);
  return isFileLocation(location)
    ? `file:${path || "."}${suffixOf(location.conventions)}`
    : `${location.dialect}:${path}`;
}

export function settingsText(written: Written): string {
  const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return `# Footnote's settings. After an edit, \`footnote doctor\` checks them.

# The zone in which "today" and "last month" are reckoned.
timezone: ${zone && zone !== "Etc/Unknown" ? zone : "UTC"}

# ANTHROPIC_API_KEY or OPENAI_API_KEY chooses a language model. To use one through your cloud, name it:
# model:
#   id: bedrock:global.anthropic.claude-sonnet-5-6  # or vertex:MODEL, foundry:DEPLOYMENT, azure:DEPLOYMENT, gemini:MODEL

# Admins confirm notes, verify and retract answers, and see the database's operations.
# groups:
#   admins: { admin: true, members: [you@example.com] }

sources:
${sourceText(written)}
    # If its timestamps carry no zone and are not in the one above, say which they are in:
    # timezone: UTC
    # A language model may also write its own read-only SQL, over all that the role can read. To keep it to the
    # fields of the semantic model:
    # sql: false
`;
}
