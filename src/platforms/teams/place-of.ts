import type { Place } from "../../runs/place.ts";
import { createCache } from "../common/cache.ts";
import type { Connection } from "./connection.ts";
import type { Activity } from "./parse-activity.ts";

/** Where an activity took place. `shared` is only what it gives away itself. Rejects while Teams cannot say. */
export function createPlaceOf({ api, settings }: Connection): (activity: Activity) => Promise<Place> {
  const personalChats = createCache<string>();

  /**
   * A personal chat is known on the ledger by the id of its main conversation, which an activity in one of its threads
   * does not carry. Opening the chat, which exists already, gives that id.
   */
  async function mainConversation(place: Place, memberId: string): Promise<string> {
    const known = personalChats.get(memberId);
    if (known) return known;
    const opened = await api.read(place, (connector) => connector.openChat(memberId));
    if (!opened.ok && opened.code === "RETRY") throw new Error(`Cannot tell which chat this is. ${opened.message}`);
    if (!opened.ok || !opened.value.id) return place.channel;
    personalChats.set(memberId, opened.value.id);
    return opened.value.id;
  }

  return async (activity) => {
    const place = statedPlace(activity, settings.tenantId);
    return place.chatId ? { ...place, channel: await mainConversation(place, activity.from.id) } : place;
  };
}

/** `channelData` names the chat and the thread where Teams has come to give them. Elsewhere the conversation's id does. */
function statedPlace(activity: Activity, tenantId: string): Place {
  const { id, replyToId, type, conversation, channelData, serviceUrl } = activity;
  const [prefix = "", suffix = null] = conversation.id.split(";messageid=");
  const channelType = channelData?.channel?.type?.toLowerCase();
  const root = channelData?.replyChain?.id;
  const place: Place = {
    platform: "teams",
    workspace: tenantId,
    channel: prefix,
    thread: suffix,
    direct: conversation.conversationType === "personal",
    shared: channelType === "shared",
    ...(channelType === "private" && { closed: true }),
    reference: serviceUrl,
  };
  if (conversation.conversationType === "channel")
    return { ...place, channel: channelData?.channel?.id ?? prefix, thread: root ?? suffix ?? id ?? null };

  // In a chat, a message at the top level is the root of its own chain.
  const chatId = channelData?.chat?.id;
  if (!chatId || !root || root === (type === "invoke" ? replyToId : id)) return place;
  return place.direct ? { ...place, thread: root, chatId } : { ...place, channel: chatId, thread: null };
}
