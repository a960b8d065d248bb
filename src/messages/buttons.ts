import type { Services } from "../runs/services.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import type { Button } from "./message.ts";
import type { Pressed } from "./platform.ts";

/** Each button, by the prefix of the id that it names: a run, a tile, a schedule, a note or a verified answer. */
const KINDS = {
  run: [
    "work",
    "stop",
    "up",
    "down",
    "comment",
    "more",
    "ask-team",
    "retract",
    "retract-now",
    "choose",
    "ask-model",
    "download",
    "approve",
    "dismiss",
    "restore",
    "review",
    "share",
    "auto-on",
    "auto-off",
    "pin",
    "schedule",
    "schedule-at",
    "confirm",
    "consent",
    "cancel",
    "verify",
    "verify-alone",
    "approve-call",
    "deny-call",
    "undo-denial",
    "send-form",
    "decline-form",
  ],
  tile: ["unpin", "repin"],
  sch: ["pause", "resume", "run-now", "delete", "undelete", "take-over"],
  note: ["keep-note", "drop-note", "restore-note"],
  ver: ["unverify", "reverify"],
} as const;

/** The private messages that are shown afresh when one of their buttons is pressed. */
export const LISTINGS = { list: 1, home: 2 } as const;

type Subject = keyof typeof KINDS;

export type ButtonKind<Of extends Subject = Subject> = (typeof KINDS)[Of][number];

/**
 * What a button does. Its id is a released format: buttons stay in chat for years. An id only names something, and all
 * else is looked up on the ledger, and checked, when it is pressed.
 */
export interface Action<Kind extends ButtonKind = ButtonKind> {
  readonly kind: Kind;
  readonly id: string;
  /** Which of a run's choices or prompts or, for any other button, which of the `LISTINGS` it stands in. */
  readonly index?: number;
}

export function button(kind: ButtonKind, id: string, label: string, index?: number): Button {
  return { id: [kind, id, ...(index === undefined ? [] : [index])].join(":"), label };
}

export function styledButton(
  kind: ButtonKind,
  id: string,
  label: string,
  style: Button["style"],
  index?: number,
): Button {
  return { ...button(kind, id, label, index), style };
}

export function actionOf(buttonId: string): Action | null {
  const [, word, id = "", subject, index] = /^([a-z-]+):(([a-z]+)_[0-9a-f]{16})(?::(\d{1,2}))?$/.exec(buttonId) ?? [];
  const kinds: readonly ButtonKind[] = Object.entries(KINDS).find(([prefix]) => prefix === subject)?.[1] ?? [];
  const kind = kinds.find((known) => known === word);
  return kind ? { kind, id, index: index === undefined ? undefined : Number(index) } : null;
}

export function namesRun(kind: ButtonKind): kind is ButtonKind<"run"> {
  return KINDS.run.some((known) => known === kind);
}

/** A press of a run's button, found to be in a place where that button could be. */
export interface Press extends Pressed {
  readonly action: Action;
  readonly stored: StoredRun;
  readonly services: Services;
  /** Where any run that it starts is queued. */
  readonly queue: string;
}
