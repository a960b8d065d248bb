import { z } from "zod";
import { httpUrl, numeric } from "./fields.ts";

/** Both providers refuse a longer name for a tool. */
const LONGEST_TOOL_NAME = 64;
/** A shorter value would be masked wherever a log line happens to hold it. */
const SHORTEST_SECRET = 8;

/** Another system's MCP server. */
export interface McpServerSettings {
  readonly name: string;
  readonly description?: string;
  readonly address: HttpAddress | StdioAddress;
  /** The only tools that are offered. */
  readonly tools: readonly string[];
  /** These always ask for consent. */
  readonly confirm: readonly string[];
  /** These may be sent data without asking. */
  readonly trusted: readonly string[];
  readonly groups?: readonly string[];
  readonly channels?: readonly string[];
  readonly timeoutSeconds: number;
}

export interface HttpAddress {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly identityHeader?: string;
  readonly oauth?: z.infer<typeof oauth>;
}

interface StdioAddress {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
}

/** What a model and a skill call a server's tool. */
export function toolName(server: string, tool: string): string {
  return `mcp__${server}__${tool.replace(/[^\w-]/g, "_")}`;
}

const word = z.string().trim().min(1);
const headerName = z.string().regex(/^[\w-]+$/, "must be the name of a header, such as x-user.");
const headerValue = z.string().regex(/^[ -~]*$/, "must be one line of ASCII.");
const oauth = z.strictObject({
  clientId: word,
  clientSecret: word,
  issuer: httpUrl.optional(),
  scope: word.optional(),
});

const serverName = z
  .string()
  .regex(/^(?!.*__)[A-Za-z\d](?:[\w-]*[A-Za-z\d])?$/, "must be a name of ASCII letters, digits, - and single _.")
  .refine((name) => name !== "footnote", "is the name of Footnote's own tools. Choose another.");

const server = z.strictObject({
  description: word.max(200).optional(),
  url: httpUrl.optional(),
  headers: z.record(headerName, headerValue).optional(),
  identityHeader: headerName.optional(),
  oauth: oauth.optional(),
  command: word.optional(),
  args: z.array(z.string()).optional(),
  env: z.record(word, z.string()).optional(),
  tools: z.array(word).min(1).max(200),
  confirm: z.array(word).default([]),
  trusted: z.array(word).default([]),
  groups: z.array(word).min(1).optional(),
  channels: z.array(word).min(1).optional(),
  timeoutSeconds: numeric(z.number().positive().max(600)).default(60),
});

type Written = z.infer<typeof server>;

/** Each is the key at fault, and what is wrong with it. */
function problemsOf(name: string, written: Written): (readonly [string, string])[] {
  const { url, command, tools, headers = {} } = written;
  if (!url === !command)
    return [[url ? "command" : "url", "or the other of url and command must be given, but not both."]];
  const misplaced = url ? (["args", "env"] as const) : (["headers", "identityHeader", "oauth"] as const);
  const names = tools.map((tool) => toolName(name, tool));
  const checks = [
    ...misplaced.map((key) => [key, written[key] && `goes with ${url ? "command" : "url"}. Remove it.`] as const),
    // A misspelt name under confirm would let the tool run unasked.
    ...(["confirm", "trusted"] as const).map((key) => {
      const stray = written[key].find((tool) => !tools.includes(tool));
      return [key, stray && `names ${stray}, which is not under tools. Correct one of them.`] as const;
    }),
    ...names.map((full, at) => {
      if (full.length > LONGEST_TOOL_NAME)
        return [
          "tools",
          `makes the name ${full}, and models take ${LONGEST_TOOL_NAME} characters. Shorten the server's name.`,
        ] as const;
      return [
        "tools",
        names.indexOf(full) < at && `has two tools that a model would know as ${full}. Keep one.`,
      ] as const;
    }),
    [
      "oauth",
      written.oauth &&
        Object.keys(headers).some((header) => header.toLowerCase() === "authorization") &&
        "and an authorization header are two log-ins. Keep one.",
    ] as const,
  ];
  return checks.flatMap(([key, message]) => (message ? [[key, message] as const] : []));
}

/** The servers of the settings file in `folder`, which is where their commands start. */
export function mcpServers(folder: string) {
  return z.record(serverName, server).transform((servers, context): McpServerSettings[] =>
    Object.entries(servers).map(([name, written]) => {
      for (const [key, message] of problemsOf(name, written))
        context.addIssue({ code: "custom", path: [name, key], message });
      const { url, headers = {}, identityHeader, oauth: login, command = "", args = [], env = {}, ...rest } = written;
      const address = url ? { url, headers, identityHeader, oauth: login } : { command, args, env, cwd: folder };
      return { name, address, ...rest };
    }),
  );
}

export function secretsOfServer({ address }: McpServerSettings): string[] {
  const given =
    "url" in address
      ? [...Object.values(address.headers), address.oauth?.clientSecret ?? ""]
      : Object.values(address.env);
  return given
    .map((value) => value.replace(/^(?:Bearer|Basic) /i, ""))
    .filter(({ length }) => length >= SHORTEST_SECRET);
}
