import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { backOffMs } from "../core/back-off.ts";
import { accept, type Outcome, type Refusal } from "../core/refusal.ts";
import type { ResultSet } from "../core/result-set.ts";
import { messageOf } from "../core/text.ts";
import { createBatch } from "./batch.ts";
import type { Driver, DriverOptions, DriverSettings, ReadCode } from "./driver.ts";
import { cancelled, meterRows, timedOut, unavailable } from "./read-refusals.ts";

const RETRIES = 3;
const RETRY_PAUSES = { firstMs: 200, longestMs: 2_000 };
const PASSING_STATUSES = new Set([429, 500, 502, 503, 504]);

/** Carries a refusal out of the several requests that make one read, as far as `withinLimits`. */
export class Refused extends Error {
  readonly refusal: Refusal<ReadCode>;
  constructor(refusal: Refusal<ReadCode>) {
    super(refusal.message);
    this.refusal = refusal;
  }
}

/** The signal that `work` gets also aborts at the time limit, which the warehouses keep only roughly. */
export async function withinLimits<Value>(
  options: DriverOptions,
  work: (options: DriverOptions) => Promise<Value>,
): Promise<Outcome<Value, ReadCode>> {
  const deadline = AbortSignal.timeout(options.limits.timeoutMs);
  try {
    return accept(await work({ ...options, signal: AbortSignal.any([options.signal, deadline]) }));
  } catch (error) {
    if (options.signal.aborted) return cancelled();
    if (deadline.aborted) return timedOut(options.limits);
    if (error instanceof Refused) return error.refusal;
    throw error;
  }
}

export interface Reply {
  readonly status: number;
  /** Null where it is not JSON. */
  readonly body: unknown;
}

export interface Request {
  readonly url: string;
  readonly headers: Headers | Record<string, string>;
  /** Makes it a POST. It must carry an id that makes it safe to send twice. */
  readonly body?: object | undefined;
  readonly signal: AbortSignal;
}

/** Tries again while the service is busy or the connection drops. */
export async function send({ name }: DriverSettings, { url, headers, body, signal }: Request): Promise<Reply> {
  const sent = new Headers(headers);
  sent.set("accept", "application/json");
  sent.set("user-agent", "footnote");
  if (body) sent.set("content-type", "application/json");
  const init = { headers: sent, signal, redirect: "error" } as const;
  for (let retries = 0; ; retries++) {
    try {
      const response = await fetch(url, body ? { ...init, method: "POST", body: JSON.stringify(body) } : init);
      const text = await response.text();
      if (!PASSING_STATUSES.has(response.status) || retries === RETRIES)
        return { status: response.status, body: jsonIn(text) };
    } catch (error) {
      if (signal.aborted || retries === RETRIES) {
        const why = messageOf(error instanceof Error && error.cause ? error.cause : error);
        const remedy = "Check the source's URL and this machine's network.";
        throw new Refused(unavailable(name, `${new URL(url).host} did not answer (${why})`, remedy));
      }
    }
    await sleep(backOffMs(RETRY_PAUSES, retries), null, { signal }).catch(() => {});
  }
}

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

export function shaped<Value>({ name }: DriverSettings, schema: z.ZodType<Value>, body: unknown): Value {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const where = parsed.error.issues[0]?.path.join(".") || "its top";
  const remedy = "Check the source's URL. If it is right, report this to Footnote's maintainers.";
  throw new Refused(unavailable(name, `its reply is not of the documented form, at ${where}`, remedy));
}

/** A part of a result, and how many rows the whole of it has. */
export interface Page extends ResultSet {
  readonly total: number;
}

/** Runs a statement, and gives at least one page. The next is fetched only when it is asked for. */
export type Pages = (sql: string, options: DriverOptions) => AsyncIterable<Page>;

/** A driver's `read` and `stream`. */
export function readsFrom(settings: DriverSettings, pages: Pages): Pick<Driver, "read" | "stream"> {
  const stream: Driver["stream"] = (sql, limited, sink) =>
    withinLimits(limited, async (options) => {
      const meter = meterRows(options.limits);
      const batch = createBatch<ResultSet["rows"][number]>();
      let missing: number | undefined;
      for await (const { total, rows, ...heading } of pages(sql, options)) {
        missing = (missing ?? total) - rows.length;
        for (const row of rows) {
          const sizes = row.map((cell) => Buffer.byteLength(String(cell ?? "")));
          const refusal = meter(sizes);
          if (refusal) throw new Refused(refusal);
          batch.add(row, sizes);
          if (batch.isFull()) await sink({ ...heading, rows: batch.take() });
          options.signal.throwIfAborted();
        }
        await sink({ ...heading, rows: batch.take() });
      }
      if (missing === 0) return null;
      throw new Refused(
        unavailable(settings.name, "the rows that it sent are not as many as it counted", "Ask again."),
      );
    });

  return {
    stream,
    async read(sql, options) {
      const batches: ResultSet[] = [];
      const outcome = await stream(sql, options, async (batch) => void batches.push(batch));
      const { columns = [], types = [] } = batches[0] ?? {};
      return outcome.ok ? accept({ columns, types, rows: batches.flatMap(({ rows }) => rows) }) : outcome;
    },
  };
}
