import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Message } from "../../messages/message.ts";
import type { Log } from "../../config/log.ts";
import type { Settings, SlackSettings } from "../../config/settings.ts";
import { SetupError } from "../../core/setup-error.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import type { Connection } from "../../platforms/slack/connection.ts";
import { findShared, readBlocks } from "../../platforms/slack/history.ts";
import { LIMITS } from "../../platforms/slack/limits.ts";
import { openSlack, type Slack } from "../../platforms/slack/open-slack.ts";
import { render } from "../../platforms/slack/render.ts";
import { removeSamples, sampleTag, topLevelOf } from "../../platforms/slack/samples.ts";
import type { Place } from "../../runs/place.ts";
import { validateBlocks, validateManifest } from "./ask-validators.ts";
import { type Finding, findingsOn } from "./finding.ts";
import { drawSample, SAMPLE_FILE, SAMPLE_FINDING, sampleMessage } from "./sample.ts";

const SCOPES_TO_POST = ["chat:write", "files:write"];
const WHERE_THE_ID_IS = "In Slack, click the channel's name: its id is at the bottom, and looks like C0123ABCDEF.";
const UNREADABLE = "Reading takes channels:history, or groups:history in a private channel.";
const Blocks = z.array(z.object({ type: z.string() }));

/** Posts a sample with the code that posts answers, and reads back what Slack made of it. */
export async function checkChannel(
  channel: string,
  settings: Settings,
  configToken: string | undefined,
  log: Log,
): Promise<Finding[]> {
  const about = findingsOn("sample");
  const slackSettings = slackFor(channel, settings);
  const slack = await openSlack(slackSettings, log);
  const { connection, outbox } = slack;
  await requireAccess(connection, channel);
  const place = topLevelOf(connection, channel);

  const { png, ...words } = await drawSample();
  const picture = await outbox.upload(place, { png, ...words });
  if (!picture.ok) return [about.failed(`The chart could not be uploaded, so nothing was posted. ${picture.message}`)];
  const message = sampleMessage({ image: picture.value, ...words });
  const validated = await Promise.all([
    validateBlocks(connection.api, message),
    validateManifest(configToken, slackSettings, log),
  ]);
  async function notPosted(why: string): Promise<Finding[]> {
    if (picture.ok) await outbox.deletePicture?.(picture.value);
    return [...validated, about.failed(`It was not posted. ${why}`)];
  }
  const file = await outbox.stageFile(place, SAMPLE_FILE);
  if (!file.ok) return notPosted(`${SAMPLE_FILE.name} could not be uploaded. ${file.message}`);
  const posted = await outbox.post(place, message, sampleTag(picture.value, file.value));
  if (!posted.ok && posted.code !== "UNCERTAIN") return notPosted(posted.message);
  if (!posted.ok) return [...validated, about.failed(`Look in the channel to see if it was posted. ${posted.message}`)];

  const link = await outbox.locate?.(place, posted.value);
  return [
    ...validated,
    await readBack(connection, place, posted.value, message),
    await checkFile(slack, { ...place, thread: posted.value }, file.value),
    about.ok(whatToLookAt(channel, (link?.ok && link.value.url) || channel)),
  ];
}

export async function clearChannel(channel: string, settings: Settings, log: Log): Promise<Finding[]> {
  const about = findingsOn("sample");
  const { connection } = await openSlack(slackFor(channel, settings), log);
  await requireAccess(connection, channel);
  const removed = await removeSamples(connection, channel);
  if (!removed.ok) return [about.failed(`It was not removed. ${removed.message}`)];
  const read = (LIMITS.historyPage * LIMITS.historyPages).toLocaleString("en-US");
  if (removed.value === 0) return [about.ok(`There is none among the latest ${read} messages of ${channel}.`)];
  return [about.ok(`Removed ${countOf(removed.value, "sample")} from ${channel}, with charts and files.`)];
}

