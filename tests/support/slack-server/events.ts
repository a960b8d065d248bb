import { randomUUID } from "node:crypto";
import { readMessage } from "./read-message.ts";
import { BOT, onTheWire, OTHER_TEAM, TEAM, type SlackMessage, type Workspace } from "./workspace.ts";

/** Something for `deliver`. Delivering one twice is how Slack retries. */
export interface SlackEvent {
  type: "events_api" | "interactive";
  payload: Record<string, unknown>;
  channel: string;
  /** The message that was written, or whose button was pressed. */
  ts: string;
}

interface Writing {
  user?: string;
  channel?: string;
  /** The `ts` of the thread's parent. */
  thread?: string;
  subtype?: string;
  fromBot?: boolean;
}

const CHANNEL_TYPES = { public: "channel", private: "group", group: "mpim", im: "im" };

/** What people do. Text is in Slack's own form (`&amp;`, `<@U0COLLEAGUE>`); the message joins the workspace at once. */
export function createEvents(workspace: Workspace) {
  const teamOf = (user: string) => (workspace.people.get(user)?.kind === "external" ? OTHER_TEAM : TEAM);

  function write(text: string, { user = "U0ASKER", channel = "C0GENERAL", thread, subtype, fromBot = false }: Writing) {
    const version = { ...readMessage(text, []), pings: [], markup: [] };
    const message = { ...version, channel, ts: workspace.nextTs(), threadTs: thread, user, subtype, fromBot };
    workspace.messages.push({ ...message, history: [version] });
    return message;
  }

  function stored({ channel, ts }: { channel: string; ts: string }) {
    const message = workspace.message(channel, ts);
    if (!message) throw new Error(`There is no message ${ts} in ${channel}.`);
    return message;
  }

  function announce(type: "app_mention" | "message", message: SlackMessage, extra = {}): SlackEvent {
    const { kind = "public", shared = false } = workspace.channels.get(message.channel) ?? {};
    const team = teamOf(message.user);
    const event = {
      ...onTheWire(workspace, message),
      type,
      channel: message.channel,
      event_ts: message.ts,
      team,
      ...(shared && { user_team: team, source_team: team }),
      ...(type === "message" && { channel_type: CHANNEL_TYPES[kind] }),
      ...extra,
    };
    const payload = {
      type: "event_callback",
      team_id: team,
      api_app_id: BOT.app,
      event_id: `Ev${randomUUID()}`,
      event_time: Math.floor(Date.now() / 1_000),
      is_ext_shared_channel: shared,
      authorizations: [{ team_id: TEAM, user_id: BOT.user, is_bot: true }],
      event,
    };
    return { type: "events_api", payload, channel: message.channel, ts: message.ts };
  }

  const groupEvent = (event: { type: string; [field: string]: unknown }) => subscribed(event, "usergroups:read");

  function subscribed(event: { type: string; [field: string]: unknown }, scope?: string) {
    if (!workspace.events.has(event.type) || (scope && !workspace.scopes.has(scope)))
      throw new Error(`Slack would not send ${event.type} to this app.`);
    const payload = {
      type: "event_callback",
      team_id: TEAM,
      api_app_id: BOT.app,
      event_id: `Ev${randomUUID()}`,
      event,
    };
    return { type: "events_api" as const, payload };
  }

  return {
    /** Gives a user group exactly these members. */
    setMembers: (id: string, users: string[]) => {
      const group = workspace.userGroups.get(id);
      const added_users = users.filter((user) => !group.users.includes(user));
      const removed_users = group.users.filter((user) => !users.includes(user));
      group.users = users;
      return groupEvent({ type: "subteam_members_changed", subteam_id: id, team_id: TEAM, added_users, removed_users });
    },

    setDisabled: (id: string, disabled: boolean) => {
      const { handle } = Object.assign(workspace.userGroups.get(id), { disabled });
      return groupEvent({
        type: "subteam_updated",
        subteam: { id, handle, date_delete: disabled ? 1_700_000_000 : 0 },
      });
    },

    /** Someone, by default the bot, is added to a channel. */
    join: (channel: string, user = BOT.user) =>
      subscribed({ type: "member_joined_channel", channel, user, team: TEAM, inviter: "U0ASKER" }, "channels:read"),

    openApp: ({ user = "U0ASKER", tab = "messages" } = {}) =>
      subscribed({ type: "app_home_opened", user, channel: workspace.directChannel(user), tab }),

    /** Presses the stop button of the agent session under a top-level message. */
    stopSession: ({ channel, ts }: { channel: string; ts: string }, { user = "U0ASKER" } = {}) =>
      subscribed(
        { type: "agent_session_stopped", channel, thread_ts: ts, user, streaming_message_ts: [] },
        "assistant:write",
      ),

    /** An `app_mention` of "@Footnote text", by U0ASKER in C0GENERAL unless told otherwise. */
    mention: (text: string, writing: Writing = {}) =>
      announce("app_mention", stored(write(`<@${BOT.user}> ${text}`.trim(), writing))),

    /** A `message` event with exactly this text. It need not be delivered to be part of a thread. */
    say: (text: string, writing: Writing = {}) => announce("message", stored(write(text, writing))),

    dm: (text: string, { user = "U0ASKER", ...writing }: Omit<Writing, "channel"> = {}) =>
      announce("message", stored(write(text, { ...writing, user, channel: workspace.directChannel(user) }))),

    /** The same message as the other kind of event, under another event id. */
    twin: (event: SlackEvent) =>
      announce(event.payload.event.type === "message" ? "app_mention" : "message", stored(event)),

    /** Edits a mention, giving both events that follow: the `app_mention` again, and `message_changed`. */
    edit: (event: SlackEvent, text: string): [SlackEvent, SlackEvent] => {
      const message = stored(event);
      const previous_message = onTheWire(workspace, message);
      message.text = `<@${BOT.user}> ${text}`;
      const edited = { user: message.user, ts: workspace.nextTs() };
      const change = { subtype: "message_changed", ts: edited.ts, user: undefined, text: undefined, previous_message };
      return [
        announce("app_mention", message, { edited }),
        announce("message", message, { ...change, message: { ...onTheWire(workspace, message), edited } }),
      ];
    },

    /** Deletes a message. One that has replies stays behind as a tombstone. */
    remove: (event: SlackEvent): SlackEvent => {
      const message = stored(event);
      const common = { ts: workspace.nextTs(), user: undefined, text: undefined, hidden: true };
      const previous_message = onTheWire(workspace, message);
      if (workspace.replies(message.channel, message.ts).length === 0) {
        workspace.messages.splice(workspace.messages.indexOf(message), 1);
        return announce("message", message, {
          ...common,
          previous_message,
          subtype: "message_deleted",
          deleted_ts: message.ts,
        });
      }
      Object.assign(message, { subtype: "tombstone", user: "USLACKBOT", text: "This message was deleted." });
      return announce("message", message, {
        ...common,
        previous_message,
        subtype: "message_changed",
        message: onTheWire(workspace, message),
      });
    },

    /** A press in a view has no channel, message or `response_url`. */
    pressAtHome: (label: string, { user = "U0ASKER" } = {}) => {
      const home = workspace.homes.get(user);
      const button = home?.buttons.find((each) => each.label === label);
      if (!button) throw new Error(`No button "${label}" in: ${home?.reading}`);
      const payload = {
        type: "block_actions",
        api_app_id: BOT.app,
        team: { id: TEAM },
        user: { id: user, team_id: teamOf(user) },
        container: { type: "view", view_id: "V0HOME" },
        view: { id: "V0HOME", type: "home", blocks: home.blocks, private_metadata: home.metadata },
        trigger_id: randomUUID(),
        actions: [{ type: "button", action_id: button.actionId, block_id: button.blockId, value: button.value }],
      };
      return { type: "interactive" as const, payload };
    },

    press: (message: SlackMessage, label: string, { user = "U0ASKER", typed = null, filled = {} } = {}): SlackEvent => {
      const button = message.buttons.find((each) => each.label === label);
      if (!button) throw new Error(`No button "${label}" in: ${message.reading}`);
      const { channel, ts, ephemeral = false } = message;
      const wire = ephemeral ? undefined : onTheWire(workspace, message);
      const values = message.blocks
        .filter(({ type }) => type === "input")
        .map(({ block_id, label: name, element }) => [
          block_id,
          { [element.action_id]: stateOf(element, filled[name.text] ?? typed) },
        ]);
      const token = randomUUID().replaceAll("-", "");
      // Nobody else can see a private reply, so their press is of a copy.
      workspace.responseUrls.set(
        token,
        ephemeral && message.user !== user ? { ...structuredClone(message), user } : message,
      );
      const payload = {
        type: "block_actions",
        response_url: `${workspace.origin}/actions/${token}`,
        state: { values: Object.fromEntries(values) },
        api_app_id: BOT.app,
        team: { id: teamOf(user) },
        user: { id: user, team_id: teamOf(user) },
        channel: { id: channel },
        container: {
          type: "message",
          channel_id: channel,
          message_ts: ts,
          thread_ts: wire?.thread_ts,
          is_ephemeral: ephemeral,
        },
        message: wire,
        trigger_id: randomUUID(),
        actions: [
          {
            type: button.type,
            action_id: button.actionId,
            block_id: button.blockId,
            value: button.value,
            action_ts: workspace.nextTs(),
          },
        ],
      };
      return { type: "interactive", payload, channel, ts };
    },
  };
}

/** What an input holds once `entered` is typed or chosen in it. Untouched, it holds what it began with. */
function stateOf({ type, options, initial_value, initial_option, initial_options }, entered) {
  const chosen = entered === null ? null : options?.filter(({ text }) => [entered].flat().includes(text.text));
  if (type === "static_select") return { type, selected_option: chosen?.[0] ?? initial_option ?? null };
  if (type === "multi_static_select") return { type, selected_options: chosen ?? initial_options ?? [] };
  return { type, value: entered ?? initial_value ?? null };
}
