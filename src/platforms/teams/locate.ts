import type { Whereabouts } from "../../messages/platform.ts";
import type { Place } from "../../runs/place.ts";

/** Teams gives a bot no link to a message, but documents how to write one. */
export function locate(
  { workspace, channel, thread, direct, closed, shared }: Place,
  messageId: string | null,
): Whereabouts {
  const open = thread !== null && !direct && !closed && !shared;
  if (direct || messageId === null) return { url: null, open };
  const query = new URLSearchParams(
    thread === null ? { context: '{"contextType":"chat"}' } : { tenantId: workspace, parentMessageId: thread },
  );
  const path = [channel, messageId].map(encodeURIComponent).join("/");
  return { url: `https://teams.microsoft.com/l/message/${path}?${query.toString()}`, open };
}
