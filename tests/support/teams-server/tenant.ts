import { readFileSync } from "node:fs";
import type { Reading } from "./read-activity.ts";

export const APP_ID = "0a0a0a0a-1111-4222-8333-444444444444";
export const TENANT = "7e7e7e7e-1111-4222-8333-444444444444";
export const OTHER_TENANT = "9f9f9f9f-1111-4222-8333-444444444444";
export const PASSWORD = "stand-in~secret";
export const BOT = { id: `28:${APP_ID}`, name: "Footnote" };

export const GENERAL = "19:general@thread.tacv2";
export const SHARED = "19:shared@thread.tacv2";
export const GROUP = "19:group@thread.v2";
export const MIXED_GROUP = "19:mixed@thread.v2";

function person(name: string, number: number, more = {}) {
  const email = `${name.toLowerCase()}@example.com`;
  const aadObjectId = `00000000-0000-4000-8000-00000000000${number}`;
  return {
    id: `29:${name}`,
    name,
    aadObjectId,
    email,
    userPrincipalName: email,
    tenantId: TENANT,
    userRole: "user",
    ...more,
  };
}

export const ASKER = person("Asker", 1);
export const COLLEAGUE = person("Colleague", 2);
export const GUEST = person("Guest", 3, { userRole: "guest", userPrincipalName: "guest_example.org#EXT#@example.com" });
export const EXTERNAL = person("Partner", 4, { tenantId: OTHER_TENANT });

export type Member = typeof ASKER;

export const personalChat = (member: Member) => `a:${member.name}`;

/** What `channelData.chat.id` calls a personal chat, which is not what its main conversation is called. */
export const chatIdOf = (chat: string) => chat.replace(/^a:(.*)/, "19:$1@unq.gbl.spaces");
export const chatOfId = (id: string) => id.replace(/^19:(.*)@unq\.gbl\.spaces$/, "a:$1");

export interface TeamsMessage extends Reading {
  id: string;
  /** With its thread, as in `19:…;messageid=1`. */
  conversation: string;
  /** Every version, the present one last. */
  history: Reading[];
}

export function createTenant() {
  const everyone = [ASKER, COLLEAGUE, GUEST, EXTERNAL].map((member) => ({ ...member }));
  const own = everyone.slice(0, 3);
  const chats = new Map([
    [GENERAL, { type: "channel", members: own }],
    [SHARED, { type: "channel", members: everyone }],
    [GROUP, { type: "groupChat", members: own }],
    [MIXED_GROUP, { type: "groupChat", members: everyone }],
    ...own.map((member) => [personalChat(member), { type: "personal", members: [member] }] as const),
  ]);
  const manifest = JSON.parse(readFileSync(new URL("../../../manifest/teams/manifest.json", import.meta.url), "utf8"));
  const asked = (manifest.webApplicationInfo && manifest.authorization?.permissions.resourceSpecific) ?? [];
  let lastId = 1_700_000_000_000;
  return {
    chats,
    people: everyone,
    /** What the owners of teams have consented to. It may be changed at any time, and so may `rollout`. */
    permissions: new Set<string>(asked.map(({ name }) => name)),
    /** With `replyChains`, personal chats have threads, and only `channelData` says where a reply was written. */
    rollout: { replyChains: false },
    /** The chats and channels that the app is not installed in. */
    uninstalled: new Set<string>(),
    /** Microsoft says that pictures are outside a message's size, but not whether that holds inside a card. */
    quirks: { picturesCount: false },
    /** The bot's messages. */
    messages: [] as TeamsMessage[],
    /** The chats that were shown that the bot is typing. */
    typing: [] as string[],
    violations: [] as string[],
    nextId: () => String(++lastId),
  };
}

export type Tenant = ReturnType<typeof createTenant>;
