import { z } from "zod";
import type { FormValues } from "../../core/form.ts";
import { type Feedback, feedbackOf } from "./feedback.ts";

const ID = z.string().regex(/^[ -~]{1,500}$/);
const TENANT = z.string().toLowerCase().nullish();

const MENTION_TAG = /<at(?: [^<>]{0,100})?>([^<>]{0,300})<\/at>( ?)/g;
const QUOTATION = /<quoted [^<>]{0,200}\/>/g;
const ENTITY = /&(?:(nbsp|amp|lt|gt|quot|apos)|#(\d{1,7})|#x([\da-f]{1,6}));/gi;
const NAMED: Readonly<Record<string, string>> = { nbsp: " ", amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const LAST_CODE_POINT = 0x10_ff_ff;

/** As much of an activity as Footnote reads. */
export const ACTIVITY = z.object({
  type: z.string(),
  id: ID.nullish(),
  replyToId: ID.nullish(),
  name: z.string().nullish(),
  channelId: z.literal("msteams"),
  serviceUrl: z.string(),
  from: z.object({ id: ID, name: z.string().nullish(), aadObjectId: ID.toLowerCase().nullish(), tenantId: TENANT }),
  conversation: z.object({ id: ID, conversationType: z.string().nullish(), tenantId: TENANT }),
  channelData: z
    .object({
      tenant: z.object({ id: TENANT }).nullish(),
      channel: z.object({ id: ID.nullish(), type: z.string().nullish() }).nullish(),
      chat: z.object({ id: ID.nullish() }).nullish(),
      replyChain: z.object({ id: ID.nullish() }).nullish(),
    })
    .nullish(),
  text: z.string().nullish(),
  localTimezone: z.string().nullish(),
  attachments: z.array(z.unknown()).nullish(),
  entities: z.array(z.unknown()).nullish(),
  membersAdded: z.array(z.object({ id: z.string().nullish() })).nullish(),
  value: z.unknown().optional(),
});

export type Activity = z.infer<typeof ACTIVITY>;

const MENTION = z.object({ type: z.literal("mention"), text: z.string().min(1), mentioned: z.object({ id: ID }) });
const PRESS = z.object({
  action: z.object({ data: z.looseObject({ button: z.string().max(2_000), text: z.string().nullish() }) }),
});
const CONSENT = z.object({
  action: z.literal("accept"),
  context: z.object({ file: z.string(), tag: z.string(), signature: z.string() }),
  uploadInfo: z.object({
    uploadUrl: z.string(),
    contentUrl: z.string(),
    name: z.string(),
    uniqueId: z.string(),
    fileType: z.string(),
  }),
});

export type Consent = z.infer<typeof CONSENT>;

export type Deed =
  | { readonly kind: "joined" }
  /** `overheard` is in a channel and mentions nobody. Teams sends those only to an app that may read them all. */
  | { readonly kind: "overheard"; readonly messageId: string; readonly text: string }
  | { readonly kind: "said"; readonly messageId: string; readonly text: string }
  | { readonly kind: "pressed"; readonly buttonId: string; readonly text?: string; readonly values?: FormValues }
  | { readonly kind: "voted"; readonly feedback: Feedback }
  | { readonly kind: "deleted"; readonly messageId: string }
  | { readonly kind: "consented"; readonly consent: Consent }
  /** A request that waits for an answer which Footnote does not have. */
  | { readonly kind: "unsupported" }
  | { readonly kind: "ignored" };

/** The activity must name a tenant, and no other than this one. */
export function isFromTenant({ conversation, channelData }: Activity, tenantId: string): boolean {
  const named = [channelData?.tenant?.id, conversation.tenantId].filter(Boolean);
  return named.length > 0 && named.every((id) => id === tenantId);
}

/** Whether only the roster can tell if a place is shared. Teams may leave out a channel's type, even a shared one's. */
export function needsRoster({ conversation, channelData }: Activity): boolean {
  const type = channelData?.channel?.type?.toLowerCase() ?? "";
  return conversation.conversationType !== "personal" && !["standard", "private", "shared"].includes(type);
}

export function deedOf(activity: Activity, appId: string): Deed {
  const { type, id, from, conversation, text, entities, value, membersAdded } = activity;
  const isBot = (member: { id?: string | null }) => member.id?.toLowerCase() === `28:${appId}`;
  if (type === "conversationUpdate" && membersAdded?.some(isBot)) return { kind: "joined" };
  if (type === "invoke") return invoked(activity);
  if (type === "messageDelete" && id) return { kind: "deleted", messageId: id };
  const isFromBot = from.id.startsWith("28:");
  if (type !== "message" || !id || isFromBot || (value && !text)) return { kind: "ignored" };

  const mentions = (entities ?? []).flatMap((entity) => MENTION.safeParse(entity).data ?? []);
  const ofBot = mentions.filter(({ mentioned }) => isBot(mentioned)).map((each) => each.text);
  const isAddressed = conversation.conversationType === "personal" || ofBot.length > 0;
  if (!isAddressed && (conversation.conversationType !== "channel" || mentions.length > 0)) return { kind: "ignored" };
  return { kind: isAddressed ? "said" : "overheard", messageId: id, text: decodeText(text ?? "", ofBot) };
}

function invoked({ name, value, replyToId }: Activity): Deed {
  const feedback = name === "message/submitAction" && feedbackOf(value, replyToId);
  if (feedback) return { kind: "voted", feedback };
  if (name === "fileConsent/invoke") {
    const consent = CONSENT.safeParse(value).data;
    return consent ? { kind: "consented", consent } : { kind: "ignored" };
  }
  const press = name === "adaptiveCard/action" ? PRESS.safeParse(value).data : undefined;
  if (!press) return { kind: "unsupported" };
  const { button: buttonId, text, ...form } = press.action.data;
  const held = Object.entries(form).filter((entry): entry is [string, string] => typeof entry[1] === "string");
  return {
    kind: "pressed",
    buttonId,
    text: text ?? undefined,
    values: held.length > 0 ? Object.fromEntries(held) : undefined,
  };
}

/** Turns Teams' form of a message back into what the person typed, less the mentions of the bot. */
export function decodeText(text: string, mentionsOfBot: readonly string[]): string {
  const unquoted = text.replace(QUOTATION, "").trimStart();
  const isAddressed = mentionsOfBot.some((mention) => unquoted.startsWith(mention));
  const typed = unquoted
    .replace(MENTION_TAG, (whole, name: string, space: string) =>
      mentionsOfBot.includes(whole.trimEnd()) ? "" : `@${name}${space}`,
    )
    .replace(ENTITY, decodeEntity)
    .replaceAll("\u00A0", " ");
  return (isAddressed ? typed.replace(/^[,:]/, "") : typed).trim();
}

function decodeEntity(whole: string, name?: string, decimal?: string, hex?: string): string {
  if (name) return NAMED[name.toLowerCase()] ?? whole;
  const codePoint = decimal ? Number(decimal) : Number.parseInt(hex ?? "", 16);
  return codePoint <= LAST_CODE_POINT ? String.fromCodePoint(codePoint) : whole;
}
