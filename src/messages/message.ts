import type { FormField } from "../core/form.ts";

/**
 * What Footnote says, as platform-neutral data. Every string is plain text and may come from a user, a model or a
 * database, so a platform must render it inert: no markup, link or mention may take effect.
 */
export interface Message {
  /** For notifications and screen readers. Where there is a finding, it is the finding. */
  readonly summary: string;
  /** In reading order. */
  readonly parts: readonly Part[];
  /** A language model had a hand in it. Platforms with a label for that show it. */
  readonly byModel?: boolean;
  /** As the reply to a press: it takes the place of the message that was pressed, where only the presser sees that. */
  readonly replaces?: boolean;
}

export type Part =
  /** Work under way: the last few finished steps, and the present one. */
  | {
      readonly kind: "progress";
      readonly done: readonly string[];
      readonly now: string;
      /** The plan of a deep run, which takes the place of `done`. */
      readonly checklist?: readonly ChecklistItem[];
    }
  /** The finding. The first claim is the lead. */
  | { readonly kind: "claims"; readonly claims: readonly CitedClaim[] }
  /** A `heading` is one short line that opens a section of a long message. */
  | { readonly kind: "text"; readonly text: string; readonly heading?: boolean }
  | { readonly kind: "list"; readonly title: string; readonly items: readonly string[] }
  /** Something the reader must not miss (`warning`) or may like to know (`info`). */
  | { readonly kind: "notice"; readonly tone: "info" | "warning"; readonly text: string }
  /** An answer that is one number, where the finding does not state it. */
  | { readonly kind: "headline"; readonly value: string; readonly label: string }
  | ChartPart
  | TablePart
  | { readonly kind: "footnotes"; readonly notes: readonly { readonly number: number; readonly text: string }[] }
  /** How the question was read. Shown quietly. */
  | { readonly kind: "reading"; readonly lines: readonly string[] }
  | { readonly kind: "code"; readonly title: string; readonly code: string }
  /** The one thing that takes effect. The address is always one that a platform gave or that Footnote wrote. */
  | { readonly kind: "link"; readonly label: string; readonly url: string }
  /** With a `field`, what was typed into it comes with the press. Only a private reply has one, and one at most. Any message may have one `form` instead. */
  | {
      readonly kind: "buttons";
      readonly buttons: readonly Button[];
      readonly field?: Field;
      readonly form?: readonly FormField[];
    }
  /** The quiet line: what the message rests on. */
  | { readonly kind: "footer"; readonly text: string };

export interface ChecklistItem {
  readonly text: string;
  /** `short` is over, but with less than was asked for. */
  readonly state: "waiting" | "active" | "done" | "short" | "failed";
  /** One item of the step above it. */
  readonly nested?: boolean;
}

export interface CitedClaim {
  readonly text: string;
  readonly footnotes: readonly number[];
}

export interface ChartPart {
  readonly kind: "chart";
  /** The platform's handle for the uploaded picture. */
  readonly image: string;
  readonly title: string;
  readonly alt: string;
  /** The same data, for when the picture cannot be shown. */
  readonly fallback: TablePart;
}

export interface TablePart {
  readonly kind: "table";
  readonly columns: readonly TableColumn[];
  /** Formatted cells. A platform may show fewer rows or columns, and must say so when it shows less than all. */
  readonly rows: readonly (readonly string[])[];
  /** The size of the whole result, which can exceed `rows.length`. */
  readonly totalRows: number;
}

export interface TableColumn {
  readonly label: string;
  readonly align: "left" | "right";
  /** For numbers and dates, whose text sorts wrongly: what each row sorts by, or null where it has no value. */
  readonly sortKeys?: readonly (number | null)[];
}

/** A box for text. */
export interface Field {
  readonly label: string;
  /** In characters. */
  readonly longest: number;
}

export interface Button {
  /** Opaque to platforms, at most 200 characters, and handed back in a press. It names things and grants nothing. */
  readonly id: string;
  readonly label: string;
  readonly style?: "primary" | "danger";
  /** One of a pair, which a platform with thumbs of its own shows as those. */
  readonly thumb?: "up" | "down";
}

export type Notice = Extract<Part, { kind: "notice" }>;

export const info = (text: string): Notice => ({ kind: "notice", tone: "info", text });
export const warning = (text: string): Notice => ({ kind: "notice", tone: "warning", text });

/** No part where there are no buttons. */
export function buttonRow(buttons: readonly Button[]): Part[] {
  return buttons.length > 0 ? [{ kind: "buttons", buttons }] : [];
}
