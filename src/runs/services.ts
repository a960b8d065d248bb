import type { RunEvent } from "../agent/events.ts";
import type { RunState } from "../agent/run-state.ts";
import type { Log } from "../config/log.ts";
import type { Settings } from "../config/settings.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Model } from "../models/model.ts";
import type { ModelChoice, Profiles } from "../models/profiles.ts";
import { within } from "../queue/within.ts";
import type { Command, Run, TraceContext, VersionTag } from "./command.ts";
import type { ConfiguredSources } from "./reading/configured-sources.ts";
import type { Enqueuer } from "./enqueue.ts";
import type { Place } from "./place.ts";

/** Is told what this process does, for metrics. */
export interface Observer {
  admitted(outcome: string, platform: string): void;
  recorded(event: RunEvent, command: Command): void;
  sent(outcome: string, platform: string): void;
  reloaded?(outcome: "applied" | "rejected"): void;
  userGroupsRead?(outcome: "ok" | "failed"): void;
}

/** Entry points take them all, and everything else names those that it uses. Only the command line builds them. */
export type Services<Used extends keyof AllServices = keyof AllServices> = Pick<AllServices, Used>;

/** What it takes to decide who may see what. */
export type Config = Services<"settings" | "sources">;

/** What it takes to change a run and say so. No reload replaces these. */
export type CoreServices = Services<"ledger" | "enqueue" | "log" | "observer" | "tracer" | "now">;

interface AllServices {
  readonly settings: Settings;
  readonly ledger: Ledger;
  readonly enqueue: Enqueuer;
  readonly sources: ConfiguredSources;
  readonly profiles: Profiles;
  /** The base model of the default profile. */
  readonly modelChoice: ModelChoice | null;
  /** The driver for a model that a run was admitted with. Throws a SetupError where this process lacks its key. */
  model(choice: ModelChoice): Model;
  /** Both are absent where the settings never change. Whatever starts a job or an event goes through `withCurrent`. */
  readonly live?: Live;
  readonly versionTag?: VersionTag;
  readonly log: Log;
  readonly observer?: Observer;
  readonly tracer?: Tracer;
  /** Present where events from chat are handled. */
  readonly surroundings?: Surroundings;
  /** Milliseconds since 1970. */
  now(): number;
}

/** What the home asks of the parts above it. */
export interface Surroundings {
  /** A link to a message, or with null no link, and whether its channel is open to all. Null where nobody can tell. */
  locate(
    place: Place,
    messageId: string | null,
  ): Promise<{ readonly url: string | null; readonly open: boolean } | null>;
  /** The latest of `footnote doctor`, or null if that takes longer than `waitMs`. */
  checkUp(settings: Settings, waitMs: number): Promise<CheckUp | null>;
}

export interface CheckUp {
  /** An ISO instant. */
  readonly at: string;
  readonly problems: readonly { readonly name: string; readonly failed: boolean; readonly message: string }[];
}

/** All that is made from one reading of the settings file and the files that it names. */
export type SettingsVersion = Services<"settings" | "sources" | "profiles" | "modelChoice" | "model">;

/** Settings that change while a process runs. */
export interface Live {
  /** Takes up any change to the files or to a followed group. Never rejects. */
  refresh(): Promise<void>;
  /** The version in force. Its sources stay open for as long as `use` takes. */
  hold<Value>(use: (version: SettingsVersion & Services<"versionTag">) => Promise<Value>): Promise<Value>;
  /** The result stops the calls. */
  onChange(listener: () => void): () => void;
  /** Whether another process has files that are newer than any that this one has had. */
  isBehind(tag: VersionTag): boolean;
  /** That of a recent version, if this process had it. Its sources may be closed, so it is good only for its models. */
  sourcesOf(tag: VersionTag): ConfiguredSources | undefined;
}

interface Admitting {
  readonly context: TraceContext;
  /** Call once the run is committed. A duplicate is never ended, so it leaves no trace. */
  end(admitted: { readonly runId: string; readonly command: Command; readonly code?: string }): void;
}

interface DeliveryRound {
  /** Milliseconds since 1970. */
  readonly since: number;
  readonly outcome: string;
}

/** Is told what this process does, for traces. It never throws, and never makes its caller wait. */
export interface Tracer {
  admitting(): Admitting;
  /** The last event of `state` has just been committed. */
  recorded(run: Pick<Run, "id" | "command">, state: RunState): void;
  delivered(run: Run, round: DeliveryRound): void;
}

/**
 * Gives one job or event the settings as they are now. They stay the same for it, whatever is reloaded meanwhile.
 * A reload that outlasts `patienceMs` is not waited for.
 */
export async function withCurrent<Value>(
  services: Services,
  use: (services: Services) => Promise<Value>,
  patienceMs?: number,
): Promise<Value> {
  const refreshed = services.live?.refresh();
  await (refreshed && patienceMs ? within(patienceMs, refreshed).catch(() => {}) : refreshed);
  return withLoaded(services, use);
}

/** The same without a look for changes, for chores that decide nobody's rights. */
export function withLoaded<Value>(services: Services, use: (services: Services) => Promise<Value>): Promise<Value> {
  return services.live ? services.live.hold((version) => use({ ...services, ...version })) : use(services);
}
