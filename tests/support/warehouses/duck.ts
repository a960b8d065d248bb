import { verify, type KeyObject } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { transpile } from "@polyglot-sql/sdk";
import { lex, type Lexicon } from "../../../src/engines/token.ts";
import { statementsFor, type Table } from "../../engines/contract/tables.ts";

/** What both stand-ins keep their tables in. */
export async function openDuck(macros: readonly string[] = []) {
  const instance = await DuckDBInstance.create(":memory:", {
    threads: "1",
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  const admin = await instance.connect();
  await admin.run(["SET enable_external_access = false", ...macros].join(";"));
  const running = new Set<{ stop(): Promise<unknown> }>();

  return {
    async load(schema: string, tables: readonly Table[]) {
      const statements = statementsFor("sqlite", tables).map((sql) => sql.replace(/, PRIMARY KEY \([^)]*\)\)$/, ")"));
      await admin.run([`CREATE SCHEMA "${schema}"`, `SET search_path = '${schema}'`, ...statements].join(";"));
    },
    start(sql: string, schema: string | undefined, timeZone: string) {
      let isStopped = false;
      const connecting = instance.connect();
      const result = connecting.then(async (connection) => {
        try {
          await connection.run(`SET TimeZone = '${timeZone}'; SET search_path = '${schema ?? "main"},main'`);
          if (isStopped) throw new Error("Interrupted");
          const reader = await connection.runAndReadAll(sql);
          return { names: reader.columnNames(), types: reader.columnTypes(), rows: reader.getRows() };
        } finally {
          running.delete(job);
          connection.closeSync();
        }
      });
      const job = {
        result,
        async stop() {
          isStopped = true;
          const connection = await connecting;
          // An interruption that comes before the statement has begun is lost.
          const again = setInterval(() => running.has(job) && connection.interrupt(), 5);
          await result.catch(() => {});
          clearInterval(again);
        },
      };
      running.add(job);
      return job;
    },
    async close() {
      await Promise.all([...running].map((job) => job.stop()));
      admin.closeSync();
      instance.closeSync();
    },
  };
}

export type Result = Awaited<ReturnType<Awaited<ReturnType<typeof openDuck>>["start"]>["result"]>;

type Calls = Record<string, (...operands: string[]) => string>;

/** `calls` puts in DuckDB's terms, as the warehouse documents them, the functions that the transpiler gets wrong. */
export function toDuck(sql: string, dialect: string, lexicon: Lexicon, calls: Calls): string {
  const tokens = lex(lexicon, sql);
  let at = 0;
  function operand(): string {
    let written = "";
    for (let token = tokens[at]; token && !/^[,)\]]$/.test(token.text); token = tokens[at]) {
      written += token.start > (tokens[at - 1]?.end ?? 0) ? " " : "";
      const call = token.kind === "word" && tokens[at + 1]?.text === "(" && Object.hasOwn(calls, token.value);
      at += call ? 2 : 1;
      if (call) written += calls[token.value](...list());
      else if (token.text === "(") written += `(${list().join(", ")})`;
      else written += token.text === "[" ? `[${list().join(", ")}]` : token.text;
    }
    return written.trim();
  }
  function list(): string[] {
    const operands = [operand()];
    while (tokens[at++]?.text === ",") operands.push(operand());
    return operands;
  }
  const transpiled = transpile(list().join(", "), dialect, "duckdb");
  if (!transpiled.success) throw new Error(`Syntax error: ${transpiled.error}`);
  return transpiled.sql.join(";");
}

/** Whether a subquery stands in a join's condition, which neither warehouse can be relied on to run. */
export function hasSubqueryInJoin(lexicon: Lexicon, sql: string): boolean {
  const inCondition = [false];
  return lex(lexicon, sql).some(({ kind, text: mark, value }) => {
    if (mark === "(") inCondition.push(inCondition.at(-1) ?? false);
    if (mark === ")") inCondition.pop();
    if (kind !== "word") return false;
    if (/^(?:on|join|where|group|having|window|order|union|limit)$/.test(value))
      inCondition.splice(-1, 1, value === "on");
    return value === "select" && inCondition.at(-1);
  });
}

/** The claims of an RS256 token that the key signed and that has not expired. */
export function claimsOf(token: string, key: KeyObject) {
  const [header = "", payload = "", signature = ""] = token.split(".");
  if (!verify("sha256", Buffer.from(`${header}.${payload}`), key, Buffer.from(signature, "base64url"))) return null;
  const [{ alg }, claims] = [header, payload].map((part) => JSON.parse(Buffer.from(part, "base64url").toString()));
  return alg === "RS256" && claims.exp * 1_000 > Date.now() && claims.exp - claims.iat <= 3_600 ? claims : null;
}

export interface Asked {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingMessage["headers"];
  readonly raw: string;
}

export type Answer = [status: number, body: unknown, encoding?: "gzip"];

/** Each of `faults` is used once, by the first request that it matches. "lose" does the work and drops the reply. */
export async function listen(answer: (asked: Asked) => Promise<Answer>) {
  const faults: { readonly on: RegExp; readonly with: Answer | "lose" }[] = [];
  const requests: string[] = [];
  const errors: unknown[] = [];
  async function serve(request: IncomingMessage, response: ServerResponse) {
    const { method = "", headers } = request;
    const raw = await text(request).catch(() => "");
    const line = `${method} ${request.url} ${raw}`;
    requests.push(line);
    const at = faults.findIndex(({ on }) => on.test(line));
    const fault = at < 0 ? undefined : faults.splice(at, 1)[0].with;
    const [status, body, encoding] = Array.isArray(fault)
      ? fault
      : await answer({ method, url: new URL(request.url ?? "", "http://127.0.0.1"), headers, raw });
    if (status >= 400) errors.push(body);
    if (fault === "lose") return void response.destroy();
    response.writeHead(status, {
      "content-type": "application/json",
      ...(encoding && { "content-encoding": encoding }),
    });
    response.end(encoding ? gzipSync(JSON.stringify(body)) : JSON.stringify(body));
  }
  const server = createServer((request, response) => void serve(request, response)).listen(0, "127.0.0.1");
  server.keepAliveTimeout = 0;
  await once(server, "listening");
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    faults,
    requests,
    errors,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Starts a stand-in when it is first wanted. */
export function lazily<Server extends { close(): unknown }>(start: () => Promise<Server>) {
  let started: Promise<Server> | undefined;
  return Object.assign(() => (started ??= start()), { close: async () => (await started)?.close() });
}
