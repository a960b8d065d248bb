import { type Services, withLoaded } from "../src/runs/services.ts";
import { type ListUserGroups, userGroupReader } from "../src/runs/user-groups/read-due.ts";
import { repeat } from "./sweep.ts";

const LOOK_EVERY_MS = 1_000;

/** Resolves after the first reading, so that the first question finds its asker's groups. The result stops it. */
export async function startFollowingUserGroups(services: Services, list: ListUserGroups): Promise<() => Promise<void>> {
  const readDue = userGroupReader(list);
  const chore = () =>
    withLoaded(services, readDue).catch((err: unknown) =>
      services.log.warn({ err }, "Slack's user groups were not recorded, and will be tried again"),
    );
  await chore();
  return repeat(LOOK_EVERY_MS, chore);
}
