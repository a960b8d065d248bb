import { SetupError } from "../../core/setup-error.ts";
import { tryAgain } from "../common/try-again.ts";
import type { Api } from "./api.ts";

/** Who the bot is, and where it is installed. */
export interface Identity {
  readonly userId: string;
  readonly botId: string | undefined;
  readonly teamId: string;
  readonly enterpriseId: string | undefined;
  readonly scopes: readonly string[];
}

const WAITS_MS = [250, 1_000];

export async function identify(api: Api, apiUrl: string): Promise<Identity> {
  const ask = () => api.read("auth.test", (client) => client.auth.test());
  const called = await tryAgain(WAITS_MS, ask, (tried) => !tried.ok && tried.code === "RETRY");
  if (!called.ok && called.error === undefined) {
    const { origin } = new URL(apiUrl);
    throw new SetupError(`Cannot reach Slack at ${origin}. Check the network and SLACK_API_URL. ${called.message}`);
  }
  if (!called.ok && called.code === "RETRY") throw new SetupError(`${called.message} Start Footnote again shortly.`);
  if (!called.ok || !called.value.user_id || !called.value.team_id) {
    throw new SetupError(
      `Slack does not accept SLACK_BOT_TOKEN (${called.ok ? "it names no bot" : called.error}). ` +
        "Set it to the Bot User OAuth Token (xoxb-…) under OAuth & Permissions in the app's settings.",
    );
  }
  const { user_id, bot_id, team_id, enterprise_id, response_metadata } = called.value;
  const scopes = response_metadata?.scopes ?? [];
  return { userId: user_id, botId: bot_id, teamId: team_id, enterpriseId: enterprise_id, scopes };
}
