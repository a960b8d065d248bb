import { z } from "zod";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import type { Attachment, Download } from "../../runs/attachments/attachment.ts";
import { downloadFile } from "../common/download-file.ts";
import type { Api } from "./api.ts";
import type { Connection } from "./connection.ts";

const SCOPE = "files:read";
const REMEDY = `An admin can add the ${SCOPE} scope under OAuth & Permissions, and reinstall the app.`;
const NO_SCOPE = refuse(
  "REFUSED",
  `The Slack app lacks the ${SCOPE} scope. ${REMEDY.replace(`the ${SCOPE} scope`, "it")}`,
);
const FILE_HOSTS = ["https://files.slack.com", "https://files-origin.slack.com"];

/** A file in a message. In a channel that is shared with another organisation, it may be no more than an id. */
export const SlackFile = z.object({
  id: z.string().catch(""),
  name: z.string().optional().catch(undefined),
  size: z.number().optional().catch(undefined),
  url_private_download: z.string().optional().catch(undefined),
  url_private: z.string().optional().catch(undefined),
});

export type SlackFile = z.infer<typeof SlackFile>;

export function attachmentsOf(api: Api, files: readonly SlackFile[]): Promise<Attachment[]> {
  return Promise.all(
    files.map(async (listed): Promise<Attachment> => {
      const file = listed.name === undefined ? await describe(api, listed.id) : accept(listed);
      if (!file.ok) return { name: "an attached file", cause: file.message };
      const { id, name = "an attached file", size } = file.value;
      return { name, bytes: size, handle: addressOf(file.value) ?? id };
    }),
  );
}

const addressOf = (file: SlackFile) => file.url_private_download ?? file.url_private;

async function describe(api: Api, id: string): Promise<Outcome<SlackFile>> {
  const info = await api.read("files.info", (client) => client.files.info({ file: id }));
  if (!info.ok) return info.error === "missing_scope" ? NO_SCOPE : info;
  return accept(SlackFile.parse(info.value.file ?? {}));
}

export const isFileHost = ({ origin }: URL, apiUrl: string) =>
  FILE_HOSTS.includes(origin) || origin === new URL(apiUrl).origin;

/** `handle` is the file's address or, where Slack gave none, its id. */
export function createDownload({ api, self }: Connection, { botToken, apiUrl }: { botToken: string; apiUrl: string }) {
  const host = {
    name: "Slack",
    has: (url: URL) => isFileHost(url, apiUrl),
    headers: { authorization: `Bearer ${botToken}` },
    remedy: REMEDY,
  };

  /** The app may have been reinstalled since Footnote started. */
  async function lacksScope(): Promise<boolean> {
    if (self.scopes.includes(SCOPE)) return false;
    const tested = await api.read("auth.test", (client) => client.auth.test());
    return tested.ok && tested.value.response_metadata?.scopes?.includes(SCOPE) === false;
  }

  return async (handle: string, signal: AbortSignal): Promise<Download> => {
    if (await lacksScope()) return NO_SCOPE;
    if (URL.canParse(handle)) return downloadFile(handle, host, signal);
    const file = await describe(api, handle);
    return file.ok ? downloadFile(addressOf(file.value) ?? "", host, signal) : file;
  };
}
