import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { backOffMs } from "../../core/back-off.ts";
import type { Refusal } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import type { DriverOptions, DriverSettings, ReadCode } from "../driver.ts";
import { databaseError, timedOut, unavailable } from "../read-refusals.ts";
import { type Page, Refused, type Reply, send, shaped } from "../warehouse-api.ts";
import { toResultSet } from "./cells.ts";
import { logIn } from "./log-in.ts";
import type { Account } from "./url.ts";

const POLLS = { firstMs: 25, longestMs: 1_000 };

const STATUS = z.object({ statementHandle: z.string().regex(/^[\w-]+$/) });
const FAILURE = z.object({ code: z.string().optional(), message: z.string() });
const PARTITION = z.object({ data: z.array(z.array(z.string().nullable())) });
const RESULT = PARTITION.extend({
  resultSetMetaData: z.object({
    numRows: z.number(),
    rowType: z.array(z.object({ name: z.string(), type: z.string(), scale: z.number().nullish() })),
    partitionInfo: z.array(z.unknown()).default([]),
  }),
});

/** The rows of one of Footnote's own statements, by the names of their columns in lower case. */
export type Records = (sql: string) => Promise<Readonly<Record<string, string>>[]>;

/** A statement's way through the SQL API: submitted, polled, and read a partition at a time. */
export function openStatements(account: Account, settings: DriverSettings) {
  const headers = logIn(account, settings.name);
  const briefly = () => AbortSignal.timeout(settings.connectTimeoutMs);
  const request = async (path: string, signal: AbortSignal, body?: object) =>
    send(settings, { url: `${account.endpoint}/api/v2/statements${path}`, headers: await headers(), body, signal });

  function refusalFor({ status, body }: Reply, { limits }: DriverOptions): Refusal<ReadCode> {
    const { code, message = `HTTP ${status}` } = FAILURE.safeParse(body).data ?? {};
    const down = (remedy: string) => unavailable(settings.name, shorten(message, 500).replace(/\.\s*$/, ""), remedy);
    if (status === 408 || code === "000630") return timedOut(limits);
    if (code === "000606") return down("Set warehouse in the source's URL to one on which its role has USAGE.");
    if (code === "090073") return down("Raise the warehouse's quota of credits, or wait until it is renewed.");
    // The first line of a compilation error says only that it is one.
    if (status === 422) return databaseError(message.replace(/\s*\n/g, " "));
    if (status === 401) return down("Check the user and its key or token, and this machine's clock.");
    return down(status >= 429 ? "Ask again later." : "Check the account, database and role in the source's URL.");
  }

  async function* pages(sql: string, options: DriverOptions): AsyncGenerator<Page> {
    const { limits, signal, timeZone, runId } = options;
    const checked = (reply: Reply) => {
      if (reply.status !== 200 && reply.status !== 202) throw new Refused(refusalFor(reply, options));
      return reply;
    };
    const { database, schema, warehouse, role } = account;
    const parameters = {
      multi_statement_count: "1",
      query_tag: runId ? `footnote ${runId}` : "footnote",
      rows_per_resultset: limits.rows + 1,
      timezone: timeZone,
    };
    const timeout = Math.ceil(limits.timeoutMs / 1_000);
    const body = { statement: sql, timeout, database, schema, warehouse, role, parameters };
    // Not aborted with the read, because only the handle in its reply can cancel the statement. With `retry`, the same
    // id never runs twice.
    let reply = checked(await request(`?async=true&retry=true&requestId=${randomUUID()}`, briefly(), body));
    const path = `/${shaped(settings, STATUS, reply.body).statementHandle}`;
    try {
      for (let polls = 0; reply.status === 202; polls++) {
        if (polls > 0) await sleep(backOffMs(POLLS, polls - 1), null, { signal });
        reply = await request(path, signal);
      }
    } finally {
      if (reply.status === 202 || reply.status >= 429) await request(`${path}/cancel`, briefly(), {}).catch(() => {});
    }
    const { data, resultSetMetaData: about } = shaped(settings, RESULT, checked(reply).body);
    const page = (rows: typeof data) => ({ ...toResultSet(about.rowType, rows, timeZone), total: about.numRows });
    yield page(data);
    for (let at = 1; at < about.partitionInfo.length; at++)
      yield page(shaped(settings, PARTITION, checked(await request(`${path}?partition=${at}`, signal)).body).data);
  }

  const recordsWith =
    (options: DriverOptions): Records =>
    async (sql) => {
      const all: Record<string, string>[][] = [];
      for await (const { columns, rows } of pages(sql, { ...options, limits: { ...options.limits, rows: 1e6 } })) {
        const names = columns.map((name) => name.toLowerCase());
        all.push(rows.map((row) => Object.fromEntries(names.map((name, at) => [name, String(row[at] ?? "")]))));
      }
      return all.flat();
    };

  return { pages, recordsWith };
}
