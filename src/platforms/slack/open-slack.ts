import type { Logger } from "pino";
import type { Inbox, Outbox } from "../../messages/platform.ts";
import type { SlackSettings } from "../../config/settings.ts";
import { SetupError } from "../../core/setup-error.ts";
import type { ListUserGroups } from "../../runs/user-groups/read-due.ts";
import { clientOptions, createApi } from "./api.ts";
import { createDownload } from "./attachments.ts";
import type { Connection } from "./connection.ts";
import { createDirectory } from "./directory.ts";
import { createDispatch } from "./dispatch.ts";
import { identify } from "./identify.ts";
import { LIMITS } from "./limits.ts";
import { createOutbox } from "./outbox.ts";
import { receiveOverHttp, receiveOverSocket, type Listener } from "./receivers.ts";
import { listUserGroups } from "./user-groups.ts";

export interface Slack {
  readonly connection: Connection;
  readonly outbox: Outbox;
  readonly userGroups: ListUserGroups;
  /** Starts receiving. Throws a `SetupError` if Socket Mode cannot be opened. */
  readonly listen: (inbox: Inbox) => Promise<Listener>;
}

/** Checks the bot's token with Slack, and throws a `SetupError` if it is refused or Slack cannot be reached. */
export async function openSlack(settings: SlackSettings, log: Logger): Promise<Slack> {
  const { botToken, mode, apiUrl = "https://slack.com/api/" } = settings;
  if (!URL.canParse(apiUrl)) throw new SetupError("SLACK_API_URL is not a URL. Unset it to use Slack itself.");
  requireOneWord("SLACK_BOT_TOKEN", botToken);
  if (mode.kind === "socket") requireOneWord("SLACK_APP_TOKEN", mode.appToken);
  else requireOneWord("SLACK_SIGNING_SECRET", mode.signingSecret);

  const options = clientOptions(apiUrl, LIMITS.callTimeoutMs);
  const api = createApi(botToken, options, log);
  const self = await identify(api, apiUrl);
  const hurriedApi = createApi(botToken, clientOptions(apiUrl, LIMITS.lookUpTimeoutMs), log);
  const connection = {
    api,
    self,
    directory: createDirectory(hurriedApi, self, log),
    newBlocks: { refusedUntil: 0 },
    log,
  };

  const outbox = { ...createOutbox(connection), download: createDownload(connection, { botToken, apiUrl }) };

  return {
    connection,
    outbox,
    userGroups: () => listUserGroups(api),
    async listen(inbox) {
      const dispatch = createDispatch(connection, inbox, outbox);
      return mode.kind === "http"
        ? receiveOverHttp(mode.signingSecret, dispatch, log)
        : receiveOverSocket(mode.appToken, options, dispatch, log);
    },
  };
}

/** `fetch` would quote a token with a line break in its error. */
function requireOneWord(variable: string, secret: string): void {
  if (/^[!-~]+$/.test(secret)) return;
  throw new SetupError(`${variable} is empty or holds a space or a stray character. Copy it again from Slack.`);
}