function slackFor(channel: string, { slack }: Settings): SlackSettings {
  if (/^(?:19|a):/.test(channel)) {
    throw new SetupError(
      "--channel is for Slack only: Teams lets a bot neither read its messages back nor validate a card. " +
        "Add Footnote to a team, where it says hello, and ask one of the questions that it offers.",
    );
  }
  if (!/^[CDG][A-Z\d]{2,30}$/.test(channel))
    throw new SetupError(`“${shorten(channel, 60)}” is not a channel's id. ${WHERE_THE_ID_IS}`);
  if (!slack.ok || !slack.value) throw new SetupError("Slack is not set up. docs/slack.md says how.");
  return slack.value;
}

/** Where Slack will not describe the channel, the post itself shows whether Footnote is in it. */
async function requireAccess({ api, self }: Connection, channel: string): Promise<void> {
  const missing = SCOPES_TO_POST.filter((scope) => !self.scopes.includes(scope));
  if (self.scopes.length > 0 && missing.length > 0)
    throw new SetupError(`The app lacks ${listOf(missing)}. Update it from manifest/slack.yml, and reinstall it.`);
  const info = await api.read("conversations.info", (client) => client.conversations.info({ channel }));
  const invite = "type /invite @Footnote in it.";
  if (!info.ok && info.error === "channel_not_found")
    throw new SetupError(`Slack shows Footnote no channel ${channel}. ${WHERE_THE_ID_IS} If it is private, ${invite}`);
  const { is_archived, is_member } = (info.ok && info.value.channel) || {};
  if (is_archived) throw new SetupError(`${channel} is archived. Pass another channel.`);
  if (is_member === false) throw new SetupError(`Footnote is not in ${channel}. To add it, ${invite}`);
}

/** Slack does not say that it was sent a fallback, so what it holds is compared with the richest form. */
async function readBack({ api }: Connection, place: Place, ts: string, message: Message): Promise<Finding> {
  const about = findingsOn("sample message");
  const read = await readBlocks(api, place, ts);
  if (!read.ok) return about.warning(`It was posted, but cannot be read back. ${read.message} ${UNREADABLE}`);
  if (read.value === null) return about.failed("Slack accepted it, but it is not in the channel.");
  const held = Blocks.parse(JSON.parse(read.value)).map(({ type }) => type);
  const lost = render(message, "rich")
    .blocks.map(({ type }) => type)
    .filter((type) => !held.includes(type));
  if (lost.length === 0) return about.ok("Slack holds it as it was sent, with its chart, table and buttons.");
  const problem = `Slack took only a plainer form, without ${listOf([...new Set(lost)])} blocks. LOG_LEVEL=warn shows why.`;
  return lost.includes("image") ? about.failed(`Answers would have no chart. ${problem}`) : about.warning(problem);
}

async function checkFile({ connection, outbox }: Slack, thread: Place, handle: string): Promise<Finding> {
  const about = findingsOn("sample file");
  const share = { handle, file: SAMPLE_FILE, comment: "The sample's rows.", recipientId: "", tag: "sample" };
  const shared = await outbox.shareFile(thread, share);
  if (!shared.ok) return about.failed(`${SAMPLE_FILE.name} could not be shared. ${shared.message}`);
  const [id = "", stagedAt] = handle.split("@");
  for (const waitMs of [0, ...LIMITS.fileWaitsMs]) {
    await sleep(waitMs);
    const found = await findShared(connection.api, thread, id, new Date(Number(stagedAt)));
    if (!found.ok) return about.warning(`It was shared, but cannot be read back. ${found.message} ${UNREADABLE}`);
    if (found.value !== null) return about.ok(`${SAMPLE_FILE.name} is in the sample's thread.`);
  }
  return about.warning(`Slack accepted ${SAMPLE_FILE.name}, but does not show it yet. Look in the sample's thread.`);
}

function whatToLookAt(channel: string, where: string): string {
  return [
    `Posted. Slack cannot say how it looks, so open ${where} and check:`,
    "1. The chart shows four bars, and is not a broken picture. Have a colleague look too, and try a phone.",
    `2. If you are notified of this channel, the notification reads “${SAMPLE_FINDING}”`,
    `3. The table has four rows and sorts by a column, and ${SAMPLE_FILE.name} opens.`,
    "4. With `footnote serve` running, “Test buttons” and the thumbs get a reply that only you see. If not, check Interactivity in the app's settings.",
    `Then press “Remove sample”, or run \`footnote doctor --channel ${channel} --remove-sample\`.`,
  ].join("\n");
}
