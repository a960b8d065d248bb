import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { pathFrom } from "../core/path-from.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { SetupError } from "../core/setup-error.ts";
import { withTlsSettled } from "../engines/postgres/url.ts";
import {
  type Environment,
  environmentSchema,
  expandVariables,
  slackSettings,
  type Variables,
  variablesOf,
} from "./environment.ts";
import { fileSchema, type FileSettings } from "./file-schema.ts";
import { secretsOfServer } from "./mcp-servers.ts";
import { modelSecrets } from "./model-providers.ts";
import { readPlugins, withPackaged } from "./plugins.ts";
import { STANDARD_PROFILE } from "./profile-schema.ts";
import { checkAgainst } from "./schema-problems.ts";
import { passwordsIn } from "../core/secrets.ts";
import type { Settings } from "./settings.ts";
import { readSkills, skillPaths } from "./skills.ts";
import { secretsIn } from "./source-url.ts";
import { teamsSettings } from "./teams-settings.ts";
import { tracingSettings } from "./tracing-settings.ts";
import { formatProblem, parseYamlFile, readYamlText } from "./yaml-file.ts";

const SECRET_VARIABLES = [
  "SLACK_BOT_TOKEN",
  "SLACK_APP_TOKEN",
  "SLACK_SIGNING_SECRET",
  "SLACK_CONFIG_TOKEN",
  "TEAMS_APP_PASSWORD",
];

const PROXY_VARIABLES = ["HTTPS_PROXY", "HTTP_PROXY"];

type FileRead = Outcome<FileSettings & Pick<Settings, "packages" | "allSkills">> & Partial<Pick<SetupError, "paths">>;

interface Surroundings {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
}

/** Reads the environment and the settings file. Throws a SetupError that lists every problem, one on each line. */
export function loadSettings({ env, cwd }: Surroundings): Settings {
  const variables = variablesOf(env);
  const path = settingsPath(variables, cwd);
  const file: FileRead = path === null ? withSkills(fileSchema(cwd).parse({})) : readSettingsFile(path, variables);
  const checked = checkAgainst(environmentSchema, Object.fromEntries(variables));
  if (!checked.ok || !file.ok) {
    const problems = [...(checked.ok ? [] : checked.problems), ...(file.ok ? [] : [file])];
    const error = new SetupError(problems.map(({ message }) => message).join("\n"));
    throw Object.assign(error, { paths: file.paths ?? [] });
  }

  const environment = checked.value;
  const { timezone, model, fiscalYearStart, fiscalYearNamedBy, ...asWritten } = file.value;
  return {
    file: path,
    home: pathFrom(cwd, environment.FOOTNOTE_HOME ?? join(dataFolder(variables), "footnote")),
    ledgerUrl:
      environment.FOOTNOTE_LEDGER_URL &&
      withTlsSettled(environment.FOOTNOTE_LEDGER_URL, path === null ? cwd : dirname(path)),
    redisUrl: environment.FOOTNOTE_REDIS_URL,
    logLevel: environment.LOG_LEVEL,
    http: { port: environment.PORT ?? 3000, host: environment.HOST, publicUrl: environment.FOOTNOTE_PUBLIC_URL },
    timeZone: timezone,
    model: {
      ...model,
      id: chooseModel(environment, model.id ?? asWritten.profiles[asWritten.profile ?? ""]?.model),
      variables,
    },
    ...(fiscalYearStart && { fiscalYear: { firstMonth: fiscalYearStart, namedBy: fiscalYearNamedBy } }),
    ...asWritten,
    ...profilesInForce(environment, file.value),
    slack: slackSettings(variables),
    teams: teamsSettings(variables),
    tracing: tracingSettings(variables),
    secrets: secretsOf(variables, environment, file.value),
  };
}

