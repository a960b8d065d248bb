import { z } from "zod";
import { pathFrom } from "../core/path-from.ts";
import { DEFAULT_BILLING } from "../engines/billing.ts";
import { ENGINES } from "../engines/engines.ts";
import { excludeList } from "./exclude-pattern.ts";
import { flag, modelId, month, numeric, timeZone, languageTag } from "./fields.ts";
import { type McpServerSettings, mcpServers } from "./mcp-servers.ts";
import { checkProfileNames, profile, tuning } from "./profile-schema.ts";
import type { SourceSettings } from "./settings.ts";
import {
  DEFAULT_CONCURRENT_STATEMENTS,
  DEFAULT_REPLICA_LAG_SECONDS,
  DEFAULT_STATEMENT_SECONDS,
  locationOf,
  SOURCE_URL_FORMS,
} from "./source-url.ts";

const name = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u, "must be a name of at most 64 letters, digits, _ and -.");
const word = z.string().trim().min(1);
const dollars = numeric(z.number().positive());
const count = (most: number) => numeric(z.number().int().min(1).max(most));

/** A heading with nothing under it is as good as none. */
const section = <Schema extends z.ZodType>(schema: Schema) => z.preprocess((value) => value ?? {}, schema);

const prose = (most: number) => z.preprocess((value) => value ?? undefined, z.string().trim().max(most).optional());

const model = z.strictObject({
  id: modelId.optional(),
  timeoutSeconds: numeric(z.number().positive().max(900)).default(90),
  ...tuning,
});

const budget = z.strictObject({
  runUsd: dollars.default(2),
  runTokens: count(1_000_000_000).default(1_000_000),
  userDailyUsd: dollars.optional(),
  workspaceDailyUsd: dollars.optional(),
  waitingQuestions: count(100_000).default(20),
});

const worker = z.strictObject({
  concurrency: count(10_000).default(200),
  leaseSeconds: numeric(z.number().min(1).max(600)).default(15),
  drainSeconds: numeric(z.number().min(0).max(3_600)).default(15),
});

const oversight = z.strictObject({
  channel: word
    .regex(
      /^(?:[CG][A-Z0-9]+|19:[^\s;]+)$/,
      "must be a channel's id, not its name: C0123 in Slack, or 19:…@thread.tacv2 in Teams.",
    )
    .optional(),
  weeklyReport: flag.default(false),
});

const tokens = z
  .record(
    word,
    z
      .string()
      .regex(/^[!-~]{16,}$/, "must be at least 16 characters with no space. Make one with openssl rand -hex 32."),
  )
  .refine(
    (all) => new Set(Object.values(all)).size === Object.keys(all).length,
    "must each be different, since a token stands for one identity.",
  );

const group = z.strictObject({
  admin: flag.default(false),
  members: z.array(word).default([]),
  // Not by handle: whoever may edit user groups could give that handle to another.
  slackGroup: word
    .regex(
      /^S[A-Z\d]{2,30}$/,
      "must be a Slack user group's id, such as S0614TZR7, and not its handle. In Slack, open the group and choose “Copy group ID”.",
    )
    .optional(),
  values: z.record(word, z.array(z.string())).default({}),
});

// A statement is billed at least 10 MiB for each table that it reads.
const gibibytes = numeric(z.number().min(0.1).max(1_000_000));

const billing = z.strictObject({
  statementGib: gibibytes.default(DEFAULT_BILLING.statementGib),
  runGib: gibibytes.default(DEFAULT_BILLING.runGib),
  fullGib: gibibytes.default(DEFAULT_BILLING.fullGib),
  usdPerTib: dollars.default(DEFAULT_BILLING.usdPerTib),
});

function source(folder: string) {
  return z
    .strictObject({
      url: word.transform((url, context) => {
        const location = locationOf(url, folder);
        if (!location) context.addIssue(`must look like ${SOURCE_URL_FORMS}`);
        return location ?? z.NEVER;
      }),
      semantic: word.transform((path) => pathFrom(folder, path)).optional(),
      dbt: word.transform((path) => pathFrom(folder, path)).optional(),
      channels: z.array(word).min(1).optional(),
      groups: z.array(word).min(1).optional(),
      private: flag.default(false),
      approvers: word.optional(),
      cleared: z.array(word).default([]),
      default: flag.default(false),
      description: prose(200),
      profile: word.optional(),
      sql: flag.default(true),
      exclude: excludeList,
      statementSeconds: numeric(z.number().positive().max(120)).default(DEFAULT_STATEMENT_SECONDS),
      billing: section(billing).optional(),
      concurrentStatements: count(100).default(DEFAULT_CONCURRENT_STATEMENTS),
      replicaLagSeconds: count(604_800).default(DEFAULT_REPLICA_LAG_SECONDS),
      timezone: timeZone.optional(),
      note: prose(2_000),
    })
    .refine(({ sql, semantic, dbt }) => sql || (semantic ?? dbt) !== undefined, {
      path: ["sql"],
      error: "can be false only where semantic names a model file, or nothing could be asked.",
    })
    .refine((entry) => entry.billing === undefined || ENGINES[entry.url.dialect].billsByBytes, {
      path: ["billing"],
      error: "would cap nothing, because this source's engine does not bill by the bytes that it scans. Remove it.",
    })
    .transform(({ url, timezone, ...rest }) => ({ ...rest, location: url, timeZone: timezone }));
}

