import type { Message } from "../../messages/message.ts";

/** What the server and the page agree on. The page imports these types, so this file holds nothing else. */
export type EntryBody =
  /** `received` is false until the inbox has committed it. Until then it can safely be sent again. */
  | { readonly kind: "question"; readonly text: string; readonly received: boolean; readonly files?: readonly string[] }
  | { readonly kind: "message"; readonly message: Message }
  /** `GET /api/file?id=ID` serves it. */
  | {
      readonly kind: "file";
      readonly file: { readonly id: string; readonly name: string; readonly bytes: number };
      readonly comment: string;
      /** The run whose answer it belongs under. */
      readonly of?: string;
    };

/** One thing in a thread. A message that speaks for a run names it, so that its timeline can be asked for. */
export type Entry = EntryBody & { readonly id: string; readonly runId: string | null };

export interface ThreadSummary {
  readonly id: string;
  readonly title: string;
  /** An ISO instant. */
  readonly askedAt: string;
  /** When a digest or an alert was last posted there. */
  readonly postedAt?: string;
}

/** What the console is connected to. */
export interface About {
  readonly sources: readonly { readonly name: string; readonly madeUp: boolean }[];
  readonly model: string | null;
  readonly user: string | null;
}

/** What `GET /api/events?thread=ID` streams. Each connection starts with the whole state, so none needs a replay. */
export type Update =
  | { readonly kind: "about"; readonly about: About; readonly longestQuestion: number }
  /** The reader's own votes, by run. */
  | { readonly kind: "thumbs"; readonly thumbs: Readonly<Record<string, "up" | "down">> }
  | { readonly kind: "suggestions"; readonly questions: readonly string[] }
  | { readonly kind: "threads"; readonly threads: readonly ThreadSummary[] }
  | {
      readonly kind: "entries";
      /** Every entry to show, oldest first. */
      readonly order: readonly string[];
      /** Those that are new or edited since this connection last sent them. */
      readonly changed: readonly Entry[];
      /** The thread has older entries than these. */
      readonly cut: boolean;
    }
  /** Why the thread cannot be read just now, or null once it can again. */
  | { readonly kind: "trouble"; readonly message: string | null };

/** The reply to `POST /api/press`. It is for this page alone, and is not stored unless it replaces an entry. */
export interface PressReply {
  readonly reply: Message | null;
}

/** The reply to `GET /api/home`. While it is `checking`, `GET /api/home?patient` will have more. */
export interface Home {
  readonly message: Message;
  readonly checking: boolean;
}

/** The reply to `GET /api/timeline?run=ID`. */
export interface Timeline {
  readonly runId: string;
  readonly steps: readonly { readonly after: string; readonly text: string }[];
}

/** The body of every reply whose status is not 200. */
export interface Problem {
  readonly error: string;
}
