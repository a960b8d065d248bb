import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { ABSENT, hasShrunk, sameStamps, type Stamps, stampsOf } from "../../config/file-stamps.ts";
import { loadSettings } from "../../config/load-settings.ts";
import { addSecrets, type Log } from "../../config/log.ts";
import type { Settings } from "../../config/settings.ts";
import { skillPaths } from "../../config/skills.ts";
import { SetupError } from "../../core/setup-error.ts";
import { messageOf } from "../../core/text.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { forgetRejections, tellOfRejection } from "../../oversight/reload-alarm.ts";
import type { SettingsVersion, Observer } from "../../runs/services.ts";
import { artifactPaths, missingArtifact } from "../../semantic/dbt/artifacts.ts";
import type { Lifetime } from "../lifetime.ts";
import { definitionFiles, type Occasion } from "./keep-definitions.ts";
import type { Versions } from "./versions.ts";

const SETTLE_MS = 250;
/** The first half of a file can be valid and lack its policies, so one that has shrunk must lie still for longer. */
const SHRUNK_FACTOR = 6;
/** Files that are still changing after this many looks are left for the next time. */
const MOST_LOOKS = 3;
/** Admins hear only of a problem that lasts, since files are invalid for a moment while dbt or an editor writes them. */
const ALARM_FACTOR = 120;

export interface Reload {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
  /** How long changed files must lie still before they are read. No setting leads here. */
  readonly settleMs?: number;
}

interface Follower {
  readonly versions: Versions;
  /** Taken before the first version was opened. */
  readonly stamps: Stamps;
  readonly log: Log;
  readonly observer?: Observer;
  /** Throws where the settings cannot be used. */
  readonly open: (settings: Settings, occasion: Occasion) => Promise<SettingsVersion>;
  readonly ledger: Ledger;
  readonly lifetime: Lifetime;
}

/** Reloads if a file has changed, or whether or not one has. It never rejects. */
export type Look = (when: "if-changed" | "always") => Promise<void>;

export function filesOf({ file, sources, skills, plugins, packages }: Settings): string[] {
  const models = Object.values(sources).flatMap(definitionFiles);
  const ofSkills = [...(skills ? skillPaths(skills) : []), plugins, ...packages.flatMap(({ paths }) => paths)];
  return [file, ...models, ...ofSkills].filter((path) => typeof path === "string");
}

function manifestsOf({ sources }: Settings): string[] {
  const projects = Object.values(sources).flatMap(({ dbt }) => (dbt ? artifactPaths(dbt) : []));
  return projects.flatMap(({ manifest, semantic }) => [manifest, semantic]);
}

export function followFiles(
  { env, cwd, settleMs = SETTLE_MS }: Reload,
  { versions, stamps: atStart, log, observer, open, ledger, lifetime }: Follower,
): Look {
  const started = versions.current().version.settings;
  const file = started.file ?? resolve(cwd, "footnote.yml");
  // The file is named, so that its removal is an error and not a return to the defaults.
  const read = () => loadSettings({ env: { ...env, FOOTNOTE_CONFIG: file }, cwd });

  let inForce: Stamps = started.file === null ? new Map([[file, ABSENT]]) : atStart;
  let tried: Stamps | null = started.file === null || readsAs(started, read) ? inForce : null;
  let watched = [...inForce.keys()];
  let problem: string | null = null;
  let looking: Promise<void> | null = null;
  let alarm: NodeJS.Timeout | undefined;
  lifetime.onEnd(() => clearTimeout(alarm));

  function alarmLater(about: string): void {
    clearTimeout(alarm);
    alarm = setTimeout(() => void tell(about), settleMs * ALARM_FACTOR).unref();
  }

  async function tell(about: string): Promise<void> {
    const { version, tag } = versions.current();
    try {
      await tellOfRejection(about, tag.hash, { ledger, settings: version.settings });
      log.info("Admins are told in chat that the files are invalid");
    } catch (err) {
      log.warn({ err }, "Admins could not be told that the files are invalid, and will be");
      if (problem === about) alarmLater(about);
    }
  }

  /** False if the files changed meanwhile, or turned out to be more. */
  async function look(when: Occasion): Promise<boolean> {
    const stamps = stampsOf(watched);
    const isStill = () => sameStamps(stamps, stampsOf(watched));
    await sleep(settleMs * (hasShrunk(inForce, stamps) ? SHRUNK_FACTOR : 1));
    if (!isStill()) return false;
    try {
      if (stamps.get(file)?.size === 0) throw new SetupError(`${file}:1: The file is empty or missing. Restore it.`);
      const settings = read();
      addSecrets(log, settings.secrets);
      watched = filesOf(settings);
      if (watched.some((path) => !stamps.has(path))) return false;
      const used = new Map([...stamps].filter(([path]) => watched.includes(path)));
      // A project can load without one of its manifests, but one that has gone is being rebuilt.
      const gone = manifestsOf(settings).find(
        (path) => used.get(path) === ABSENT && (inForce.get(path) ?? ABSENT) !== ABSENT,
      );
      if (gone) throw missingArtifact(gone);
      const version = await open(settings, when);
      if (!sameStamps(used, stampsOf(watched))) return version.sources.close().then(() => false);
      // A new field often comes with a new column.
      for (const name of Object.keys(settings.sources)) version.sources.get(name)?.source.forgetCatalogue();
      if (alarm) forgetRejections(versions.current().tag.hash, { ledger }).catch((err: unknown) => log.warn({ err }));
      clearTimeout(alarm);
      alarm = undefined;
      versions.replace(version);
      [inForce, tried, problem] = [used, used, null];
      observer?.reloaded?.("applied");
      log.info({ files: watched }, "Settings reloaded");
      if (!isDeepStrictEqual(settings.worker, started.worker))
        log.warn("The settings under `worker` have changed, and take effect at the next start.");
    } catch (error) {
      if (error instanceof SetupError) watched = [...new Set([...watched, ...error.paths])];
      if (!isStill()) return false;
      tried = stamps;
      if (problem === messageOf(error)) return true;
      problem = messageOf(error);
      alarmLater(problem);
      observer?.reloaded?.("rejected");
      log.error({ problems: problem.split("\n") }, "Settings were not reloaded, so the earlier ones stay in force");
    }
    return true;
  }

  async function settle(when: Occasion): Promise<void> {
    tried = null;
    for (let looks = 0; looks < MOST_LOOKS; looks++) if (await look(when)) return;
  }

  return async (when) => {
    await looking;
    if (when === "always") problem = null;
    else if (tried && sameStamps(tried, stampsOf(watched))) return;
    await (looking ??= settle(when).finally(() => (looking = null)));
  };
}

/** The file may have been saved since the process first read it. */
function readsAs(settings: Settings, read: () => Settings): boolean {
  try {
    return isDeepStrictEqual(read(), settings);
  } catch {
    return false;
  }
}
