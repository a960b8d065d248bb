import { z } from "zod";
import type { FormValues } from "../../core/form.ts";
import { SlackFile } from "./attachments.ts";
import { mentionedIn } from "./decode-text.ts";
import { formValuesIn } from "./form.ts";

interface Origin {
  readonly channel: string;
  readonly direct: boolean;
  /** Where the answer goes. */
  readonly thread: string | null;
  /** The thread that the person is looking at. Slack shows no private reply in one that has no replies yet. */
  readonly openThread: string | null;
  readonly user: string;
  readonly userTeam: string | undefined;
  readonly shared: boolean | undefined;
}

export type Incoming =
  | (Origin & {
      /** `overheard` is in a channel's thread, and mentions nobody. */
      readonly kind: "said" | "overheard";
      readonly as: "app_mention" | "message";
      readonly ts: string;
      readonly text: string;
      readonly files?: readonly SlackFile[];
    })
  | (Origin & {
      readonly kind: "pressed";
      readonly buttonId: string;
      readonly typed?: string;
      readonly values?: FormValues;
      /** Where to send what is to replace the pressed message, if only the presser sees that. */
      readonly replaceAt?: string;
      readonly inHomeTab?: boolean;
    })
  | (Origin & { readonly kind: "stopped" });

const optional = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);

const Written = z.object({
  is_ext_shared_channel: z.boolean().optional(),
  event: z.object({
    type: z.enum(["app_mention", "message"]),
    channel: z.string(),
    channel_type: optional,
    ts: z.string(),
    thread_ts: optional,
    text: optional,
    user: z.string(),
    user_team: optional,
    team: optional,
    subtype: optional,
    bot_id: optional,
    files: z.array(SlackFile).optional().catch(undefined),
  }),
});

const Press = z.object({
  type: z.literal("block_actions"),
  user: z.object({ id: z.string(), team_id: optional }),
  channel: z.object({ id: z.string() }),
  container: z.object({ message_ts: z.string(), thread_ts: optional, is_ephemeral: z.boolean().nullish() }),
  response_url: optional,
  message: z.object({ thread_ts: optional }).nullish(),
  actions: z.tuple([z.object({ value: z.string(), block_id: optional })], z.unknown()),
  state: z
    .object({ values: z.object({ field: z.object({ text: z.object({ value: optional }) }).optional() }) })
    .nullish()
    .catch(null),
});

const HomePress = z.object({
  type: z.literal("block_actions"),
  user: z.object({ id: z.string(), team_id: optional }),
  view: z.object({ type: z.literal("home"), private_metadata: z.string().startsWith("D") }),
  actions: z.tuple([z.object({ value: z.string() })], z.unknown()),
});

const Stop = z.object({
  is_ext_shared_channel: z.boolean().optional(),
  event: z.object({
    type: z.literal("agent_session_stopped"),
    channel: z.string(),
    thread_ts: z.string(),
    user: z.string(),
  }),
});

const Deletion = z.object({
  event: z.union([
    z.object({ subtype: z.literal("message_deleted"), channel: z.string(), deleted_ts: z.string() }),
    // A message with replies, as a question has once progress shows, is not removed but turned into a tombstone.
    z.object({
      subtype: z.literal("message_changed"),
      channel: z.string(),
      message: z.object({ subtype: z.literal("tombstone"), ts: z.string() }),
    }),
  ]),
});

/** The message that a payload says was deleted, if it says so. */
export function parseDeletion(body: unknown): { channel: string; ts: string } | null {
  const event = Deletion.safeParse(body).data?.event;
  if (!event) return null;
  return { channel: event.channel, ts: event.subtype === "message_deleted" ? event.deleted_ts : event.message.ts };
}

const MENTIONS_ANYONE = /<(?:@|!(?:subteam|here|channel|everyone))/;
const HUMAN_SUBTYPES = new Set([undefined, "file_share", "thread_broadcast"]);

