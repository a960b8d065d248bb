import type { Outcome } from "../../core/refusal.ts";
import { claimUserGroups, saveUserGroup } from "../../ledger/user-groups.ts";
import type { Services } from "../services.ts";
import { followedIds, TRUSTED_MS } from "./members.ts";

/** Events bring most changes sooner. This bounds the harm of one that is lost. */
const READ_EVERY_MS = 60_000;
const RETRY_MS = 15_000;

export interface UserGroup {
  readonly id: string;
  readonly handle: string;
  readonly disabled: boolean;
  readonly members: readonly string[];
}

/** Every user group of the workspace, or why they cannot be had. */
export type ListUserGroups = () => Promise<Outcome<readonly UserGroup[]>>;

/** The result copies the followed groups that are due from Slack to the ledger. Any number of processes may call it. */
export function userGroupReader(list: ListUserGroups): (services: Services) => Promise<void> {
  const told = new Map<string, string | null>();

  return async ({ settings, ledger, log, observer }) => {
    function warnOnce(about: string, warning: string | null): void {
      if (warning && told.get(about) !== warning) log.warn(warning);
      told.set(about, warning);
    }
    const ids = followedIds(settings);
    const claims = ids.length > 0 ? await claimUserGroups(ledger, ids, RETRY_MS) : [];
    if (claims.length === 0) return;

    const listed = await list();
    observer?.userGroupsRead?.(listed.ok ? "ok" : "failed");
    const lapse = `Their members lose those rights ${TRUSTED_MS / 60_000} minutes after the last reading.`;
    warnOnce("", listed.ok ? null : `Slack's user groups cannot be read. ${listed.message} ${lapse}`);
    if (!listed.ok) return;
    for (const claim of claims) {
      const group = listed.value.find(({ id }) => id === claim.id);
      const fault = group ? group.disabled && "is disabled" : "does not exist";
      warnOnce(claim.id, fault ? `The Slack user group ${claim.id} ${fault}, so it gives nobody rights.` : null);
      await saveUserGroup(ledger, claim, group && !fault ? group.members : [], READ_EVERY_MS);
    }
  };
}
