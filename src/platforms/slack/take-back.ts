import type { Sent } from "../../messages/platform.ts";
import { accept } from "../../core/refusal.ts";
import type { Place } from "../../runs/place.ts";
import type { Api } from "./api.ts";
import { findShared } from "./history.ts";

const GONE_ALREADY = new Set(["file_not_found", "file_deleted", "message_not_found"]);

export async function deleteFile(api: Api, file: string): Promise<Sent<null>> {
  const deleted = await api.read("files.delete", (client) => client.files.delete({ file }));
  return deleted.ok || GONE_ALREADY.has(deleted.error ?? "") ? accept(null) : deleted;
}

export async function deleteMessage(api: Api, { channel }: Place, ts: string): Promise<Sent<null>> {
  const deleted = await api.read("chat.delete", (client) => client.chat.delete({ channel, ts }));
  return deleted.ok || GONE_ALREADY.has(deleted.error ?? "") ? accept(null) : deleted;
}

/** The message is found by its file, so it is replaced first. The file goes even where the message cannot be had. */
export async function unshareFile(
  api: Api,
  place: Place,
  handle: string,
  replace: (ts: string) => Promise<Sent<null>>,
): Promise<Sent<null>> {
  const [id = "", stagedAt] = handle.split("@");
  const shown = await findShared(api, place, id, new Date(Number(stagedAt)));
  const replaced = shown.ok && shown.value !== null ? await replace(shown.value) : shown;
  if (!replaced.ok && (replaced.code === "RETRY" || replaced.code === "UNCERTAIN")) return replaced;
  return deleteFile(api, id);
}