export function isFromPerson(
  message: { readonly user?: string; readonly subtype?: string; readonly bot_id?: string },
  botUserId: string,
): boolean {
  const isBot = message.bot_id !== undefined || message.user === botUserId || message.user === "USLACKBOT";
  return !isBot && HUMAN_SUBTYPES.has(message.subtype);
}

/** A press on a private reply does not say which thread the reply was about, so its block's id does. */
export function blockIdNaming(thread: string, index: number): string {
  return `thread:${thread}:${index}`;
}

/** What a payload asks of Footnote, or null if it is to be ignored. */
export function parseEvent(body: unknown, botUserId: string): Incoming | null {
  const written = Written.safeParse(body);
  if (written.success) return parseWritten(written.data, botUserId);
  const stop = Stop.safeParse(body);
  if (stop.success) return parseStop(stop.data);
  const atHome = HomePress.safeParse(body);
  if (atHome.success) return parseHomePress(atHome.data);
  const press = Press.safeParse(body);
  return press.success ? { ...parsePress(press.data), values: formValuesIn(body) } : null;
}

function parseWritten({ event, is_ext_shared_channel }: z.infer<typeof Written>, botUserId: string): Incoming | null {
  const { channel, ts, user, text = "" } = event;
  const direct = event.channel_type === "im" || isDirect(channel);
  const openThread = parentOf(ts, event.thread_ts);
  const addressed = direct || event.type === "app_mention" || mentionedIn(text).includes(botUserId);
  const mayBeReply = openThread !== null && !MENTIONS_ANYONE.test(text);
  if (!(addressed || mayBeReply) || !isFromPerson(event, botUserId)) return null;

  const thread = openThread ?? (direct ? null : ts);
  const userTeam = event.user_team ?? event.team;
  return {
    kind: addressed ? "said" : "overheard",
    as: event.type,
    channel,
    direct,
    thread,
    openThread,
    user,
    userTeam,
    shared: is_ext_shared_channel,
    ts,
    text,
    ...(event.files && { files: event.files }),
  };
}

function parsePress(press: z.infer<typeof Press>): Extract<Incoming, { kind: "pressed" }> {
  const { user, channel, container, message, state } = press;
  const [action] = press.actions;
  const direct = isDirect(channel.id);
  const openThread = parentOf(container.message_ts, container.thread_ts ?? message?.thread_ts);
  const namedThread = /^thread:([\d.]+):/.exec(action.block_id ?? "")?.[1];
  return {
    kind: "pressed",
    channel: channel.id,
    direct,
    thread: namedThread ?? openThread ?? (direct ? null : container.message_ts),
    openThread,
    user: user.id,
    userTeam: user.team_id,
    shared: undefined,
    buttonId: action.value,
    typed: state?.values.field?.text.value,
    replaceAt: container.is_ephemeral ? press.response_url : undefined,
  };
}

function parseHomePress({ user, view, actions: [action] }: z.infer<typeof HomePress>): Incoming {
  const chat = { channel: view.private_metadata, direct: true, thread: null, openThread: null, shared: undefined };
  return { kind: "pressed", ...chat, user: user.id, userTeam: user.team_id, buttonId: action.value, inHomeTab: true };
}

function parseStop({ event, is_ext_shared_channel: shared }: z.infer<typeof Stop>): Incoming {
  const { channel, thread_ts: thread, user } = event;
  const direct = isDirect(channel);
  return {
    kind: "stopped",
    channel,
    direct,
    thread,
    openThread: direct ? null : thread,
    user,
    userTeam: undefined,
    shared,
  };
}

function isDirect(channel: string): boolean {
  return channel.startsWith("D");
}

/** A top-level message names itself as its thread once it has replies. */
function parentOf(ts: string, threadTs: string | undefined): string | null {
  return threadTs === undefined || threadTs === ts ? null : threadTs;
}
