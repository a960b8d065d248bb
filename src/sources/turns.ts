export interface Turns {
  /** Runs `work` once fewer than the limit are running, in order of arrival. Null if aborted while waiting. */
  take<Value>(signal: AbortSignal, work: () => Promise<Value>): Promise<Value | null>;
}

export function createTurns(limit: number): Turns {
  const waiting = new Set<() => void>();
  let running = 0;

  function wait(signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const leave = () => waiting.delete(admit) && resolve(false);
      function admit(): void {
        signal.removeEventListener("abort", leave);
        resolve(true);
      }
      waiting.add(admit);
      signal.addEventListener("abort", leave, { once: true });
    });
  }

  return {
    async take(signal, work) {
      if (signal.aborted) return null;
      if (running < limit) running++;
      else if (!(await wait(signal))) return null;
      try {
        return await work();
      } finally {
        const [next] = waiting;
        if (next) {
          waiting.delete(next);
          next();
        } else running--;
      }
    },
  };
}
