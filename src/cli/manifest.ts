import { readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { isScalar, parseDocument, type YAMLSeq } from "yaml";
import { variablesOf } from "../config/environment.ts";
import { isGuid } from "../config/teams-settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { messageOf } from "../core/text.ts";

interface Options {
  readonly url?: string;
  readonly appId?: string;
  readonly out?: string;
  readonly agent?: boolean;
  readonly hearReplies?: boolean;
}

const FOLDER = join(dirname(createRequire(import.meta.url).resolve("footnote-bot/package.json")), "manifest");

/** What serves only the agent view, by the list that holds it. */
const FOR_AGENTS = [
  { list: ["oauth_config", "scopes", "bot"], items: ["assistant:write"] },
  { list: ["settings", "event_subscriptions", "bot_events"], items: ["agent_session_stopped"] },
];

const PLATFORMS = {
  slack: { file: "footnote-slack.yml", make: slackManifest },
  teams: { file: "footnote-teams.zip", make: teamsPackage },
};

export async function manifest(platform: keyof typeof PLATFORMS, options: Options): Promise<number> {
  const { file, make } = PLATFORMS[platform];
  const { out = file } = options;
  const { content, next } = await make(options);
  await writeFile(out, content).catch((error: unknown) => {
    throw new SetupError(`Cannot write ${out}: ${messageOf(error)}. Pass another --out.`);
  });
  process.stdout.write(`Wrote ${out}.\n${next}\n`);
  return 0;
}

async function slackManifest({ url, agent = true }: Options) {
  const next = 'At https://api.slack.com/apps, choose "Create New App", then "From a manifest", and paste it.';
  const template = await readFile(join(FOLDER, "slack.yml"), "utf8");
  const document = parseDocument(url ? template.replace(/^ *# (?:request_url|For HTTP).*\n/gm, "") : template);
  if (url !== undefined) {
    document.setIn(["settings", "socket_mode_enabled"], false);
    for (const section of ["event_subscriptions", "interactivity"]) {
      document.setIn(["settings", section, "request_url"], `${baseOf(url)}/slack/events`);
    }
  }
  if (!agent) {
    document.deleteIn(["features", "agent_view"]);
    for (const { list, items } of FOR_AGENTS) {
      const listed = document.getIn(list) as YAMLSeq;
      listed.items = listed.items.filter((item) => !isScalar(item) || !items.includes(String(item.value)));
    }
  }
  return { content: document.toString({ lineWidth: 0 }), next };
}

async function teamsPackage(options: Options) {
  const variables = variablesOf(process.env);
  const { appId = variables.get("TEAMS_APP_ID"), url = variables.get("FOOTNOTE_PUBLIC_URL") } = options;
  if (appId === undefined || !isGuid(appId)) {
    throw new SetupError(
      "Teams needs the bot's Microsoft App ID, which is a GUID. Pass --app-id, or set TEAMS_APP_ID.",
    );
  }
  if (url === undefined)
    throw new SetupError("Teams needs Footnote's address. Pass --url, or set FOOTNOTE_PUBLIC_URL.");
  const base = baseOf(url);
  const read = (name: string) => readFile(join(FOLDER, "teams", name));
  const inJson = (text: string) => () => JSON.stringify(text).slice(1, -1);
  const json = (await read("manifest.json"))
    .toString()
    .replaceAll("${APP_ID}", inJson(appId.toLowerCase()))
    .replaceAll("${URL}", inJson(base))
    .replaceAll("${HOST}", inJson(new URL(base).host));
  const app = JSON.parse(json) as { authorization: { permissions: { resourceSpecific: object[] } } };
  if (options.hearReplies)
    app.authorization.permissions.resourceSpecific.push({ name: "ChannelMessage.Read.Group", type: "Application" });
  return {
    content: zipSync({
      "manifest.json": strToU8(JSON.stringify(app, null, 2)),
      "color.png": await read("color.png"),
      "outline.png": await read("outline.png"),
    }),
    next:
      `Set the Azure Bot's messaging endpoint to ${base}/api/messages. ` +
      'Then upload the zip in Teams, under "Apps", "Manage your apps".',
  };
}

function baseOf(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (url?.protocol !== "https:" || url.href !== `${url.origin}${url.pathname}`) {
    throw new SetupError("The address must look like https://footnote.example.com, with no password or query.");
  }
  return url.href.replace(/\/$/, "");
}
