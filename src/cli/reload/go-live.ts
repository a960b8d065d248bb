import { repeat } from "../../../workers/sweep.ts";
import type { Live, Services } from "../../runs/services.ts";
import { followsUserGroups, openMembers } from "../../runs/user-groups/members.ts";
import type { Lifetime } from "../lifetime.ts";
import type { Versions } from "./versions.ts";
import type { Look } from "./follow-files.ts";

const LOOK_EVERY_MS = 1_000;

interface Wiring {
  readonly versions: Versions;
  readonly lifetime: Lifetime;
  /** Absent where the files are read only once. */
  readonly look?: Look;
}

export interface Reloading {
  /** Always of the version in force. A job that needs one version throughout takes it by `withCurrent`. */
  readonly services: Services;
  /** Reads the files and each source's catalogue again, changed or not. Never rejects. */
  readonly reloadNow: () => Promise<void>;
}

/** Keeps `fixed` up to date with the files and with the Slack user groups that they follow. */
export async function goLive(fixed: Services, { versions, lifetime, look }: Wiring): Promise<Reloading> {
  if (!look && !followsUserGroups(fixed.settings)) return { services: fixed, reloadNow: async () => {} };
  const members = openMembers(fixed.ledger, fixed.log);
  const listeners = new Set<() => void>();

  function present() {
    const { version, tag } = versions.current();
    return { ...version, versionTag: tag, settings: members.fillIn(version.settings) };
  }

  async function refresh(): Promise<void> {
    await look?.("if-changed");
    await members.read(versions.current().version.settings);
    const latest = present();
    if (latest.settings === services.settings) return;
    Object.assign(services, latest);
    for (const listener of listeners) listener();
  }

  const live: Live = {
    refresh,
    hold: (use) => versions.hold(() => use(present())),
    isBehind: versions.isBehind,
    sourcesOf: versions.sourcesOf,
    onChange(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  const services: Services = { ...fixed, ...present(), live };
  await refresh();
  lifetime.onEnd(repeat(LOOK_EVERY_MS, refresh));

  async function reloadNow(): Promise<void> {
    await look?.("always");
    await refresh();
  }
  return { services, reloadNow };
}
