import type { SendCode, SendFault } from "../../messages/platform.ts";
import type { Accepted } from "../../core/refusal.ts";

export interface TeamsFault extends SendFault {
  readonly status?: number;
  /** A plainer message may get through. */
  readonly blamesContent?: boolean;
}

export type Called<Value> = Accepted<Value> | TeamsFault;

type Meaning = readonly [SendCode, string];

const BLOCKED: Meaning = ["REFUSED", "That person has blocked or removed Footnote."];
const BY_ERROR_CODE = new Map<string, Meaning>(
  Object.entries({
    BotNotRegistered: ["REFUSED", "No Azure Bot has this TEAMS_APP_ID, or its Teams channel is not turned on."],
    BotNotInConversationRoster: ["REFUSED", "Footnote is not in this team or chat. Add the app to it."],
    ConversationBlockedByUser: BLOCKED,
    MessageWritesBlocked: BLOCKED,
    BotDisabledByAdmin: ["REFUSED", "An administrator has blocked Footnote in the Teams admin center."],
    ForbiddenOperationException: ["REFUSED", "Footnote is not installed for that person. They can add it under Apps."],
    NotEnoughPermissions: ["REFUSED", "The organisation's settings do not let Footnote do this."],
    ConversationNotFound: ["REFUSED", "The conversation was deleted."],
    ActivityNotFoundInConversation: ["MESSAGE_GONE", "The message was deleted."],
  } as const),
);

const BY_STATUS: Readonly<Partial<Record<number, Meaning>>> = {
  401: ["RETRY", "Teams did not accept the bot's token."],
  408: ["RETRY", "Teams did not get the whole request."],
  412: ["RETRY", "Teams was busy with another change to the conversation."],
  413: ["REFUSED", "The message is too large for Teams."],
  429: ["RETRY", "Teams' rate limit was reached."],
  503: ["RETRY", "Teams is unavailable."],
};
/** A 500 is documented as not worth repeating unchanged. */
const BLAMING_CONTENT = new Set([400, 413, 500]);
const LONGEST_PAUSE_MS = 3_600_000;

/** Translates a response that was not a success. None of its free text is repeated, since it can quote the message. */
export function faultOf({ status, headers }: Pick<Response, "status" | "headers">, body: string): TeamsFault {
  // A subcode comes as JSON inside the error's message, so its quotes may be escaped.
  const names = [...body.matchAll(/"(?:code|subCode)\\?"\s*:\s*\\?"(\w{1,80})/g)].flatMap(([, name]) => name ?? []);
  const known = names.findLast((name) => BY_ERROR_CODE.has(name));
  const otherwise: Meaning =
    status >= 500
      ? ["UNCERTAIN", "Teams failed while handling the request."]
      : ["REFUSED", "Teams refused the request."];
  const [code, reason] = BY_ERROR_CODE.get(known ?? "") ?? BY_STATUS[status] ?? otherwise;
  const pauseMs = Math.min(Number(headers.get("retry-after")) * 1_000, LONGEST_PAUSE_MS);
  return {
    ok: false,
    code,
    message: `${reason} (${known ?? names[0] ?? `HTTP ${status}`})`,
    status,
    blamesContent: BLAMING_CONTENT.has(status),
    ...(code === "RETRY" && pauseMs > 0 && { retryAfterMs: pauseMs }),
  };
}

/** For a call that is harmless to repeat. */
export function repeatable<Value>(called: Called<Value>): Called<Value> {
  return !called.ok && called.code === "UNCERTAIN" ? { ...called, code: "RETRY" } : called;
}
