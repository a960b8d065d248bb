import { checkBlocks } from "./check-blocks.ts";
import { readMessage } from "./read-message.ts";
import {
  BOT,
  onTheWire,
  OTHER_TEAM,
  type SlackMessage,
  SlackRefusal,
  TEAM,
  violation,
  type Workspace,
} from "./workspace.ts";

type Args = Record<string, string>;

interface Method {
  scope?: string;
  token?: "appToken" | "configToken";
  perMinute: number;
  run(workspace: Workspace, args: Args, origin: string): object;
}

const SCOPE_FAMILY = { public: "channels", private: "groups", group: "mpim", im: "im" };

function json(source: string | undefined, error: string) {
  try {
    return source === undefined ? undefined : JSON.parse(source);
  } catch {
    throw violation(error);
  }
}

function channelOf(workspace: Workspace, id: string, need: "read" | "history" | "write") {
  const channel = workspace.channels.get(id);
  if (!channel) throw new SlackRefusal("channel_not_found");
  const scope = `${SCOPE_FAMILY[channel.kind ?? "public"]}:${need}`;
  if (need !== "write" && !workspace.scopes.has(scope)) throw violation("missing_scope", scope);
  if (need !== "read" && channel.joined === false) throw new SlackRefusal("not_in_channel");
  if (need === "write" && channel.archived) throw new SlackRefusal("is_archived");
  return channel;
}

function contentOf(workspace: Workspace, args: Args, mostText: number) {
  const blocks = json(args.blocks, "invalid_blocks_format") ?? [];
  checkBlocks(workspace, blocks);
  if (!args.text && blocks.length === 0) throw violation("no_text");
  if ((args.text ?? "").length > mostText) throw violation("msg_too_long");
  return readMessage(args.text ?? "", blocks, args);
}

function metadataOf(workspace: Workspace, args: Args) {
  const metadata = json(args.metadata, "invalid_metadata_format");
  if (!metadata) return undefined;
  if (args.metadata.length > 3_000) throw violation("metadata_too_large");
  if (/^[\w-]+$/.test(metadata.event_type ?? "") && typeof metadata.event_payload === "object") return metadata;
  workspace.violations.push("metadata was dropped: it needs a plain event_type and an event_payload");
  return undefined;
}

function botMessage(workspace: Workspace, args: Args): SlackMessage {
  channelOf(workspace, args.channel, "write");
  const version = contentOf(workspace, args, 40_000);
  const address = { channel: args.channel, ts: workspace.nextTs(), threadTs: args.thread_ts };
  return { ...version, ...address, user: BOT.user, fromBot: true, history: [version] };
}

function ownMessage(workspace: Workspace, args: Args, errorIfNotOwn: string): SlackMessage {
  channelOf(workspace, args.channel, "write");
  const message = workspace.message(args.channel, args.ts);
  if (!message) throw new SlackRefusal("message_not_found");
  if (message.user !== BOT.user) throw violation(errorIfNotOwn);
  return message;
}

function reactionsTo(workspace: Workspace, args: Args): Set<string> {
  channelOf(workspace, args.channel, "write");
  const message = workspace.message(args.channel, args.timestamp);
  if (!message) throw new SlackRefusal("message_not_found");
  return (message.reactions ??= new Set());
}

/** Slack ignores the blocks when there is a comment, and parses the comment as markup. */
function sharingMessage(workspace: Workspace, args: Args): SlackMessage {
  const { channel_id: channel, thread_ts, initial_comment: text, blocks } = args;
  channelOf(workspace, channel, "write");
  const version = !text && blocks ? contentOf(workspace, { blocks }, 0) : readMessage(text ?? "", []);
  const address = { channel, ts: workspace.nextTs(), threadTs: workspace.message(channel, thread_ts)?.ts };
  return { ...version, ...address, user: BOT.user, fromBot: true, history: [version], files: [] };
}

function page(workspace: Workspace, args: Args, messages: SlackMessage[], parent?: SlackMessage) {
  const micros = (ts: string) => Math.round(Number(ts) * 1e6);
  const edge = args.inclusive === "true" ? 1 : 0;
  const inRange = messages.filter(
    ({ ts }) =>
      (!args.oldest || micros(ts) + edge > micros(args.oldest)) &&
      (!args.latest || micros(ts) - edge < micros(args.latest)),
  );
  const start = Number(args.cursor ?? 0);
  const end = start + Math.min(Number(args.limit ?? 100), workspace.settings.pageSize);
  const hasMore = end < inRange.length;
  return {
    // Every page of a thread begins with its parent, whatever the range.
    messages: [...(parent ? [parent] : []), ...inRange.slice(start, end)].map((message) => ({
      ...onTheWire(workspace, message),
      metadata:
        args.include_all_metadata === "true"
          ? message.metadata
          : message.metadata && { event_type: message.metadata.event_type },
    })),
    has_more: hasMore,
    response_metadata: { next_cursor: hasMore ? String(end) : "" },
  };
}

