import type { Cell } from "../core/result-set.ts";
import { offsetAt } from "../core/wall-time.ts";

const BILLION = 1_000_000_000n;

export const integerCell = (text: string): Cell => (Number.isSafeInteger(Number(text)) ? Number(text) : text);

export function floatCell(text: string): Cell {
  const value = Number(text.replace(/inf(?:inity)?/i, "Infinity"));
  return Number.isFinite(value) ? value || 0 : String(value);
}

/** Nanoseconds since 1970, as shown in a zone or so many minutes ahead of UTC. Null is a wall time, with no offset. */
export function timestampCell(nanoseconds: bigint, zone: string | number | null): string {
  const fraction = ((nanoseconds % BILLION) + BILLION) % BILLION;
  const instant = Number((nanoseconds - fraction) / 1_000_000n);
  // Before standard time a zone's offset has seconds, which a cell cannot hold.
  const minutes = typeof zone === "string" ? Math.round(offsetAt(zone, instant) / 60_000) : (zone ?? 0);
  const wall = new Date(instant + minutes * 60_000).toISOString().slice(0, -5);
  const digits = `.${String(fraction).padStart(9, "0")}`.replace(/\.?0*$/, "");
  const offset = `${minutes < 0 ? "-" : "+"}${new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16)}`;
  return wall + digits + (zone === null ? "" : offset);
}
