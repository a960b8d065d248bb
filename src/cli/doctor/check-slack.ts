import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import type { Log } from "../../config/log.ts";
import type { Settings, SlackSettings } from "../../config/settings.ts";
import { listOf } from "../../core/text.ts";
import { clientOptions, createApi } from "../../platforms/slack/api.ts";
import { LIMITS } from "../../platforms/slack/limits.ts";
import { openSlack } from "../../platforms/slack/open-slack.ts";
import { type Finding, findingsOn, orFailure } from "./finding.ts";

const manifestSchema = z.object({ oauth_config: z.object({ scopes: z.object({ bot: z.array(z.string()) }) }) });

/** The scopes of the manifest that Footnote works without, and what each adds. */
const OPTIONAL_SCOPES = new Map([
  ["reactions:write", "a reaction that shows at once that a question was heard"],
  ["files:read", "questions about attached spreadsheets"],
  ["assistant:write", "the agent view, with suggested questions, a status and a stop button"],
]);

export async function checkSlack({ slack, allow }: Settings, log: Log): Promise<Finding[]> {
  const about = findingsOn("slack");
  if (!slack.ok) return [about.failed(slack.message)];
  if (!slack.value) return [about.skipped("It is not set up. docs/slack.md says how.")];
  const settings = slack.value;
  const [bot, events] = await Promise.all([
    orFailure("slack", () => checkBot(settings, allow, log)),
    checkEvents(settings, log),
  ]);
  return [...bot, events];
}

export function apiFor(token: string, { apiUrl = "https://slack.com/api/" }: SlackSettings, log: Log) {
  return createApi(token, clientOptions(apiUrl, LIMITS.callTimeoutMs), log);
}

async function checkBot(settings: SlackSettings, allow: Settings["allow"], log: Log): Promise<Finding[]> {
  await openSlack(settings, log);
  const called = await apiFor(settings.botToken, settings, log).read("auth.test", (client) => client.auth.test());
  if (!called.ok) return [findingsOn("slack").failed(called.message)];
  const { user, team, response_metadata } = called.value;
  const scopes = response_metadata?.scopes;
  const guestsKeptOut = findingsOn("slack guests").warning(
    "`allow.guests` is on, but Slack keeps guests out of an app with the agent view. " +
      "To let them in, make the app from `footnote manifest slack --no-agent`.",
  );
  return [
    findingsOn("slack").ok(`Signed in to ${team} as ${user}.`),
    checkScopes(scopes),
    ...(allow.guests && scopes?.includes("assistant:write") ? [guestsKeptOut] : []),
  ];
}

export function readManifest(): unknown {
  const root = dirname(createRequire(import.meta.url).resolve("footnote-bot/package.json"));
  return parse(readFileSync(join(root, "manifest/slack.yml"), "utf8"));
}

function checkScopes(granted: readonly string[] | undefined): Finding {
  const about = findingsOn("slack scopes");
  if (!granted) return about.warning("Slack did not list them. Compare OAuth & Permissions with manifest/slack.yml.");
  const manifest = manifestSchema.parse(readManifest());
  const missing = manifest.oauth_config.scopes.bot.filter((scope) => !granted.includes(scope));
  if (missing.length === 0) return about.ok("The app has all that manifest/slack.yml asks for.");
  const needed = missing.filter((scope) => !OPTIONAL_SCOPES.has(scope));
  const gains = [...OPTIONAL_SCOPES].flatMap(([scope, gain]) =>
    missing.includes(scope) ? `${scope} would add ${gain}.` : [],
  );
  const update = "update it from manifest/slack.yml, and reinstall it.";
  return needed.length > 0
    ? about.failed([`The app lacks ${listOf(needed)}. To mend that, ${update}`, ...gains].join("\n"))
    : about.ok([`The app has all that it needs. For more, ${update}`, ...gains].join("\n"));
}

/** It asks for a socket's address and never connects, since Slack would hand that socket a running bot's events. */
async function checkEvents(settings: SlackSettings, log: Log): Promise<Finding> {
  const about = findingsOn("slack events");
  const { mode } = settings;
  if (mode.kind === "http") {
    return about.skipped(
      "Only an event can prove SLACK_SIGNING_SECRET. Start `footnote serve`, and have Slack verify its /slack/events.",
    );
  }
  const remedy =
    "Turn on Socket Mode, and set it to an app-level token (xapp-…) with the scope connections:write, " +
    "from Basic Information in the app's settings.";
  // `fetch` would quote a token with a line break in its error.
  if (!/^[!-~]+$/.test(mode.appToken)) return about.failed(`SLACK_APP_TOKEN holds a stray character. ${remedy}`);
  const api = apiFor(mode.appToken, settings, log);
  const called = await api.read("apps.connections.open", (client) => client.apps.connections.open());
  if (called.ok) return about.ok("SLACK_APP_TOKEN may open Socket Mode.");
  const isRefused = called.code === "REFUSED" && called.error !== undefined;
  return about.failed(
    isRefused ? `Slack does not accept SLACK_APP_TOKEN (${called.error}). ${remedy}` : called.message,
  );
}
