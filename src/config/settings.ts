import type { FiscalYear } from "../core/fiscal-year.ts";
import type { Outcome } from "../core/refusal.ts";
import type { SourceLocation } from "../engines/engines.ts";
import type { McpServerSettings } from "./mcp-servers.ts";
import type { ProfileSettings } from "./profile-schema.ts";
import type { BillingSettings } from "../engines/billing.ts";
import type { TracingSettings } from "./tracing-settings.ts";

/** The environment and the settings file, checked and merged, with defaults filled in and paths made absolute. */
export interface Settings {
  /** The settings file that was read, if there was one. */
  readonly file: string | null;
  /** Where embedded state lives. It may not exist yet. */
  readonly home: string;
  /** Absent when Footnote is to start its own Postgres. */
  readonly ledgerUrl?: string;
  /** Absent when the queue is to live in the ledger's database. */
  readonly redisUrl?: string;
  readonly logLevel?: string;
  readonly http: { readonly port: number; readonly host?: string; readonly publicUrl?: string };
  readonly timeZone: string;
  readonly model: ModelSettings;
  /** The profile of a run that nothing else gives one. */
  readonly profile: string;
  /** Besides the standard one, which is `model`. */
  readonly profiles: Readonly<Record<string, ProfileSettings>>;
  readonly weekStart: "monday" | "sunday" | "saturday";
  /** Absent where none is set, and fiscal periods are then refused. */
  readonly fiscalYear?: FiscalYear;
  /** Whether a plain question is answered without the model, where there is one. */
  readonly plainQuestions: boolean;
  /** A BCP 47 tag: the language of what no model words, and of a report that names none. */
  readonly language: string;
  /** Whether a model's unchecked comment is shown under the facts. */
  readonly comments: boolean;
  /** How long rows and transcripts are kept. */
  readonly retentionDays: number;
  /** Who besides full members of the workspace is answered. */
  readonly allow: { readonly guests: boolean; readonly external: boolean };
  /** The only groups, besides admins, that may use auto-run. Absent means everyone. */
  readonly autoRun: { readonly groups?: readonly string[] };
  /** `channel` is the data team's, in Slack or Teams. */
  readonly oversight: { readonly channel?: string; readonly weeklyReport: boolean };
  readonly budget: BudgetSettings;
  readonly worker: { readonly concurrency: number; readonly leaseSeconds: number; readonly drainSeconds: number };
  /** The folder of skills. Each source holds those that were read from it. */
  readonly skills?: string;
  /** The folder of plugin packages, and what was read from it. */
  readonly plugins?: string;
  readonly packages: readonly PluginPackage[];
  /** From both folders, the disabled ones included. */
  readonly allSkills: readonly Skill[];
  readonly disabledSkills: readonly string[];
  /** The bearer token of each identity that may use `/mcp`. With none, that is off. */
  readonly mcp: { readonly tokens: Readonly<Record<string, string>> };
  readonly sources: Readonly<Record<string, SourceSettings>>;
  readonly groups: Readonly<Record<string, GroupSettings>>;
  readonly mcpServers: readonly McpServerSettings[];
  /** Null with no Slack variable set. Incomplete credentials are a refusal, so they stop only what needs Slack. */
  readonly slack: Outcome<SlackSettings | null>;
  /** Likewise for Teams. */
  readonly teams: Outcome<TeamsSettings | null>;
  /** Null with no collector named. */
  readonly tracing: Outcome<TracingSettings | null>;
  /** Every key, token and password above, for the log to scrub. */
  readonly secrets: readonly string[];
}

export interface BudgetSettings {
  readonly runUsd: number;
  /** Takes the place of `runUsd` for a model with no known price. */
  readonly runTokens: number;
  readonly userDailyUsd?: number;
  readonly workspaceDailyUsd?: number;
  /** How many of one person's questions may be unanswered at once. */
  readonly waitingQuestions: number;
}

export interface ModelSettings {
  /** `provider:model`, or null for no model. */
  readonly id: string | null;
  readonly timeoutSeconds: number;
  readonly effort?: "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  readonly maxOutputTokens?: number;
  /** US dollars for a million tokens. */
  readonly prices?: {
    readonly input: number;
    readonly output: number;
    readonly cacheRead?: number;
    readonly cacheWrite?: number;
  };
  /** The environment, which holds each provider's key, address and headers. */
  readonly variables: ReadonlyMap<string, string>;
}

