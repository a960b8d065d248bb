import type { Log } from "../../config/log.ts";
import type { Settings } from "../../config/settings.ts";
import { platformOfId } from "../../oversight/notification.ts";
import { apiFor } from "./check-slack.ts";
import { type Finding, findingsOn } from "./finding.ts";

/** People are told that their word was passed on, so a channel that cannot be reached would go unnoticed. */
export async function checkDataTeam({ oversight: { channel }, slack, teams }: Settings, log: Log): Promise<Finding[]> {
  if (!channel) return [];
  const about = findingsOn("data team");
  const notSetUp = (platform: string) =>
    about.failed(`\`oversight.channel\` is in ${platform}, which is not set up. Set it up, or name another channel.`);
  if (platformOfId(channel) === "teams")
    return [teams.ok && teams.value ? about.skipped("Only a post can prove a channel in Teams.") : notSetUp("Teams")];
  if (!slack.ok || !slack.value) return [notSetUp("Slack")];

  const api = apiFor(slack.value.botToken, slack.value, log);
  const info = await api.read("conversations.info", (client) => client.conversations.info({ channel }));
  if (!info.ok) return [about.failed(`Check the id ${channel}, and add Footnote to that channel. ${info.message}`)];
  const { is_member, is_archived } = info.value.channel ?? {};
  if (is_archived) return [about.failed(`${channel} is archived. Name another in \`oversight.channel\`.`)];
  return [is_member ? about.ok(`Footnote is in ${channel}.`) : about.failed(`Add Footnote to ${channel}.`)];
}
