import type { createOneDrive } from "./one-drive.ts";
import {
  ASKER,
  BOT,
  chatIdOf,
  GENERAL,
  type Member,
  personalChat,
  SHARED,
  type TeamsMessage,
  type Tenant,
  TENANT,
} from "./tenant.ts";

interface Writing {
  from?: Member;
  chat?: string;
  /** The id of the thread's first message. */
  thread?: string;
}

const opaque = (conversation: string) => `c:${Buffer.from(conversation).toString("hex")}`;
/** The conversation as the stand-in keeps it, whichever id an activity gave it. */
export const plain = (id: string) => (id.startsWith("c:") ? Buffer.from(id.slice(2), "hex").toString() : id);

/** What people do, as the activities that Teams would send. Text is in Teams' own form (`&amp;`, `<at>Name</at>`). */
export function createActivities(tenant: Tenant, drive: ReturnType<typeof createOneDrive>, origin: string) {
  function envelope(id: string, conversation: string, { id: userId, name, aadObjectId }: Member, about?: string) {
    const [chat, root] = conversation.split(";messageid=");
    const conversationType = tenant.chats.get(chat)?.type;
    const channel = conversationType === "channel" && {
      channel: { id: chat, ...(chat === SHARED && { type: "shared" }) },
    };
    const chain = tenant.rollout.replyChains &&
      about && { replyChain: { id: root ?? about }, ...(!channel && { chat: { id: chatIdOf(chat) } }) };
    const conversationId = chain && root ? opaque(conversation) : conversation;
    return {
      id,
      timestamp: new Date().toISOString(),
      channelId: "msteams",
      serviceUrl: `${origin}/emea/`,
      from: { id: userId, name, aadObjectId },
      recipient: BOT,
      conversation: { id: conversationId, conversationType, tenantId: TENANT },
      channelData: { tenant: { id: TENANT }, ...channel, ...chain },
    };
  }

  /** A message with exactly this text, and no mention of the bot. */
  function say(text: string, { from = ASKER, chat = GENERAL, thread }: Writing = {}) {
    const id = tenant.nextId();
    const root = thread ?? (tenant.chats.get(chat)?.type === "channel" ? id : null);
    const conversation = root ? `${chat};messageid=${root}` : chat;
    const attachments = [{ contentType: "text/html", content: `<p>${text}</p>` }];
    return {
      ...envelope(id, conversation, from, id),
      type: "message",
      text,
      attachments,
      entities: [{ type: "clientInfo" }],
    };
  }

  const invoke = (name: string, message: TeamsMessage, from: Member, value: object) => ({
    ...envelope(`f:${tenant.nextId()}`, message.conversation, from, message.id),
    type: "invoke",
    name,
    replyToId: message.id,
    value,
  });

  return {
    say,
    dm: (text: string, { from = ASKER, thread }: Writing = {}) => say(text, { from, thread, chat: personalChat(from) }),

    /** "@Footnote text", by the asker in General unless told otherwise. */
    mention(text: string, writing?: Writing) {
      const mention = { type: "mention", text: `<at>${BOT.name}</at>`, mentioned: BOT };
      const message = say(`${mention.text}&nbsp;${text}\n`, writing);
      return { ...message, entities: [mention, ...message.entities] };
    },

    /** Deletes a message that the bot was sent. */
    remove(message: ReturnType<typeof say>) {
      const deletion = envelope(message.id, plain(message.conversation.id), message.from as Member, message.id);
      return {
        ...deletion,
        type: "messageDelete",
        channelData: { ...deletion.channelData, eventType: "softDeleteMessage" },
      };
    },

    /** The asker adds someone to a chat. */
    add(member: Member, chat: string) {
      if (chat === SHARED && !tenant.permissions.has("ChannelMember.Read.Group"))
        throw new Error("Teams would not tell this app who joins a shared channel.");
      const joined = tenant.chats.get(chat);
      joined.members = [...joined.members, member];
      const membersAdded = [{ id: member.id, aadObjectId: member.aadObjectId }];
      return { ...envelope(`f:${tenant.nextId()}`, chat, ASKER), type: "conversationUpdate", membersAdded };
    },

    /** Someone adds the app to a chat or a channel. */
    install: (chat: string, { from = ASKER } = {}) => ({
      ...envelope(`f:${tenant.nextId()}`, chat, from),
      type: "conversationUpdate",
      membersAdded: [{ id: BOT.id }],
    }),

    /** A reply with no mention, in the thread of a channel's post. */
    reply(text: string, post: { id: string }, writing?: Writing) {
      if (!tenant.permissions.has("ChannelMessage.Read.Group"))
        throw new Error("Teams would not send this app a message that does not mention it.");
      return say(text, { ...writing, thread: post.id });
    },

    press(message: TeamsMessage, label: string, { from = ASKER, typed = "", filled = {} } = {}) {
      const button = message.buttons.find((each) => each.label === label);
      if (!button) throw new Error(`No button "${label}" in: ${message.reading}`);
      const { reaction } = button.action;
      if (reaction) {
        const actionValue = { reaction, feedback: JSON.stringify({ feedbackText: typed }) };
        return invoke("message/submitAction", message, from, { actionName: "feedback", actionValue });
      }
      const inputs = message.activity.attachments[0].content.body.filter(({ type }) => type.startsWith("Input."));
      const held = inputs.map(({ id, label: name, choices, value = typed }) => {
        const chosen = choices?.filter(({ title }) => [filled[name]].flat().includes(title)).map((each) => each.value);
        return [id, name in filled ? (chosen?.join() ?? filled[name]) : value];
      });
      const action = { ...button.action, data: { ...button.action.data, ...Object.fromEntries(held) } };
      return invoke("adaptiveCard/action", message, from, { action, trigger: "manual" });
    },

    /** Allows the file of a consent card. */
    accept(message: TeamsMessage, { from = ASKER } = {}) {
      const [{ name, content }] = message.activity.attachments;
      const uploadInfo = drive.open(origin, name, from.name);
      const value = { type: "fileUpload", action: "accept", context: content.acceptContext, uploadInfo };
      return invoke("fileConsent/invoke", message, from, value);
    },

    decline(message: TeamsMessage, { from = ASKER } = {}) {
      const context = message.activity.attachments[0].content.declineContext;
      return invoke("fileConsent/invoke", message, from, { type: "fileUpload", action: "decline", context });
    },
  };
}
