import { createHash } from "node:crypto";
import type { VersionTag } from "../../runs/command.ts";
import type { SettingsVersion } from "../../runs/services.ts";

const HASHES_KEPT = 100;
/** Fewer, because each holds its parsed model files. */
const SOURCES_KEPT = 10;

interface Kept {
  readonly version: SettingsVersion;
  readonly tag: VersionTag;
  /** Being in force counts as one. */
  users: number;
}

export type Versions = ReturnType<typeof keepVersions>;

/** Keeps one version in force, and each earlier one open until its last user is done. */
export function keepVersions(first: SettingsVersion, onError: (error: unknown) => void, now: () => number) {
  const open = new Set<Kept>();
  let hashes: string[] = [];
  let recent: Kept[] = [];
  let current = keep(first, false);

  function keep(version: SettingsVersion, reloaded: boolean): Kept {
    const kept = { version, tag: { hash: hashOf(version), since: now(), reloaded }, users: 1 };
    hashes = [...hashes, kept.tag.hash].slice(-HASHES_KEPT);
    recent = [...recent.filter(({ tag }) => tag.hash !== kept.tag.hash), kept].slice(-SOURCES_KEPT);
    open.add(kept);
    return kept;
  }

  function release(kept: Kept): void {
    if (--kept.users > 0) return;
    void kept.version.sources
      .close()
      .catch(onError)
      .finally(() => open.delete(kept));
  }

  return {
    current: (): Pick<Kept, "version" | "tag"> => current,
    replace(version: SettingsVersion): void {
      const retired = current;
      current = keep(version, true);
      release(retired);
    },
    /** Keeps the version that is in force open, for as long as `use` takes. */
    async hold<Value>(use: () => Promise<Value>): Promise<Value> {
      const held = current;
      held.users++;
      try {
        return await use();
      } finally {
        release(held);
      }
    },
    isBehind: ({ hash, since }: VersionTag) => !hashes.includes(hash) && since > current.tag.since,
    sourcesOf: ({ hash }: VersionTag) => recent.find(({ tag }) => tag.hash === hash)?.version.sources,
    close: () => Promise.all([...open].map(({ version }) => version.sources.close())),
  };
}

/** What decides an answer. Addresses and paths are left out: they hold passwords, and differ between machines. */
function hashOf({ settings, sources }: SettingsVersion): string {
  const described = Object.values(settings.sources).map(
    ({ location: _location, semantic: _path, dbt: _folder, ...rest }) => [rest, sources.get(rest.name)?.modelText],
  );
  return createHash("sha256")
    .update(JSON.stringify([settings.groups, described]))
    .digest("hex")
    .slice(0, 16);
}
