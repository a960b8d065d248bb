import { createHash } from "node:crypto";
import type { Outbox } from "../../messages/platform.ts";
import { accept } from "../../core/refusal.ts";
import type { Api } from "./api.ts";
import { createCache } from "../common/cache.ts";
import { clip } from "../common/clip.ts";
import { LIMITS } from "./limits.ts";
import { sendBytes, type Bytes } from "./send-bytes.ts";

export function createUpload(api: Api): Outbox["upload"] {
  /** Files whose last step was put off, so that the next try does not send their bytes again. */
  const unfinished = createCache<string>();

  return async (place, { png, title, alt }) => {
    const key = `${place.channel} ${place.thread} ${createHash("sha256").update(png).digest("hex")}`;
    const earlier = unfinished.get(key);
    unfinished.delete(key);
    const stored = earlier ? accept(earlier) : await sendBytes(api, chartBytes(png, alt));
    if (!stored.ok) return stored;

    // With no channel the file is not shared as a message of its own.
    const file = { id: stored.value, title: clip(title, LIMITS.imageText) || "Chart" };
    const completed = await api.write("files.completeUploadExternal", (client) =>
      client.files.completeUploadExternal({ files: [file] }),
    );
    if (!completed.ok && completed.code === "RETRY") unfinished.set(key, file.id);
    return completed.ok ? stored : completed;
  };
}

function chartBytes(png: Uint8Array, alt: string): Bytes {
  return {
    announcement: { filename: "chart.png", length: png.byteLength, alt_txt: clip(alt, LIMITS.imageText) },
    async *body() {
      yield png;
    },
    timeoutMs: LIMITS.callTimeoutMs,
  };
}
