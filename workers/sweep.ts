import { applyRetention, createSweep } from "../src/runs/sweep.ts";
import { type Services, withLoaded } from "../src/runs/services.ts";

const RETENTION_EVERY_MS = 600_000;

/** On timers rather than a queue, because an emptied queue is one of the things that it repairs. */
export function startSweeper(services: Services, options: { queue: string; everyMs: number; retains: boolean }) {
  const report = (what: string) => (err: unknown) =>
    services.log.warn({ err }, `${what} failed, and will be tried again`);
  const sweep = createSweep(services, options.queue);
  const chores = [
    repeat(options.everyMs, () => sweep().catch(report("The sweep"))),
    ...(options.retains
      ? [repeat(RETENTION_EVERY_MS, () => withLoaded(services, applyRetention).catch(report("Retention")))]
      : []),
  ];
  return { close: () => Promise.all(chores.map((stop) => stop())) };
}

/** Runs `chore` now and then at intervals, never twice at once. The result stops it. */
export function repeat(everyMs: number, chore: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  const tick = () => void (running ??= chore().finally(() => (running = null)));
  const timer = setInterval(tick, everyMs);
  tick();
  return async () => {
    clearInterval(timer);
    await running;
  };
}
