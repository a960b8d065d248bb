import type { BackendFactory, QueueOptions } from "bullmq";

/** Where BullMQ keeps jobs, with the connections that it takes. */
export interface Backend {
  /** For people: `Redis Cluster`. */
  readonly kind: string;
  /** What a `Queue` is built with. Its commands fail, rather than wait, while the store is away. */
  readonly producer: Pick<QueueOptions, "connection" | "prefix">;
  /** What a `Worker` is built with. */
  readonly consumer: Pick<QueueOptions, "connection" | "prefix">;
  readonly factory: BackendFactory;
  /** Throws if the store is known to be away. */
  assertConnected(): void;
  /** Throws if a job would wait for a worker to look, rather than wake one. */
  assertWakes?(): Promise<void>;
  ping(): Promise<unknown>;
  close(): Promise<void>;
}
