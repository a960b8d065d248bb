const HOUR_MS = 3_600_000;

/** Every bound on boards, schedules and alerts. */
export const LIMITS = {
  /** As many as fit one message on every platform. */
  tilesOnBoard: 8,
  schedulesOfPerson: 20,
  shortestIntervalMinutes: 60,
  failuresInARow: 3,
  /** Both in characters. */
  title: 150,
  timingText: 200,
  /** How long a request waits for its confirmation. */
  confirmWithinMs: 24 * HOUR_MS,
  /** A missed slot is fresh for half the time to the next one, and at most this long. */
  longestFreshMs: 12 * HOUR_MS,
} as const;
