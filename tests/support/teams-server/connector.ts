import { readActivity } from "./read-activity.ts";
import { Refused } from "./refused.ts";
import { BOT, chatIdOf, chatOfId, personalChat, type Tenant, TENANT } from "./tenant.ts";

/** For each chat or channel: so many sends in so many milliseconds. */
const SEND_LIMITS = [
  [7, 1_000],
  [8, 2_000],
  [60, 30_000],
  [1_800, 3_600_000],
];

/** The Bot Connector's REST API. Each operation gets the ids in its path, and the body. */
export function createConnector(tenant: Tenant, { rateLimits }: { rateLimits: boolean }) {
  const sends = new Map<string, number[]>();

  function chatOf(conversation: string) {
    const id = chatOfId(conversation.split(";messageid=")[0]);
    const chat = tenant.chats.get(id);
    if (!chat) throw new Refused(404, "ConversationNotFound");
    if (tenant.uninstalled.has(id)) {
      throw new Refused(403, chat.type === "personal" ? "ConversationBlockedByUser" : "BotNotInConversationRoster");
    }
    return { id, ...chat };
  }

  function admitted(conversation: string, body) {
    const { id, type } = chatOf(conversation);
    const [earlier, now] = [sends.get(id) ?? [], Date.now()];
    if (rateLimits && SEND_LIMITS.some(([most, ms]) => (earlier.at(-most) ?? 0) > now - ms)) {
      throw new Refused(429, "Throttled");
    }
    sends.set(id, [...earlier, now]);
    const version = readActivity(body, tenant.quirks);
    if (version.kind !== "card" && type !== "personal")
      throw new Refused(400, "BadArgument", "a file outside a personal chat");
    return version;
  }

  function stored(conversation: string, id: string) {
    const isIn = (own: string) =>
      own === conversation || (conversation.endsWith(".spaces") && own.split(";")[0] === chatOfId(conversation));
    const message = tenant.messages.find((each) => each.id === id && isIn(each.conversation));
    if (!message) throw new Refused(404, "ActivityNotFoundInConversation");
    return message;
  }

  const named = (id: string) => (member) => member.id === id || member.aadObjectId === id;

  function post(conversation: string, body) {
    const version = admitted(conversation, body);
    const id = tenant.nextId();
    tenant.messages.push({ ...version, id, conversation, history: [version] });
    return { status: 201, body: { id } };
  }

  return {
    typing([conversation]) {
      tenant.typing.push(chatOf(conversation).id);
      return { status: 200, body: {} };
    },
    /** Only in a channel does the end of the id place a message in a thread. */
    send([conversation], body) {
      const { id, type } = chatOf(conversation);
      return post(type === "channel" ? conversation : id, body);
    },
    sendInChain([container, root], body) {
      const { id, type } = chatOf(container);
      if (container !== chatIdOf(id)) throw new Refused(400, "BadArgument", "not the id of a chat or a channel");
      if (!tenant.rollout.replyChains || type === "groupChat")
        throw new Refused(400, "BadArgument", "a reply chain where there are none");
      return post(`${id};messageid=${root}`, body);
    },
    update([conversation, id], body) {
      const version = admitted(conversation, body);
      const message = stored(conversation, id);
      if (version.kind !== "card" || message.kind !== "card")
        throw new Refused(400, "BadArgument", "an update of a file");
      Object.assign(message, version).history.push(version);
      return { status: 200, body: { id } };
    },
    remove([conversation, id]) {
      tenant.messages.splice(tenant.messages.indexOf(stored(conversation, id)), 1);
      return { status: 200 };
    },
    member([conversation, id]) {
      const member = chatOf(conversation).members.find(named(id));
      if (!member) throw new Refused(404, "MemberNotFoundInConversation");
      return { status: 200, body: member };
    },
    roster([conversation], _body, query: URLSearchParams) {
      const { members } = chatOf(conversation);
      const start = Number(query.get("continuationToken") ?? 0);
      if (Number.isNaN(start)) throw new Refused(400, "BadArgument", "an unknown continuation token");
      const end = start + Math.min(Number(query.get("pageSize") ?? 200), 500);
      const continuationToken = end < members.length ? String(end) : undefined;
      return { status: 200, body: { members: members.slice(start, end), continuationToken } };
    },
    openChat(_ids, { bot, members, channelData, isGroup }) {
      if (bot?.id !== BOT.id || members?.length !== 1 || isGroup || channelData?.tenant?.id !== TENANT) {
        throw new Refused(400, "BadSyntax", "a personal chat needs the bot, one member and the tenant");
      }
      const member = tenant.people.find(named(members[0].id));
      const id = member && personalChat(member);
      if (!tenant.chats.has(id) || tenant.uninstalled.has(id)) throw new Refused(403, "ForbiddenOperationException");
      return { status: 201, body: { id } };
    },
  };
}
