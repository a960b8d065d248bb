import { setTimeout as sleep } from "node:timers/promises";
import type { KnownBlock } from "@slack/web-api";
import type { FileShare, Sent } from "../../messages/platform.ts";
import { accept } from "../../core/refusal.ts";
import type { StoredFile } from "../../ledger/files.ts";
import type { Place } from "../../runs/place.ts";
import type { Api } from "./api.ts";
import { clip } from "../common/clip.ts";
import { findShared } from "./history.ts";
import { LIMITS } from "./limits.ts";
import { sendBytes } from "./send-bytes.ts";

/** The handle is Slack's id for the file and the time, before which no message can show it. */
export async function stageFile(api: Api, file: StoredFile, now: number): Promise<Sent<string>> {
  const sent = await sendBytes(api, {
    announcement: { filename: file.name, length: file.bytes },
    body: () => file.read(),
    timeoutMs: LIMITS.callTimeoutMs + Math.ceil((file.bytes / 2 ** 20) * LIMITS.fileMsPerMib),
  });
  return sent.ok ? accept(`${sent.value}@${now}`) : sent;
}

export async function shareFile(api: Api, place: Place, { handle, file, comment }: FileShare): Promise<Sent<null>> {
  const [id = "", stagedAt] = handle.split("@");
  const look = () => findShared(api, place, id, new Date(Number(stagedAt)));
  const earlier = await look();
  if (earlier.ok && earlier.value !== null) return accept(null);
  // Where the history is closed to us, what remains is that Slack completes an upload only once.
  if (!earlier.ok && earlier.code !== "REFUSED") return earlier;

  const completed = await api.write("files.completeUploadExternal", (client) =>
    client.files.completeUploadExternal({
      files: [{ id, title: clip(file.name, LIMITS.imageText) }],
      ...(place.thread === null
        ? { channel_id: place.channel }
        : { channel_id: place.channel, thread_ts: place.thread }),
      ...(comment.trim() !== "" && { blocks: [commentBlock(comment)] }),
    }),
  );
  if (completed.ok) return accept(null);
  if (completed.blames === undefined) return completed;

  // A share takes a moment to appear, so this may be Slack refusing to repeat one whose reply was lost.
  for (const waitMs of LIMITS.fileWaitsMs) {
    await sleep(waitMs);
    const late = await look();
    if (!late.ok) return late.code === "REFUSED" ? completed : late;
    if (late.value !== null) return accept(null);
  }
  return completed;
}

/** Slack would parse an `initial_comment` as markup. */
function commentBlock(comment: string): KnownBlock {
  return { type: "section", text: { type: "plain_text", text: clip(comment, LIMITS.textObject), emoji: false } };
}
