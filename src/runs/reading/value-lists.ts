import { setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import type { ListWait } from "../../agent/context.ts";
import { backOffMs } from "../../core/back-off.ts";
import { groupBy } from "../../core/group-by.ts";
import type { Outcome } from "../../core/refusal.ts";
import { within } from "../../queue/within.ts";
import { MOST_VALUES } from "../../semantic/values.ts";
import { createTurns } from "../../sources/turns.ts";

const HOUR_MS = 3_600_000;
const KEPT_MS = 600_000;
/** A list that took 3 s is read again after 50 minutes. */
const KEPT_PER_MS_TAKEN = 1_000;
const OLDEST_MS = 24 * HOUR_MS;
const BACK_OFF = { firstMs: HOUR_MS, longestMs: OLDEST_MS };
/** For a failure that says nothing about the list. */
const AFTER_OUTAGE_MS = 60_000;
const MOST_LISTS = 20_000;
const MOST_VALUES_KEPT = 2_000_000;

/** How long a question waits for all its lists together, and how long one statement may take. No setting leads here. */
export const LIST_TIMES = { patienceMs: 5_000, briefMs: 500, awaitedMs: 3_000, backgroundMs: 60_000 };

export interface Attempt {
  readonly inBackground: boolean;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

export interface WantedList {
  /** Holds the statement. Policies are compiled into that, so two askers share a list only if they see the same rows. */
  readonly key: string;
  readonly table: string;
  read(attempt: Attempt): Promise<Outcome<{ readonly values: readonly string[]; readonly tookMs: number }>>;
  onFailure(code: string, againInMs: number): void;
}

interface Entry {
  loaded?: { readonly values: readonly string[]; readonly at: number };
  failure?: { readonly code: string; readonly count: number };
  dueAt: number;
  /** Too slow to wait for, so it is read only in the background. */
  isSlow: boolean;
  isQueued: boolean;
  reading?: Promise<void>;
}

export type ValueLists = ReturnType<typeof keepValueLists>;

/** One source's lists of dimension values. Nothing is read on a timer, so a warehouse that nobody asks stays asleep. */
export function keepValueLists(statementsAtOnce: number, times = LIST_TIMES, now = Date.now) {
  const entries = new LRUCache<string, Entry>({
    max: MOST_LISTS,
    maxSize: MOST_VALUES_KEPT,
    sizeCalculation: ({ loaded }) => 1 + (loaded?.values.length ?? 0),
  });
  const slowUntil = new Map<string, number>();
  // One turn is left for the questions' own statements.
  const [awaited, background] = [createTurns(Math.max(1, statementsAtOnce - 1)), createTurns(1)];
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);

  const isSlowTable = (table: string) => now() < (slowUntil.get(table) ?? 0);
  const markSlow = (table: string) => void slowUntil.set(table, now() + KEPT_MS);
  const isDue = ({ dueAt }: Entry) => now() >= dueAt;
  const usable = ({ loaded }: Entry) => (loaded && now() - loaded.at < OLDEST_MS ? loaded.values : undefined);

  function entryOf(key: string): Entry {
    const entry = entries.get(key) ?? { dueAt: 0, isSlow: false, isQueued: false };
    entries.set(key, entry);
    return entry;
  }

  async function load(list: WantedList, entry: Entry, inBackground: boolean): Promise<void> {
    const timeoutMs = inBackground ? times.backgroundMs : times.awaitedMs;
    const outcome = await list.read({ inBackground, timeoutMs, signal }).catch(() => null);
    if (signal.aborted) return;
    if (outcome?.ok) {
      const { values, tookMs } = outcome.value;
      entry.loaded = { values, at: now() };
      entry.failure = undefined;
      entry.dueAt = now() + Math.max(KEPT_MS, tookMs * KEPT_PER_MS_TAKEN);
      entry.isSlow = tookMs > times.awaitedMs;
      if (entry.isSlow) markSlow(list.table);
      else slowUntil.delete(list.table);
      // The cache weighs an entry only as it comes in.
      entries.delete(list.key);
      entries.set(list.key, entry);
      return;
    }
    const code = outcome?.code ?? "SOURCE_UNAVAILABLE";
    if (code === "STATEMENT_TIMEOUT") {
      markSlow(list.table);
      entry.isSlow = true;
      if (!inBackground) return;
    }
    const count = entry.failure?.count ?? 0;
    const isOutage = code === "SOURCE_UNAVAILABLE";
    const againInMs = isOutage ? AFTER_OUTAGE_MS : backOffMs(BACK_OFF, count);
    entry.failure = { code, count: isOutage ? count : count + 1 };
    entry.dueAt = now() + againInMs;
    list.onFailure(code, againInMs);
  }

  async function loadIfDue(list: WantedList, entry: Entry, inBackground: boolean): Promise<void> {
    if (isDue(entry)) entry.reading ??= load(list, entry, inBackground).finally(() => (entry.reading = undefined));
    await entry.reading;
  }

  function refresh(list: WantedList, entry: Entry): void {
    if (entry.isQueued || !isDue(entry)) return;
    entry.isQueued = true;
    void background
      .take(new AbortController().signal, async () => {
        await entry.reading;
        if (!signal.aborted) await loadIfDue(list, entry, true);
      })
      .finally(() => (entry.isQueued = false));
  }

  function isAwaited({ table }: WantedList, entry: Entry, wait: ListWait): boolean {
    if (wait === "never" || !isDue(entry) || entry.isSlow || isSlowTable(table)) return false;
    // One question asks several times, and must not wait again for what it has left to the background.
    if (wait === "briefly" && entry.isQueued) return false;
    const values = usable(entry);
    return !values || (wait === "fresh" && values.length <= MOST_VALUES);
  }

  /** One table's items go one after another, so that a table that is slow to scan is found out by a single scan. */
  async function byTable<Item extends { readonly table: string }>(
    items: readonly Item[],
    read: (item: Item) => Promise<void>,
    patienceMs = times.patienceMs,
  ): Promise<void> {
    const patience = new AbortController();
    setMaxListeners(0, patience.signal);
    const reads = [...groupBy(items, ({ table }) => table)].map(async ([table, own]) => {
      for (const item of own) if (!isSlowTable(table)) await awaited.take(patience.signal, () => read(item));
    });
    await within(patienceMs, Promise.all(reads)).catch(() => patience.abort());
  }

  return {
    byTable,
    markSlow,
    /** The values of each, in order, or undefined. Whatever is due and was not waited for goes to the background. */
    async get(lists: readonly WantedList[], wait: ListWait): Promise<(readonly string[] | undefined)[]> {
      const wanted = lists.map((list) => ({ list, table: list.table, entry: entryOf(list.key) }));
      const needed = wanted.filter(({ list, entry }) => isAwaited(list, entry, wait));
      const patienceMs = wait === "briefly" ? times.briefMs : times.patienceMs;
      await byTable(needed, ({ list, entry }) => loadIfDue(list, entry, false), patienceMs);
      if (wait !== "briefly") for (const { entry } of needed) entry.isSlow ||= isDue(entry);
      for (const { list, entry } of wanted) refresh(list, entry);
      return wanted.map(({ entry }) => (wait === "never" && isDue(entry) && !entry.isSlow ? undefined : usable(entry)));
    },
    /** Why a list that was asked for is missing: the code of its failure, or `LOADING`. */
    faultOf(key: string): string | null {
      const entry = entries.get(key);
      return entry && !usable(entry) ? (entry.failure?.code ?? "LOADING") : null;
    },
    close: () => closing.abort(),
  };
}
