import type { Sent, Whereabouts } from "../../messages/platform.ts";
import { accept } from "../../core/refusal.ts";
import type { Place } from "../../runs/place.ts";
import type { Api } from "./api.ts";

export async function locate(api: Api, { channel, direct }: Place, ts: string | null): Promise<Sent<Whereabouts>> {
  if (direct) return accept({ url: null, open: false });
  const [info, link] = await Promise.all([
    api.read("conversations.info", (client) => client.conversations.info({ channel })),
    ts === null
      ? null
      : api.read("chat.getPermalink", (client) => client.chat.getPermalink({ channel, message_ts: ts })),
  ]);
  for (const called of [info, link]) if (called && !called.ok && called.code === "RETRY") return called;
  return accept({
    url: (link?.ok && link.value.permalink) || null,
    open: info.ok && info.value.channel?.is_private === false,
  });
}
