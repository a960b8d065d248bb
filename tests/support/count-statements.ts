import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { Redis } from "ioredis";
import type { Installation } from "./installation.ts";

/**
 * Notes every statement that is sent to an installation's ledger and queue, as it passes on the wire: `begin`, `commit`
 * and BullMQ's own included. It counts for whatever is started with the `env` that it returns.
 */
export async function countStatements({ ledger, redis }: Pick<Installation, "ledger" | "redis">) {
  const statements: string[] = [];
  const sockets = new Set<Socket>();
  const url = new URL(ledger.url);
  const target = { host: url.hostname, port: Number(url.port) };
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ ...target, noDelay: true });
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).pipe(to);
    }
    client.on(
      "data",
      statementReader((sql) => statements.push(sql.replace(/\s+/g, " "))),
    );
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.port = String((relay.address() as AddressInfo).port);

  const monitor = redis && (await new Redis(redis.url, { lazyConnect: true }).monitor());
  monitor?.on("monitor", (_time, [command], source) => source !== "lua" && statements.push(`redis ${command}`));

  function close() {
    monitor?.disconnect();
    relay.close();
    for (const socket of sockets) socket.destroy();
  }
  return { statements, env: { FOOTNOTE_LEDGER_URL: url.href }, close };
}

/** Reads a client's side of PostgreSQL's protocol, in which a statement is a Query, or the Bind of an earlier Parse. */
function statementReader(note: (sql: string) => void) {
  const prepared = new Map<string, string>();
  let unread: Buffer = Buffer.alloc(0);
  // The first message alone has no byte for its type.
  let typeBytes = 0;
  return (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= typeBytes + 4 && unread.length >= typeBytes + unread.readInt32BE(typeBytes)) {
      const end = typeBytes + unread.readInt32BE(typeBytes);
      const type = unread.toString("latin1", 0, typeBytes);
      const [first, second] = unread.toString("utf8", typeBytes + 4, end).split("\0", 2);
      if (type === "Q") note(first);
      if (type === "P") prepared.set(first, second);
      if (type === "B") note(prepared.get(second));
      [unread, typeBytes] = [unread.subarray(end), 1];
    }
  };
}
