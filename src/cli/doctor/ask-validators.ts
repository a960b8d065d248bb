import { type WebClient, WebAPIPlatformError } from "@slack/web-api";
import { z } from "zod";
import type { Message } from "../../messages/message.ts";
import type { Log } from "../../config/log.ts";
import type { SlackSettings } from "../../config/settings.ts";
import type { Api, Called } from "../../platforms/slack/api.ts";
import { render } from "../../platforms/slack/render.ts";
import { apiFor, readManifest } from "./check-slack.ts";
import { type Finding, findingsOn } from "./finding.ts";
import { SAMPLE_PROGRESS } from "./sample.ts";

type Manifest = Parameters<WebClient["apps"]["manifest"]["validate"]>[0]["manifest"];

const MOST_PROBLEMS = 5;
const Invalid = z.object({ errors: z.array(z.object({ message: z.string(), pointer: z.string().optional() })).min(1) });

/** Only a warning: Footnote sends a plainer form of a message that Slack refuses. */
export async function validateBlocks(api: Api, sample: Message): Promise<Finding> {
  const about = findingsOn("slack blocks");
  const forms = {
    "an answer": render(sample, "rich"),
    "an answer in older blocks": render(sample, "classic"),
    "an answer in basic blocks": render(sample, "simple"),
    "a progress message": render(SAMPLE_PROGRESS, "rich"),
  };
  const problems: string[] = [];
  for (const [name, { blocks }] of Object.entries(forms)) {
    const found = await problemsFrom(api, (client) => client.blocks.validate({ blocks }));
    if (!found.ok) return about.warning(`Slack would not validate them. ${found.message}`);
    problems.push(...found.value.map((problem) => `In ${name}, ${problem}`));
  }
  if (problems.length === 0) return about.ok("Slack finds the blocks of an answer and of a progress message valid.");
  return about.warning(["Slack finds fault with Footnote's blocks. Please report this.", ...problems].join("\n"));
}

/** Slack validates a manifest for a configuration token, and for no token of the app's own. */
export async function validateManifest(token: string | undefined, settings: SlackSettings, log: Log): Promise<Finding> {
  const about = findingsOn("slack manifest");
  const remedy =
    "set SLACK_CONFIG_TOKEN to an app configuration token from https://api.slack.com/apps, which lasts 12 hours.";
  if (!token) return about.skipped(`To have Slack validate manifest/slack.yml, ${remedy}`);
  const found = await problemsFrom(apiFor(token, settings, log), (client) =>
    client.apps.manifest.validate({ manifest: readManifest() as Manifest }),
  );
  if (!found.ok)
    return about.warning(`Slack would not validate it (${found.error ?? found.message}). To try again, ${remedy}`);
  if (found.value.length === 0) return about.ok("Slack finds manifest/slack.yml valid.");
  return about.failed(["Slack finds fault with manifest/slack.yml.", ...found.value].join("\n"));
}

/** The SDK throws a validator's findings, as it does any answer that is not `ok`. */
function problemsFrom(api: Api, validate: (client: WebClient) => Promise<unknown>): Promise<Called<string[]>> {
  return api.read("validate", async (client) => {
    try {
      await validate(client);
      return [];
    } catch (thrown) {
      const invalid = thrown instanceof WebAPIPlatformError && Invalid.safeParse(thrown.data).data;
      if (!invalid) throw thrown;
      return invalid.errors.slice(0, MOST_PROBLEMS).map(({ pointer, message }) => `at ${pointer || "/"}: ${message}`);
    }
  });
}