function nameSources(
  sources: Record<string, Omit<SourceSettings, "name">>,
  context: z.RefinementCtx,
): Record<string, SourceSettings> {
  const named = Object.entries(sources).map(([key, settings]) => ({ name: key, ...settings }));
  for (const [index, later] of named.entries()) {
    const earlier = named.slice(0, index);
    const twin = earlier.find((other) => other.name.toLowerCase() === later.name.toLowerCase());
    if (twin) {
      const message = `differs from ${twin.name} only by case. Rename one.`;
      context.addIssue({ code: "custom", path: [later.name], message });
    }
    const rival = earlier.find((other) => other.default && later.default && competeForChannels(other, later));
    if (rival) {
      const message = `is also set on ${rival.name}. Keep one default, or give them different channels.`;
      context.addIssue({ code: "custom", path: [later.name, "default"], message });
    }
  }
  return Object.fromEntries(named.map((settings) => [settings.name, settings]));
}

function competeForChannels(a: SourceSettings, b: SourceSettings): boolean {
  return a.channels ? a.channels.some((channel) => b.channels?.includes(channel)) : !b.channels;
}

interface GroupUsers {
  readonly groups: Readonly<Record<string, unknown>>;
  readonly sources: Readonly<Record<string, SourceSettings>>;
  readonly autoRun: { readonly groups?: readonly string[] };
  readonly mcpServers: readonly McpServerSettings[];
}

/** A misspelt group would shut everyone out without a word. */
function checkGroupNames(
  { groups, sources, autoRun, mcpServers: servers }: GroupUsers,
  context: z.RefinementCtx,
): void {
  const uses = [
    { path: ["autoRun", "groups"], names: autoRun.groups },
    ...servers.map((server) => ({ path: ["mcpServers", server.name, "groups"], names: server.groups })),
    ...Object.entries(sources).flatMap(([key, { groups: names, approvers }]) => [
      { path: ["sources", key, "groups"], names },
      { path: ["sources", key, "approvers"], names: approvers === undefined ? [] : [approvers] },
    ]),
  ];
  for (const { path, names = [] } of uses) {
    for (const unknown of names.filter((each) => !Object.hasOwn(groups, each))) {
      context.addIssue({
        code: "custom",
        path,
        message: `names the group ${unknown}. Define it under groups, or correct it.`,
      });
    }
  }
}

/** The settings file in `folder`, with every value given as text. */
export function fileSchema(folder: string) {
  return z
    .strictObject({
      timezone: timeZone.default("UTC"),
      model: section(model),
      profile: word.optional(),
      profiles: section(z.record(name, profile)),
      weekStart: z.enum(["monday", "sunday", "saturday"]).default("monday"),
      fiscalYearStart: month.optional(),
      fiscalYearNamedBy: z.enum(["end", "start"]).default("end"),
      plainQuestions: flag.default(true),
      language: languageTag.default("en"),
      comments: flag.default(true),
      retentionDays: count(36_500).default(30),
      allow: section(z.strictObject({ guests: flag.default(false), external: flag.default(false) })),
      autoRun: section(z.strictObject({ groups: z.array(word).optional() })),
      oversight: section(oversight),
      budget: section(budget),
      worker: section(worker),
      skills: word.transform((path) => pathFrom(folder, path)).optional(),
      plugins: word.transform((path) => pathFrom(folder, path)).optional(),
      disabledSkills: z.array(word).default([]),
      mcp: section(z.strictObject({ tokens: section(tokens) })),
      sources: section(z.record(name, source(folder)).transform(nameSources)),
      groups: section(z.record(name, group)),
      mcpServers: section(mcpServers(folder)),
    })
    .superRefine(checkGroupNames)
    .superRefine(checkProfileNames);
}

export type FileSettings = z.infer<ReturnType<typeof fileSchema>>;
