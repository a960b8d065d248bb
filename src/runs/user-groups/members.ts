import { type Identity, rightsOf } from "../../access/rights.ts";
import type { Log } from "../../config/log.ts";
import type { Settings } from "../../config/settings.ts";
import type { Session } from "../../ledger/session.ts";
import { userGroups } from "../../ledger/user-groups.ts";
import { within } from "../../queue/within.ts";

/** A membership that Slack has not confirmed for this long grants nothing. */
export const TRUSTED_MS = 15 * 60_000;
const LEDGER_PATIENCE_MS = 1_000;

export function followedIds({ groups }: Pick<Settings, "groups">): string[] {
  return [...new Set(Object.values(groups).flatMap(({ slackGroup }) => slackGroup ?? []))];
}

export function followsUserGroups(settings: Settings): boolean {
  return followedIds(settings).length > 0;
}

/** Whether someone is short of rights only because Slack has not confirmed them. */
export function hasLapsed(person: Identity, { groups }: Settings): boolean {
  const held = rightsOf(person, groups);
  const lacks = ([name, { unconfirmed }]: [string, Settings["groups"][string]]) =>
    unconfirmed?.includes(person.id) && !held.groups.includes(name);
  return !held.admin && Object.entries(groups).some(lacks);
}

/** One process's copy of who is in the followed Slack user groups. It comes from the ledger, so it needs no token. */
export function openMembers(ledger: Session, log: Log) {
  let known: readonly { id: string; members: readonly string[]; until: number }[] = [];
  let [asked, answered] = [0, 0];
  let filled: { written: Settings; hash: string; settings: Settings } | undefined;

  return {
    /** While the ledger is away, the copy goes on ageing. */
    async read(settings: Settings): Promise<void> {
      if (!followsUserGroups(settings)) return;
      const [turn, at] = [++asked, performance.now()];
      const reading = userGroups(ledger, followedIds(settings)).then((rows) => {
        if (turn < answered) return;
        answered = turn;
        known = rows.map(({ id, members, ageMs }) => ({ id, members, until: at + TRUSTED_MS - (ageMs ?? Infinity) }));
      });
      // Before the first answer there is no copy to go on with, and everyone would lose their groups.
      await (answered === 0 ? reading : within(LEDGER_PATIENCE_MS, reading)).catch((err: unknown) =>
        log.debug({ err }, "User groups were not read"),
      );
    },

    /** The settings with those people among each group's `members`. The same object until something changes. */
    fillIn(written: Settings): Settings {
      if (!followsUserGroups(written)) return written;
      const now = performance.now();
      const rows = known.map(({ id, members, until }) => ({ id, members, isTrusted: now < until }));
      const hash = JSON.stringify(rows);
      if (filled?.written === written && filled.hash === hash) return filled.settings;
      const groups = Object.entries(written.groups).map(([name, group]) => {
        const row = rows.find(({ id }) => id === group.slackGroup);
        const more = row?.isTrusted ? { members: [...group.members, ...row.members] } : { unconfirmed: row?.members };
        return [name, { ...group, ...more }] as const;
      });
      filled = { written, hash, settings: { ...written, groups: Object.fromEntries(groups) } };
      return filled.settings;
    },
  };
}
