import { z } from "zod";
import type { TeamsSettings } from "../../config/settings.ts";
import type { Attachment, Download } from "../../runs/attachments/attachment.ts";
import { downloadFile } from "../common/download-file.ts";
import { isUploadUrl } from "./addresses.ts";

const FILE = "application/vnd.microsoft.teams.file.download.info";
const ONLY_IN_CHAT = "Teams hands me files only in a personal chat. Attach it there.";

const Attached = z.object({
  contentType: z.string(),
  name: z.string().nullish(),
  content: z.object({ downloadUrl: z.string() }).nullish().catch(null),
});

/** Teams also attaches the message's own HTML, quotations and cards, which are no files. */
export function attachmentsOf(attached: readonly unknown[]): Attachment[] {
  return attached.flatMap((each): Attachment | [] => {
    const { contentType = "", name, content } = Attached.safeParse(each).data ?? {};
    if (contentType === FILE && content) return { name: name ?? "an attached file", handle: content.downloadUrl };
    if (contentType.startsWith("image/")) return { name: name ?? "an attached picture" };
    return name && !contentType.includes(".card.") ? { name, cause: ONLY_IN_CHAT } : [];
  });
}

/** The address is its own credential, so no token is sent. */
export function download(settings: TeamsSettings, address: string, signal: AbortSignal): Promise<Download> {
  const has = ({ href }: URL) => isUploadUrl(href, settings);
  return downloadFile(address, { name: "Teams", has, remedy: "Its link may have expired. Attach it again." }, signal);
}