export interface SourceSettings {
  readonly name: string;
  readonly location: SourceLocation;
  /** The path of its semantic model. */
  readonly semantic?: string;
  /** The path of a dbt project's `target` folder. */
  readonly dbt?: string;
  /** The only channels in which it answers. Absent means all. */
  readonly channels?: readonly string[];
  /** The only groups, besides admins, that may ask it. Absent means everyone. */
  readonly groups?: readonly string[];
  /** Its answers go to the asker alone. */
  readonly private: boolean;
  /** The group of which a member other than the asker must approve a hand-over. */
  readonly approvers?: string;
  /** Channels in which an answer is posted even though it would otherwise go to the asker alone. */
  readonly cleared: readonly string[];
  /** Whether it is chosen when a question could go to several sources and names none. */
  readonly default: boolean;
  readonly description?: string;
  /** The model profile that its threads start with. */
  readonly profile?: string;
  /** Whether the model may write its own SQL against it. */
  readonly sql: boolean;
  /** Patterns for the schemas, tables and columns that Footnote is not to know of. */
  readonly exclude?: readonly string[];
  readonly statementSeconds: number;
  readonly billing?: BillingSettings | undefined;
  /** Across all workers. */
  readonly concurrentStatements: number;
  /** How far a standby may be behind before answers say so. */
  readonly replicaLagSeconds: number;
  /** The zone of its timestamps that carry none. */
  readonly timeZone?: string;
  readonly note?: string;
  /** Its data is invented, and every answer says so. No setting leads here. */
  readonly madeUp?: boolean;
  /** It was named by `--db`. No setting leads here. */
  readonly adHoc?: boolean;
  /** The playbooks that apply to it, in order of name. Absent where the settings name no folder of them. */
  readonly skills?: readonly Skill[];
}

export interface Skill {
  readonly name: string;
  readonly description: string;
  readonly steps: string;
  /** The only sources that it is for. Absent means all. */
  readonly sources?: readonly string[];
  /** The MCP tools among its `allowed-tools`. */
  readonly needs?: readonly string[];
  /** The text of each, by its path in the skill's folder. */
  readonly references?: Readonly<Record<string, string>>;
}

export interface PluginPackage {
  readonly name: string;
  /** The names in its `mcp.json`. */
  readonly servers: readonly string[];
  readonly skills: readonly Skill[];
  /** Why any part of it was left out. */
  readonly problems: readonly string[];
  /** The files and folders that were looked at. */
  readonly paths: readonly string[];
}

interface GroupSettings {
  readonly admin: boolean;
  /** Slack ids, Entra object ids or e-mail addresses. */
  readonly members: readonly string[];
  /** The id of a Slack user group whose people are members too. A running process adds them to `members`. */
  readonly slackGroup?: string;
  /** Those who were in it when Slack last answered, which is too long ago. No setting leads here. */
  readonly unconfirmed?: readonly string[];
  /** What the group's members may see, by attribute: `{ country: ["Germany", "France"] }`. */
  readonly values: Readonly<Record<string, readonly string[]>>;
}

/** How the bot proves that it is its app. */
export type TeamsCredential =
  | { readonly password: string }
  /** A managed identity's client id, or `system`. Unless it is the app itself, the app trusts it by federation. */
  | { readonly managedIdentity: string }
  /** The path of a token from an issuer that the app trusts, such as a Kubernetes cluster. */
  | { readonly tokenFile: string };

export type TeamsSettings = TeamsCredential & {
  /** GUIDs, in lower case. */
  readonly appId: string;
  readonly tenantId: string;
  /** The origin of a stand-in for Microsoft's services, always on loopback. */
  readonly standIn?: string;
};

export interface SlackSettings {
  readonly botToken: string;
  readonly apiUrl?: string;
  readonly mode:
    | { readonly kind: "socket"; readonly appToken: string }
    | { readonly kind: "http"; readonly signingSecret: string };
}

/** Whether it names something that can define metrics. A dbt project may turn out to define none. */
export const isModelled = ({ semantic, dbt }: Pick<SourceSettings, "semantic" | "dbt">) =>
  (semantic ?? dbt) !== undefined;
