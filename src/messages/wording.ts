import { DateTime } from "luxon";
import type { Command } from "../runs/command.ts";
import type { Person } from "../runs/place.ts";

export function duration(ms: number): string {
  if (ms < 1_000) return `${Math.max(1, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(ms / 1_000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1_000)} s`;
}

export function dollars(usd: number): string {
  if (usd === 0 || usd >= 0.1) return `$${usd.toFixed(2)}`;
  return usd < 0.001 ? "under $0.001" : `$${usd.toFixed(3)}`;
}

export function moment(instant: string, zone: string): string {
  return DateTime.fromISO(instant, { zone, locale: "en-US" }).toFormat("d LLL yyyy, HH:mm ZZZZ");
}

export function day(instant: string, zone: string): string {
  return DateTime.fromISO(instant, { zone, locale: "en-US" }).toFormat("d LLL yyyy");
}

export function sourceLabel({ source, madeUp }: Command): string {
  return madeUp ? `${source} (made-up sample data)` : (source ?? "");
}

export function nameOf({ id, name }: Pick<Person, "id" | "name">): string {
  return name ?? id;
}
