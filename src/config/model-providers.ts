import { accept, type Outcome, refuse } from "../core/refusal.ts";

/** The variables that hold a provider's key, its address and extra headers, as its own SDK names them. */
interface ProviderVariables {
  /** Absent where there are no keys, only the cloud's own credentials. */
  readonly key?: string;
  readonly url: string;
  readonly headers: string;
}

const CLAUDE = { headers: "ANTHROPIC_CUSTOM_HEADERS" };
const OPENAI = { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL", headers: "OPENAI_CUSTOM_HEADERS" };

export type Provider = (typeof PROVIDER_NAMES)[number];

export const PROVIDER_NAMES = [
  "anthropic",
  "openai",
  "compatible",
  "bedrock",
  "vertex",
  "foundry",
  "azure",
  "gemini",
] as const;

export const PROVIDER_VARIABLES: Readonly<Record<Provider, ProviderVariables>> = {
  anthropic: { ...CLAUDE, key: "ANTHROPIC_API_KEY", url: "ANTHROPIC_BASE_URL" },
  openai: OPENAI,
  compatible: OPENAI,
  bedrock: { ...CLAUDE, key: "AWS_BEARER_TOKEN_BEDROCK", url: "ANTHROPIC_BEDROCK_BASE_URL" },
  vertex: { ...CLAUDE, url: "ANTHROPIC_VERTEX_BASE_URL" },
  foundry: { ...CLAUDE, key: "ANTHROPIC_FOUNDRY_API_KEY", url: "ANTHROPIC_FOUNDRY_BASE_URL" },
  azure: { ...OPENAI, key: "AZURE_OPENAI_API_KEY", url: "AZURE_OPENAI_ENDPOINT" },
  gemini: { key: "GEMINI_API_KEY", url: "GEMINI_BASE_URL", headers: "GEMINI_CUSTOM_HEADERS" },
};

const CLOUD_SECRETS = ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AZURE_CLIENT_SECRET", "IDENTITY_HEADER"];
const HEADER = /^([\w!#$%&'*+.^`|~-]+)\s*:\s*([ -~]+)$/;
const RESERVED_HEADERS = /^(host|connection|content-(type|length)|transfer-encoding|proxy-authorization)$/;
/** A shorter value is a word such as "true", which would be masked wherever it stood. */
const SHORTEST_SECRET = 8;

/** One `Name: value` to a line. A file of variables cannot hold a line break, so `\n` stands for one too. */
export function readHeaders(variables: ReadonlyMap<string, string>, variable: string): Outcome<Record<string, string>> {
  const lines = (variables.get(variable) ?? "").split(/\n|\\n/).map((line) => line.trim());
  const headers = new Map<string, string>();
  for (const [index, line] of lines.entries()) {
    if (line === "") continue;
    const [, name, value] = HEADER.exec(line) ?? [];
    if (!name || !value) {
      return refuse("BAD_HEADER", `Line ${index + 1} of ${variable} must look like "Name: value", in ASCII.`);
    }
    if (RESERVED_HEADERS.test(name.toLowerCase())) {
      return refuse("BAD_HEADER", `${variable} cannot set ${name}. Remove that line.`);
    }
    headers.set(name.toLowerCase(), value);
  }
  return accept(Object.fromEntries(headers));
}

/** Keys, cloud credentials and the values of extra headers. */
export function modelSecrets(variables: ReadonlyMap<string, string>): string[] {
  const ofProviders = Object.values(PROVIDER_VARIABLES).flatMap(({ key = "", headers }) => {
    const read = readHeaders(variables, headers);
    const values = Object.values(read.ok ? read.value : {}).map((value) => value.replace(/^(?:Bearer|Basic) /i, ""));
    return [variables.get(key) ?? [], values.filter(({ length }) => length >= SHORTEST_SECRET)].flat();
  });
  return [...new Set([...ofProviders, ...CLOUD_SECRETS.flatMap((name) => variables.get(name) ?? [])])];
}
