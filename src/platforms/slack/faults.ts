import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError } from "@slack/web-api";
import type { SendCode, SendFault } from "../../messages/platform.ts";
import { messageOf } from "../../core/text.ts";
import { noAnswer } from "../common/no-answer.ts";

export interface SlackFault extends SendFault {
  /** Slack's name for the error, where it gave one. */
  readonly error?: string;
  /** What to change for the same call to stand a chance: wait for the `file`, or send plainer `content`. */
  readonly blames?: "file" | "content";
}

const REINSTALL = "Reinstall the app and set SLACK_BOT_TOKEN to its new Bot User OAuth Token.";
const BAD_TOKEN = ["REFUSED", `Slack no longer accepts the bot's token. ${REINSTALL}`] as const;
const NOT_INVITED = ["REFUSED", "Footnote is not in this channel. Invite it with /invite."] as const;
const FORBIDDEN = ["REFUSED", "The workspace's settings do not let Footnote post here."] as const;
const NO_UPLOADS = ["REFUSED", "The workspace's settings do not let Footnote upload such files."] as const;
const LOCKED = ["MESSAGE_GONE", "The message can no longer be edited."] as const;
const BUSY = ["RETRY", "Slack is busy."] as const;
const BROKEN = ["UNCERTAIN", "Slack failed while handling the request."] as const;

const ERRORS = new Map<string, readonly [SendCode, string]>(
  Object.entries({
    not_in_channel: NOT_INVITED,
    channel_not_found: NOT_INVITED,
    is_archived: ["REFUSED", "The channel is archived."],
    restricted_action: FORBIDDEN,
    restricted_action_read_only_channel: FORBIDDEN,
    restricted_action_thread_locked: ["REFUSED", "The thread is locked."],
    cannot_reply_to_message: ["REFUSED", "That message cannot have replies."],
    messages_tab_disabled: ["REFUSED", "Direct messages are off. Turn on the Messages tab under the app's App Home."],
    user_not_in_channel: ["REFUSED", "That person is not in the channel."],
    file_uploads_disabled: NO_UPLOADS,
    file_type_not_allowed: NO_UPLOADS,
    not_authed: BAD_TOKEN,
    invalid_auth: BAD_TOKEN,
    token_revoked: BAD_TOKEN,
    token_expired: BAD_TOKEN,
    account_inactive: BAD_TOKEN,
    missing_scope: ["REFUSED", "The app lacks a scope. Update it from manifest/slack.yml and reinstall it."],
    message_not_found: ["MESSAGE_GONE", "The message was deleted."],
    cant_update_message: LOCKED,
    edit_window_closed: LOCKED,
    is_inactive: LOCKED,
    service_unavailable: BUSY,
    request_timeout: BUSY,
    team_added_to_org: BUSY,
    internal_error: BROKEN,
    fatal_error: BROKEN,
  } as const),
);

const UNSTATED_PAUSE_MS = 5_000;

/** Translates whatever a call to Slack threw. */
export function faultOf(thrown: unknown): SlackFault {
  if (thrown instanceof WebAPIPlatformError) return platformFault(thrown.data);
  if (thrown instanceof WebAPIRateLimitedError) return rateLimited(thrown.retryAfter * 1_000);
  if (thrown instanceof WebAPIHTTPError) return httpFault(thrown.statusCode);
  // The SDK has no class for a 429 that lacks Retry-After.
  if (messageOf(thrown).startsWith("Retry header")) return rateLimited(UNSTATED_PAUSE_MS);
  return noAnswer("Slack", thrown);
}

export function rateLimited(retryAfterMs: number): SlackFault {
  return { ok: false, code: "RETRY", message: "Slack's rate limit was reached.", retryAfterMs };
}

function httpFault(status: number): SlackFault {
  if (status === 429) return rateLimited(UNSTATED_PAUSE_MS);
  const message = `Slack answered with HTTP status ${status}.`;
  if (status >= 500 || status === 408) return { ok: false, code: "UNCERTAIN", message };
  return { ok: false, code: "REFUSED", message, blames: "content" };
}

function platformFault(data: WebAPIPlatformError["data"]): SlackFault {
  const { error } = data;
  // The SDK passes off a body that is not JSON, such as a proxy's error page, as the name of an error.
  if (!/^[a-z\d_]{1,80}$/.test(error))
    return { ok: false, code: "UNCERTAIN", message: "Slack's answer could not be read." };

  if (/^rate_?limited$/.test(error)) return rateLimited((data.response_metadata?.retryAfter ?? 1) * 1_000);

  const known = ERRORS.get(error);
  if (known) return { ok: false, code: known[0], message: `${known[1]} (${error})`, error };
  const blames = /invalid slack.file/.test(JSON.stringify(data)) ? "file" : "content";
  return { ok: false, code: "REFUSED", message: `Slack refused the request (${error}).`, error, blames };
}
