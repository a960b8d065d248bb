import type { Log } from "../../config/log.ts";
import type { Settings } from "../../config/settings.ts";
import { nearest } from "../../core/nearest.ts";
import { countOf, listOf } from "../../core/text.ts";
import { openSlack } from "../../platforms/slack/open-slack.ts";
import type { UserGroup } from "../../runs/user-groups/read-due.ts";
import { followsUserGroups } from "../../runs/user-groups/members.ts";
import { type Finding, findingsOn } from "./finding.ts";

const MOST_OFFERED = 10;

/** One finding for each group that follows a Slack user group. */
export async function checkUserGroups(settings: Settings, log: Log): Promise<Finding[]> {
  if (!followsUserGroups(settings)) return [];
  const about = findingsOn("slack user groups");
  const { slack, groups } = settings;
  if (!slack.ok || !slack.value)
    return [about.failed("A group has `slackGroup`, but Slack is not set up. Set it up, or list `members` instead.")];
  const listed = await (await openSlack(slack.value, log)).userGroups();
  if (!listed.ok) return [about.failed(`They cannot be read, so they give nobody rights. ${listed.message}`)];
  return Object.entries(groups).flatMap(([name, { slackGroup }]) =>
    slackGroup ? checkOne(name, slackGroup, listed.value) : [],
  );
}

function checkOne(name: string, id: string, all: readonly UserGroup[]): Finding {
  const about = findingsOn(`group ${name}`);
  const group = all.find((each) => each.id === id);
  if (!group) {
    const enabled = all.filter(({ disabled }) => !disabled);
    const close = nearest(
      id,
      enabled.map((each) => each.id),
      MOST_OFFERED,
    );
    const offered = (close.length > 0 ? enabled.filter((each) => close.includes(each.id)) : enabled)
      .slice(0, MOST_OFFERED)
      .map((each) => `${each.id} (@${each.handle})`);
    const remedy = offered.length > 0 ? `Set \`slackGroup\` to one such as ${listOf(offered, "or")}.` : "Create one.";
    return about.failed(`This workspace has no user group ${id}. ${remedy}`);
  }
  if (group.disabled)
    return about.failed(
      `@${group.handle} is disabled, so it gives nobody rights. Enable it in Slack, or follow another.`,
    );
  const found = `It follows @${group.handle}, which has ${countOf(group.members.length, "member")}.`;
  return group.members.length > 0 ? about.ok(found) : about.warning(found);
}