function settingsPath(variables: Variables, cwd: string): string | null {
  const named = variables.get("FOOTNOTE_CONFIG");
  if (named) return pathFrom(cwd, named);
  const usual = resolve(cwd, "footnote.yml");
  return existsSync(usual) ? usual : null;
}

function readSettingsFile(path: string, variables: Variables): FileRead {
  if (!existsSync(path)) {
    return refuse("SETTINGS", `FOOTNOTE_CONFIG names ${path}, which does not exist. Correct it or unset it.`);
  }
  const text = readYamlText(path);
  if (!text.ok) return text;
  const parsed = parseYamlFile(text.value, path, fileSchema(dirname(path)), (written) =>
    expandVariables(written, variables),
  );
  return parsed.ok ? withSkills(parsed.value) : refuse("SETTINGS", parsed.problems.map(formatProblem).join("\n"));
}

function withSkills(file: FileSettings): FileRead {
  if (file.skills === undefined && file.plugins === undefined) return accept({ ...file, packages: [], allSkills: [] });
  const own = file.skills === undefined ? accept([]) : readSkills(file.skills, Object.keys(file.sources));
  if (!own.ok) return { ...own, paths: skillPaths(file.skills ?? "") };
  const packages = file.plugins === undefined ? accept([]) : readPlugins(file.plugins);
  if (!packages.ok) return { ...packages, paths: [file.plugins ?? ""] };

  const allSkills = withPackaged(own.value, packages.value);
  const enabled = allSkills.filter(({ name }) => !file.disabledSkills.includes(name));
  const sources = Object.values(file.sources).map((source) => {
    const skills = enabled.filter((skill) => skill.sources?.includes(source.name) ?? true);
    return [source.name, { ...source, skills }] as const;
  });
  return accept({ ...file, sources: Object.fromEntries(sources), packages: packages.value, allSkills });
}

function chooseModel(environment: Environment, fromFile: string | undefined): string | null {
  const chosen = environment.FOOTNOTE_MODEL ?? fromFile;
  if (chosen) return chosen === "none" ? null : chosen;
  if (environment.ANTHROPIC_API_KEY) return "anthropic:claude-sonnet-5-6";
  return environment.OPENAI_API_KEY ? "openai:gpt-6.1-sol" : null;
}

/** FOOTNOTE_MODEL beats the file's default profiles as it beats its model, and `none` leaves no profile to ask for. */
function profilesInForce({ FOOTNOTE_MODEL }: Environment, { model, profile, profiles, sources }: FileSettings) {
  const isOff = (FOOTNOTE_MODEL ?? model.id) === "none";
  if (!FOOTNOTE_MODEL && !isOff) return { profile: profile ?? STANDARD_PROFILE };
  const plain = Object.values(sources).map((source) => [source.name, { ...source, profile: undefined }] as const);
  return { profile: STANDARD_PROFILE, profiles: isOff ? {} : profiles, sources: Object.fromEntries(plain) };
}

function dataFolder(variables: Variables): string {
  const chosen = variables.get("XDG_DATA_HOME");
  if (chosen && isAbsolute(chosen)) return chosen;
  const home = variables.get("HOME") ?? homedir();
  return join(home, process.platform === "darwin" ? "Library/Application Support" : ".local/share");
}

function secretsOf(
  variables: Variables,
  environment: Environment,
  { sources, mcpServers, mcp }: FileSettings,
): string[] {
  const passwords = Object.values(environment).map(String).flatMap(passwordsIn);
  const ofSources = Object.values(sources).flatMap(({ location }) => secretsIn(location));
  const keys = SECRET_VARIABLES.flatMap((name) => variables.get(name) ?? []);
  return [
    ...new Set([
      ...modelSecrets(variables),
      ...keys,
      ...PROXY_VARIABLES.flatMap((name) => passwordsIn(variables.get(name) ?? "")),
      ...passwords,
      ...ofSources,
      ...mcpServers.flatMap(secretsOfServer),
      ...Object.values(mcp.tokens),
    ]),
  ];
}
