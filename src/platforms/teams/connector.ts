// What the adapter needs of an SDK. Only bot-framework.ts knows which one provides it.
import type { Called } from "./faults.ts";

/** Teams splits an activity that has both text and a card, after which it cannot be updated. So this has no text. */
export interface Outgoing {
  readonly type: "message";
  /** For notifications. */
  readonly summary: string;
  readonly attachments: {
    readonly contentType: string;
    readonly content: object;
    readonly name?: string;
    readonly contentUrl?: string;
  }[];
  /** The "AI generated" label. */
  readonly entities?: { readonly type: string }[];
  /** Teams' own thumbs, under the message. */
  readonly channelData?: { readonly feedbackLoop: { readonly type: "default" } };
}

/** Each method is one HTTP request, which is never repeated or redirected. None throws. */
export interface Connector {
  send(conversation: string, activity: Outgoing): Promise<Called<{ readonly id?: string }>>;
  sendInChain(chat: string, root: string, activity: Outgoing): Promise<Called<{ readonly id?: string }>>;
  update(conversation: string, id: string, activity: Outgoing): Promise<Called<unknown>>;
  remove(conversation: string, id: string): Promise<Called<unknown>>;
  typing(conversation: string): Promise<Called<unknown>>;
  openChat(memberId: string): Promise<Called<{ readonly id?: string }>>;
  member(conversation: string, memberId: string): Promise<Called<unknown>>;
  roster(conversation: string, continuationToken?: string): Promise<Called<unknown>>;
}

export type Verdict = "genuine" | "forged" | "keys-unavailable";

export interface Sdk {
  /** Whether the Bot Framework signed this header, in date, for this bot and for this very service address. */
  verify(authorization: string, serviceUrl: string): Promise<Verdict>;
  /** The token goes to `serviceUrl`, so that must be one that `verify` has passed. */
  connector(serviceUrl: string, timeoutMs: number): Connector;
}
