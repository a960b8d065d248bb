import { randomUUID } from "node:crypto";
import type { IQueueBackend, Queue } from "bullmq";
import type { Log } from "../config/log.ts";
import { SetupError } from "../core/setup-error.ts";
import { messageOf } from "../core/text.ts";
import { type Consumer, type Handler, startConsumer } from "./consumer.ts";
import { bullmq } from "./library.ts";
import { openPostgres } from "./postgres-backend.ts";
import { openRedis } from "./redis-backend.ts";
import { within } from "./within.ts";

const ANSWER_MS = 3_000;
const PROOF_MS = 10_000;
const REPEAT_WARNING_MS = 30_000;

type Producer = Queue<object, void, string, object, void, string, IQueueBackend>;

interface QueueJob {
  /** Adding an id again does nothing while its job is waiting, delayed or running. */
  readonly id: string;
  /** The id of what is to be worked on. It is all that a job holds. */
  readonly subject: string;
  readonly delayMs?: number;
  /** Lower goes first, from 0 (the default) to 2,097,151. */
  readonly priority?: number;
}

interface RepeatingJob {
  readonly subject: string;
  /** A cron pattern, read on the clocks of `zone`. */
  readonly pattern: string;
  readonly zone: string;
}

/**
 * A signal, not a record: a job may run twice or be lost, and one whose handler throws is logged and dropped.
 * `add`, `discard` and `ping` reject within three seconds while the store is away; all of it reconnects by itself.
 */
export interface Queues {
  add(queue: string, job: QueueJob): Promise<void>;
  work(queue: string, handler: Handler, options: { readonly concurrency: number }): Consumer;
  /** Leaves a queue with these job schedulers and no others. One whose subject it has already is left as it is. */
  keepRepeating(queue: string, jobs: readonly RepeatingJob[]): Promise<void>;
  /** Closes this process's consumers of a private queue, and removes all that is stored for it. */
  discard(queue: string): Promise<void>;
  ping(): Promise<void>;
  /** Throws where a waiting worker would not hear of a new job. */
  assertWakes(): Promise<void>;
  /** Passes a job through a private queue, and says where it was kept. Throws where jobs would hang or be late. */
  prove(): Promise<string>;
  /** Closes every consumer, then the connections. */
  close(): Promise<void>;
}

export interface QueueOptions {
  /** Without it, jobs are kept in the ledger's database. */
  readonly redisUrl?: string;
  readonly ledgerUrl: string;
  /** Keeps apart the installations that share a Redis. */
  readonly namespace?: string;
  readonly log: Log;
}

export async function openQueues({ redisUrl, ledgerUrl, namespace = "default", log }: QueueOptions): Promise<Queues> {
  const warn = warnSparingly(log);
  let failProof: ((error: Error) => void) | undefined;
  function onError(error: Error): void {
    warn(error);
    failProof?.(error);
  }
  const backend = await (redisUrl ? openRedis(redisUrl, encode(namespace), onError) : openPostgres(ledgerUrl, onError));
  const producers = new Map<string, Producer>();
  const consumers: { queue: string; consumer: Consumer }[] = [];

  function producerFor(name: string): Producer {
    backend.assertConnected();
    const known = producers.get(name);
    if (known) return known;
    const options = { ...backend.producer, streams: { events: { maxLen: 100 } } };
    const producer: Producer = new bullmq.Queue(encode(name), options, backend.factory);
    producer.on("error", onError);
    // A queue that failed to get ready never tries again.
    producer.waitUntilReady().catch(() => producers.delete(name));
    producers.set(name, producer);
    return producer;
  }

  async function close(): Promise<void> {
    await Promise.all(consumers.map(({ consumer }) => consumer.close()));
    await within(ANSWER_MS, Promise.all([...producers.values()].map((producer) => producer.close()))).catch(onError);
    await within(ANSWER_MS, backend.close()).catch(onError);
  }
  let closed: Promise<void> | undefined;

  const queues: Queues = {
    async add(queue, { id, subject, delayMs = 0, priority }) {
      const delay = Math.max(0, Math.ceil(delayMs));
      // BullMQ refuses an id that is an integer.
      const options = { jobId: `job-${encode(id)}`, delay, priority, removeOnComplete: true, removeOnFail: true };
      await within(ANSWER_MS, producerFor(queue).add("job", { subject }, options));
    },
    work(queue, handler, { concurrency }) {
      const consumer = startConsumer({ backend, queue: encode(queue), handler, concurrency, log, onError });
      consumers.push({ queue, consumer });
      return consumer;
    },
    async keepRepeating(queue, jobs) {
      const producer = producerFor(queue);
      const unwanted = new Set((await within(ANSWER_MS, producer.getJobSchedulers())).map(({ key }) => key));
      for (const { subject, pattern, zone } of jobs) {
        if (unwanted.delete(subject)) continue;
        const template = { name: "job", data: { subject }, opts: { removeOnComplete: true, removeOnFail: true } };
        await within(ANSWER_MS, producer.upsertJobScheduler(subject, { pattern, tz: zone }, template));
      }
      for (const subject of unwanted) await within(ANSWER_MS, producer.removeJobScheduler(subject));
    },
    async discard(queue) {
      await Promise.all(consumers.filter((entry) => entry.queue === queue).map(({ consumer }) => consumer.close()));
      const producer = producerFor(queue);
      // A new queue writes its version in the background, and this waits for that, so that it cannot come afterwards.
      await within(ANSWER_MS, producer.getVersion());
      await within(ANSWER_MS, producer.obliterate({ force: true }));
      producers.delete(queue);
      await producer.close();
    },
    async ping() {
      backend.assertConnected();
      await within(ANSWER_MS, backend.ping());
    },
    assertWakes: async () => backend.assertWakes?.(),
    async prove() {
      await queues.assertWakes();
      const queue = `doctor-${randomUUID()}`;
      const taken = new Promise<void>((resolve, reject) => {
        failProof = reject;
        const consumer = queues.work(queue, async () => resolve(), { concurrency: 1 });
        consumer
          .idle()
          .then(() => queues.add(queue, { id: "proof", subject: "proof", priority: 1 }))
          .catch(reject);
      });
      try {
        await within(PROOF_MS, taken);
      } catch (error) {
        const remedy = redisUrl
          ? "Check that the user in FOOTNOTE_REDIS_URL may run every command on the keys footnote:*, and that Redis has memory to spare."
          : "Check that the role in FOOTNOTE_LEDGER_URL owns the schema bullmq.";
        throw new SetupError(`A job did not pass through ${backend.kind} (${messageOf(error)}). ${remedy}`);
      } finally {
        await queues.discard(queue).catch(onError);
      }
      return backend.kind;
    },
    close: () => (closed ??= close()),
  };
  return queues;
}

// BullMQ joins names with colons, and so refuses a name that holds one.
function encode(name: string): string {
  return encodeURIComponent(name);
}

// In an outage every connection reports the same error several times a second.
function warnSparingly(log: Log): (error: Error) => void {
  const recent = new Set<string>();
  return (error) => {
    const message = messageOf(error);
    if (recent.has(message)) return;
    recent.add(message);
    setTimeout(() => recent.delete(message), REPEAT_WARNING_MS).unref();
    log.warn({ err: error }, "The queue reported an error");
  };
}