/** What a press's `response_url` does with a body. A replaced reply counts as the latest. */
export function respond(workspace: Workspace, token: string, body: string): void {
  const message = workspace.responseUrls.get(token);
  const { replace_original, blocks, ...args } = json(body, "invalid_payload");
  if (!message) throw violation("expired_url");
  if (replace_original !== true || !message.ephemeral) throw violation("a response that others could see");
  const version = contentOf(workspace, { ...args, blocks: JSON.stringify(blocks) }, 40_000);
  Object.assign(message, version).history.push(version);
  const index = workspace.ephemerals.indexOf(message);
  if (index >= 0) workspace.ephemerals.splice(index, 1);
  workspace.ephemerals.push(message);
}

export const METHODS: Record<string, Method> = {
  "auth.test": {
    perMinute: 600,
    run: () => ({ team: "Stand-in", team_id: TEAM, user: "footnote", user_id: BOT.user, bot_id: BOT.id }),
  },

  /** A validator's findings are objects, and what it finds is no violation. */
  "blocks.validate": {
    perMinute: 20,
    run(workspace, args) {
      try {
        checkBlocks(workspace, json(args.blocks, "invalid_arguments"));
        return {};
      } catch (refusal) {
        if (!refusal.violation) return {};
        const errors = refusal.details.map((detail) => {
          const [, message = detail, pointer = ""] = /^(.*) \[json-pointer:\/blocks(.*)\]$/.exec(detail) ?? [];
          return { code: "failed_constraint", message, pointer };
        });
        return { ok: false, error: refusal.message, errors };
      }
    },
  },

  "apps.manifest.validate": {
    token: "configToken",
    perMinute: 50,
    run(_workspace, args) {
      const { features, oauth_config, settings } = json(args.manifest, "invalid_manifest");
      const [scopes, events] = [oauth_config.scopes.bot, settings.event_subscriptions.bot_events];
      const problems = {
        "/features/agent_view/agent_description": features.agent_view?.agent_description.length > 300,
        "/oauth_config/scopes/bot": features.agent_view && !scopes.includes("assistant:write"),
        "/settings/event_subscriptions": events.includes("member_joined_channel") && !scopes.includes("channels:read"),
      };
      const errors = Object.keys(problems).flatMap((pointer) =>
        problems[pointer] ? { pointer, message: "invalid" } : [],
      );
      return errors.length > 0 ? { ok: false, error: "invalid_manifest", errors } : {};
    },
  },

  "apps.connections.open": {
    token: "appToken",
    perMinute: 60,
    run: (_workspace, _args, origin) => ({ url: `${origin.replace("http", "ws")}/link?ticket=stand-in` }),
  },

  "assistant.threads.setSuggestedPrompts": {
    scope: "assistant:write",
    perMinute: 600,
    run(workspace, args) {
      if (!workspace.agent) throw violation("not_authorized");
      if (workspace.agent.suggested_prompts?.length) throw violation("static_prompts_configured");
      if (workspace.channels.get(args.channel_id)?.kind !== "im") throw violation("channel_not_found");
      const prompts = json(args.prompts, "invalid_arguments");
      if (args.thread_ts || !(prompts?.length <= 4) || !prompts.every(({ title, message }) => title && message))
        throw violation("invalid_arguments", "up to 4 prompts, each with a title and a message, and no thread");
      workspace.prompts.set(args.channel_id, prompts);
      return {};
    },
  },

  "views.publish": {
    perMinute: 100,
    run(workspace, args) {
      if (!workspace.hasHomeTab) throw violation("not_enabled");
      const { type, blocks, private_metadata: metadata = "", ...unknown } = json(args.view, "invalid_arguments");
      if (
        type !== "home" ||
        metadata.length > 3_000 ||
        Object.keys(unknown).length > 0 ||
        !workspace.people.has(args.user_id)
      )
        throw violation("invalid_arguments", "a user, and a view of the type home");
      checkBlocks(workspace, blocks, 100);
      if (blocks.some((block) => ["markdown", "context_actions", "plan"].includes(block.type)))
        throw violation("invalid_arguments", "a block that only messages take");
      workspace.homes.set(args.user_id, { ...readMessage("", blocks), user: args.user_id, metadata });
      return {};
    },
  },

  "chat.postMessage": {
    scope: "chat:write",
    perMinute: 60,
    run(workspace, args) {
      const message = { ...botMessage(workspace, args), metadata: metadataOf(workspace, args) };
      if (args.unfurl_links !== "false" || args.unfurl_media !== "false") {
        workspace.violations.push("chat.postMessage: unfurling was left on");
      }
      // Slack posts a reply to a missing parent at the top level.
      if (message.threadTs && !workspace.message(message.channel, message.threadTs)) message.threadTs = undefined;
      workspace.messages.push(message);
      workspace.notifications.push({ channel: message.channel, threadTs: message.threadTs, text: message.text });
      return { channel: message.channel, ts: message.ts, message: onTheWire(workspace, message) };
    },
  },

  "chat.postEphemeral": {
    scope: "chat:write",
    perMinute: 100,
    run(workspace, args) {
      const message = { ...botMessage(workspace, args), user: args.user, ephemeral: true };
      if (!workspace.people.has(args.user)) throw new SlackRefusal("user_not_in_channel");
      if (args.thread_ts && workspace.replies(args.channel, args.thread_ts).length === 0) {
        workspace.violations.push("chat.postEphemeral: nobody sees a message in a thread that has no replies yet");
      } else workspace.ephemerals.push(message);
      return { message_ts: message.ts };
    },
  },

  "chat.update": {
    scope: "chat:write",
    perMinute: 50,
    run(workspace, args) {
      const message = ownMessage(workspace, args, "cant_update_message");
      const version = contentOf(workspace, { ...args, mrkdwn: "true" }, 4_000);
      // Slack says that all is well, and shows a broken picture.
      const broken = version.images.filter((id) => !message.images.includes(id));
      if (broken.length > 0) workspace.violations.push(`chat.update: a picture that an edit brings in shows broken`);
      version.images = version.images.filter((id) => !broken.includes(id));
      Object.assign(message, version, { metadata: metadataOf(workspace, args) ?? message.metadata });
      message.history.push(version);
      return { channel: message.channel, ts: message.ts, text: message.text };
    },
  },

  "chat.delete": {
    scope: "chat:write",
    perMinute: 50,
    run(workspace, args) {
      const message = ownMessage(workspace, args, "cant_delete_message");
      workspace.messages.splice(workspace.messages.indexOf(message), 1);
      return { channel: message.channel, ts: message.ts };
    },
  },

  "reactions.add": {
    scope: "reactions:write",
    perMinute: 50,
    run(workspace, args) {
      const reactions = reactionsTo(workspace, args);
      if (reactions.has(args.name)) throw new SlackRefusal("already_reacted");
      reactions.add(args.name);
      return {};
    },
  },
  "reactions.remove": {
    scope: "reactions:write",
    perMinute: 20,
    run(workspace, args) {
      if (!reactionsTo(workspace, args).delete(args.name)) throw new SlackRefusal("no_reaction");
      return {};
    },
  },
  "agents.sessions.setStatus": {
    scope: "assistant:write",
    perMinute: 50,
    run(workspace, { channel_id, thread_ts, status }) {
      channelOf(workspace, channel_id, "write");
      if (!thread_ts || !["processing", "active", "suspended", "closed"].includes(status))
        throw violation("invalid_arguments", "thread_ts and status");
      const root = workspace.message(channel_id, thread_ts);
      if (!root) throw new SlackRefusal("thread_not_found");
      root.agentStatus = status;
      return {};
    },
  },
  "chat.getPermalink": {
    perMinute: 600,
    run(workspace, { channel, message_ts }) {
      if (!workspace.channels.has(channel)) throw new SlackRefusal("channel_not_found");
      if (!workspace.message(channel, message_ts)) throw new SlackRefusal("message_not_found");
      return { channel, permalink: `https://stand-in.slack.com/archives/${channel}/p${message_ts.replace(".", "")}` };
    },
  },

  "files.info": {
    scope: "files:read",
    perMinute: 100,
    run(workspace, args) {
      const { file } = [...workspace.attached.values()].find((each) => each.file.id === args.file) ?? {};
      if (!file) throw new SlackRefusal("file_not_found");
      return { file };
    },
  },

  "files.delete": {
    scope: "files:write",
    perMinute: 50,
    run(workspace, args) {
      const file = workspace.files.get(args.file);
      if (!file) throw new SlackRefusal("file_not_found");
      if (!file.bytes) throw new SlackRefusal("file_deleted");
      Object.assign(file, { bytes: undefined, completedAt: undefined });
      for (const message of workspace.messages) message.files &&= message.files.filter((each) => each !== file);
      return {};
    },
  },

  "conversations.replies": {
    perMinute: 50,
    run(workspace, args) {
      channelOf(workspace, args.channel, "history");
      const parent = workspace.message(args.channel, args.ts);
      if (!parent) throw new SlackRefusal("thread_not_found");
      return page(workspace, args, workspace.replies(args.channel, args.ts), parent);
    },
  },

  "conversations.history": {
    perMinute: 50,
    run(workspace, args) {
      channelOf(workspace, args.channel, "history");
      const topLevel = workspace.messages.filter((each) => each.channel === args.channel && !each.threadTs);
      return page(workspace, args, topLevel.reverse());
    },
  },

  "conversations.info": {
    perMinute: 50,
    run(workspace, args) {
      const { id, kind, shared = false, archived = false, joined = true } = channelOf(workspace, args.channel, "read");
      const is_private = kind === "private" || kind === "group";
      return {
        channel: {
          id,
          is_private,
          is_im: kind === "im",
          is_ext_shared: shared,
          is_archived: archived,
          is_member: joined,
        },
      };
    },
  },

  "conversations.open": {
    scope: "im:write",
    perMinute: 50,
    run(workspace, args) {
      if (!workspace.people.has(args.users)) throw new SlackRefusal("user_not_found");
      return { channel: { id: workspace.directChannel(args.users) } };
    },
  },

  "usergroups.list": {
    scope: "usergroups:read",
    perMinute: 20,
    run: (workspace, args) => ({
      usergroups: [...workspace.userGroups.values()]
        .filter(({ disabled }) => !disabled || args.include_disabled === "true")
        .map(({ id, handle, users, disabled }) => ({
          id,
          team_id: TEAM,
          handle,
          date_delete: disabled ? 1_700_000_000 : 0,
          ...(args.include_users === "true" && { users }),
        })),
    }),
  },
  "users.info": {
    scope: "users:read",
    perMinute: 100,
    run(workspace, args) {
      const person = workspace.people.get(args.user);
      if (!person) throw new SlackRefusal("user_not_found");
      const email = workspace.scopes.has("users:read.email") ? person.email : undefined;
      return {
        user: {
          id: person.id,
          team_id: person.kind === "external" ? OTHER_TEAM : TEAM,
          name: person.name.toLowerCase(),
          deleted: person.deactivated === true,
          tz: person.timeZone,
          is_restricted: person.kind === "guest",
          profile: { real_name: person.name, display_name: "", email },
        },
      };
    },
  },

  "files.getUploadURLExternal": {
    scope: "files:write",
    perMinute: 100,
    run(workspace, args, origin) {
      if (!args.filename || !(Number(args.length) > 0)) throw violation("invalid_arguments", "filename and length");
      if ((args.alt_txt ?? "").length > 1_000) throw violation("alt_txt_too_large");
      const id = `F${String(workspace.files.size + 1).padStart(10, "0")}`;
      workspace.files.set(id, { id, name: args.filename, length: Number(args.length), alt: args.alt_txt });
      return { file_id: id, upload_url: `${origin}/upload/${id}` };
    },
  },

  "files.completeUploadExternal": {
    scope: "files:write",
    perMinute: 100,
    run(workspace, args) {
      if (args.thread_ts && !args.channel_id) throw violation("invalid_arguments", "thread_ts needs channel_id");
      const message = args.channel_id ? sharingMessage(workspace, args) : null;
      const files = json(args.files, "invalid_arguments") ?? [];
      for (const { id, title } of files) {
        const file = workspace.files.get(id);
        if (!file?.bytes) throw violation("file_not_found", "not uploaded");
        // While a share is not yet visible, a caller whose reply was lost has no way to know of it.
        const isPending = message && !workspace.messages.some((each) => each.files?.includes(file));
        if (file.completedAt)
          throw new SlackRefusal("file_not_found", { details: ["completed twice"], violation: !isPending });
        Object.assign(file, { title, completedAt: Date.now() });
        message?.files?.push(file);
      }
      const { shareMs } = workspace.settings;
      if (message && shareMs > 0) setTimeout(() => workspace.messages.push(message), shareMs).unref();
      else if (message) workspace.messages.push(message);
      return { files };
    },
  },
};
