import { z } from "zod";
import type { GroupChange } from "../../messages/platform.ts";
import { accept, refuse } from "../../core/refusal.ts";
import type { ListUserGroups } from "../../runs/user-groups/read-due.ts";
import type { Api } from "./api.ts";

const MembersChanged = z.object({
  type: z.literal("subteam_members_changed"),
  subteam_id: z.string(),
  removed_users: z.array(z.string()).nullish(),
});

const Updated = z.object({
  type: z.literal("subteam_updated"),
  subteam: z.object({ id: z.string(), date_delete: z.number().nullish() }),
});

const Envelope = z.object({ event: z.discriminatedUnion("type", [MembersChanged, Updated]) });

/** Null for any other payload. */
export function parseGroupChange(body: unknown): GroupChange | null {
  const event = Envelope.safeParse(body).data?.event;
  if (!event) return null;
  if (event.type === "subteam_members_changed") return { id: event.subteam_id, removed: event.removed_users ?? [] };
  return { id: event.subteam.id, removed: event.subteam.date_delete ? "everyone" : [] };
}

/** One call gives all groups with their members, where `usergroups.users.list` would take one for each. */
export async function listUserGroups(api: Api): ReturnType<ListUserGroups> {
  const called = await api.read("usergroups.list", (client) =>
    client.usergroups.list({ include_users: true, include_disabled: true }),
  );
  if (!called.ok) {
    return called.error === "plan_upgrade_required"
      ? refuse(called.code, "User groups need a paid Slack plan. List the people under `members` instead.")
      : called;
  }
  return accept(
    (called.value.usergroups ?? []).map(({ id = "", handle = "", date_delete, users = [] }) => ({
      id,
      handle,
      disabled: Boolean(date_delete),
      members: users,
    })),
  );
}
