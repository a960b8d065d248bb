import { readFileSync } from "node:fs";
import { parse } from "yaml";

export const TEAM = "T0FOOTNOTE";
export const OTHER_TEAM = "T0PARTNER";
export const BOT = { user: "U0FOOTNOTE", id: "B0FOOTNOTE", app: "A0FOOTNOTE" };
export const SECRETS = {
  botToken: "xoxb-stand-in",
  appToken: "xapp-stand-in",
  signingSecret: "stand-in-signing",
  configToken: "xoxe.xoxp-stand-in",
};

interface SlackPerson {
  id: string;
  name: string;
  email?: string;
  kind?: "member" | "guest" | "external";
  timeZone?: string;
  deactivated?: boolean;
}

interface SlackChannel {
  id: string;
  kind?: "public" | "private" | "group" | "im";
  shared?: boolean;
  archived?: boolean;
  /** False when the bot is not in the channel. */
  joined?: boolean;
}

/** What a message said at one time, and how a reader would meet it. */
export interface Version {
  at: number;
  /** The top-level text, as sent. */
  text: string;
  blocks: Record<string, unknown>[];
  /** What a reader sees, as plain text. Table cells are joined by " | ". */
  reading: string;
  buttons: { label: string; value: string; type: string; style?: string; actionId: string; blockId: string }[];
  /** The ids of the files that it shows unbroken. */
  images: string[];
  /** Who would be notified: user ids, "here", "channel" or "everyone". */
  pings: string[];
  /** Links and formatting that Slack would find in its text. */
  markup: string[];
}

export interface SlackMessage extends Version {
  channel: string;
  ts: string;
  threadTs?: string;
  /** The author or, for an ephemeral message, its reader. */
  user: string;
  fromBot: boolean;
  ephemeral?: boolean;
  subtype?: string;
  /** The files that it shares, with their bytes. */
  files?: SlackFile[];
  metadata?: { event_type: string; event_payload: Record<string, unknown> };
  /** Footnote's own. */
  reactions?: Set<string>;
  /** Of the thread that it begins. */
  agentStatus?: string;
  /** Every version, the present one last. */
  history: Version[];
}

export interface SlackFile {
  id: string;
  name: string;
  length: number;
  alt?: string;
  title?: string;
  bytes?: Buffer;
  completedAt?: number;
}

export interface WorkspaceOptions {
  /** Added to the members U0ASKER and U0COLLEAGUE, the guest U0GUEST and the external U0EXTERNAL. */
  people?: SlackPerson[];
  /** Added to C0GENERAL and the externally shared C0SHARED. */
  channels?: SlackChannel[];
  userGroups?: { id: string; handle: string; users: string[]; disabled?: boolean }[];
  /** Scopes of the manifest that this installation lacks. */
  withoutScopes?: string[];
  /** How long a new file is refused in an image block. Default 0. */
  fileReadyMs?: number;
  /** How long a shared file takes to appear as a message. Default 0. */
  shareMs?: number;
  /** Types of block that this workspace does not take, though they are well formed. */
  refusedBlocks?: string[];
  /** Default true. */
  rateLimits?: boolean;
  /** The most messages in one page of history, whatever was asked for. */
  pageSize?: number;
}

const PEOPLE: SlackPerson[] = [
  { id: "U0ASKER", name: "Asker", email: "asker@example.com" },
  { id: "U0COLLEAGUE", name: "Colleague", email: "colleague@example.com" },
  { id: "U0GUEST", name: "Guest", email: "guest@example.org", kind: "guest" },
  { id: "U0EXTERNAL", name: "Partner", kind: "external" },
];
const CHANNELS: SlackChannel[] = [{ id: "C0GENERAL" }, { id: "C0SHARED", shared: true }];

/** An answer of `ok: false`. It is a violation where the caller, rather than the state of the workspace, is at fault. */
export class SlackRefusal extends Error {
  details: string[];
  violation: boolean;

  constructor(error: string, { details = [] as string[], violation = false } = {}) {
    super(error);
    this.details = details;
    this.violation = violation;
  }
}

export const violation = (error: string, ...details: string[]) => new SlackRefusal(error, { details, violation: true });

export type Workspace = ReturnType<typeof createWorkspace>;

export function createWorkspace(options: WorkspaceOptions) {
  const manifest = parse(readFileSync(new URL("../../../manifest/slack.yml", import.meta.url), "utf8"));
  const granted: string[] = manifest.oauth_config.scopes.bot;
  const channels = new Map([...CHANNELS, ...(options.channels ?? [])].map((channel) => [channel.id, { ...channel }]));
  const messages: SlackMessage[] = [];
  let lastMicros = 0;

  return {
    settings: { fileReadyMs: 0, shareMs: 0, rateLimits: true, pageSize: 999, ...options },
    scopes: new Set(granted.filter((scope) => !options.withoutScopes?.includes(scope))),
    people: new Map([...PEOPLE, ...(options.people ?? [])].map((person) => [person.id, { ...person }])),
    userGroups: new Map((options.userGroups ?? []).map((group) => [group.id, { ...group }])),
    events: new Set<string>(manifest.settings.event_subscriptions.bot_events),
    /** What the manifest says of the agent view. */
    agent: manifest.features.agent_view,
    hasHomeTab: manifest.features.app_home.home_tab_enabled as boolean,
    /** Each person's Home tab. */
    homes: new Map<string, Version & { user: string; metadata?: string }>(),
    /** The suggested prompts of each direct chat. */
    prompts: new Map<string, { title: string; message: string }[]>(),
    channels,
    messages,
    /** What a phone would show: the text of each post, and nothing of an edit. */
    notifications: [] as { channel: string; threadTs?: string; text: string }[],
    /** The private replies whose buttons were pressed, by the last part of each press's `response_url`. */
    responseUrls: new Map<string, SlackMessage>(),
    origin: "",
    ephemerals: [] as SlackMessage[],
    files: new Map<string, SlackFile>(),
    /** What people attached, by the path that serves it. */
    attached: new Map<string, { content: string; file: { id: string } }>(),
    violations: [] as string[],

    nextTs() {
      lastMicros = Math.max(lastMicros + 1, Date.now() * 1_000);
      return String(lastMicros).replace(/\d{6}$/, ".$&");
    },
    directChannel(user: string) {
      const id = `D${user.slice(1)}`;
      if (!channels.has(id)) channels.set(id, { id, kind: "im" });
      return id;
    },
    message: (channel: string, ts: string) => messages.find((each) => each.channel === channel && each.ts === ts),
    replies: (channel: string, ts: string) =>
      messages.filter((each) => each.channel === channel && each.threadTs === ts),
  };
}

/** A message as the API and events show it. A parent gains `thread_ts` with its first reply. */
export function onTheWire(workspace: Workspace, message: SlackMessage) {
  const isParent = workspace.replies(message.channel, message.ts).length > 0;
  return {
    type: "message",
    subtype: message.subtype,
    ts: message.ts,
    thread_ts: isParent ? message.ts : message.threadTs,
    user: message.user,
    text: message.text,
    ...(message.blocks.length > 0 && { blocks: message.blocks }),
    ...(message.files && { files: message.files.map(({ id, name, title }) => ({ id, name, title })) }),
    ...(message.fromBot && { bot_id: message.user === BOT.user ? BOT.id : "B0ANOTHER" }),
  };
}
