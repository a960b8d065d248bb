/** Less than this changes no decision, and correcting it would only make the time jitter. */
const TOLERANCE_MS = 1_000;

/** The ledger's time, told by this machine's clock and the difference that was last found between them. */
export interface Clock {
  /** Milliseconds since 1970. */
  readonly now: () => number;
  /** Asks the ledger the time, and corrects the difference if the answer contradicts it. */
  set(read: () => Promise<Date | undefined>): Promise<void>;
}

/** `read` is called only when this machine's clock has jumped, as it does when it is put right or wakes from sleep. */
export function createClock(read: () => Promise<Date | undefined>): Clock {
  const origin = () => Date.now() - performance.now();
  let knownOrigin = origin();
  let aheadMs = 0;
  let isReading = false;

  async function set(readTime: typeof read): Promise<void> {
    const askedAt = performance.now();
    const time = (await readTime())?.getTime();
    if (time === undefined) return;
    const tookMs = performance.now() - askedAt;
    const found = Math.round(Date.now() - tookMs / 2 - time);
    if (Math.abs(found - aheadMs) > tookMs / 2 + TOLERANCE_MS) aheadMs = found;
    knownOrigin = origin();
  }

  function now(): number {
    const jumpMs = origin() - knownOrigin;
    if (Math.abs(jumpMs) < TOLERANCE_MS) return Date.now() - aheadMs;
    if (!isReading) {
      isReading = true;
      // In an outage, the next connection sets it.
      void set(read)
        .catch(() => {})
        .finally(() => (isReading = false));
    }
    return Math.round(Date.now() - jumpMs - aheadMs);
  }
  return { now, set };
}

const WORTH_SAYING_MS = 30_000;

/** What to tell an operator whose machine disagrees with the ledger about the time, if it does. */
export function clockWarning({ now }: Pick<Clock, "now">): string | null {
  const aheadMs = Date.now() - now();
  if (Math.abs(aheadMs) < WORTH_SAYING_MS) return null;
  const seconds = Math.round(Math.abs(aheadMs) / 1_000);
  const amount = seconds < 120 ? `${seconds} seconds` : `${Math.round(seconds / 60)} minutes`;
  return (
    `This machine's clock is ${amount} ${aheadMs > 0 ? "ahead of" : "behind"} the ledger's. Footnote goes by the ` +
    "ledger's, but Slack, Teams and cloud sign-ins can fail on a clock that is five minutes out. Turn on time " +
    "synchronisation (NTP) on both machines."
  );
}
