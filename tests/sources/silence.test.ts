import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createDatabase } from "../support/postgres.ts";
import { open, within } from "./support.ts";

let database;
beforeAll(async () => {
  database = await createDatabase();
  await database.query("create view slow as select 1 as n from pg_sleep(20)");
});
afterAll(() => database.drop());

/** The database, behind a relay that passes nothing on and closes nothing once it has seen a read of `slow`. */
async function fallingSilent(): Promise<string> {
  const url = new URL(await database.readerUrl());
  const sockets: Socket[] = [];
  const { hostname, port } = url;
  let isSilent = false;
  const relay = createServer((client) => {
    const server = connect(Number(port), hostname);
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.push(from.on("error", () => {}));
      from.on("data", (bytes) => (isSilent ||= bytes.includes("FROM slow")) || to.write(bytes));
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    relay.close();
  });
  url.port = String((relay.address() as AddressInfo).port);
  return url.href;
}

it.each([
  ["goes silent", fallingSilent, "SOURCE_UNAVAILABLE", "it stopped answering during the read"],
  ["is slow", () => database.readerUrl(), "STATEMENT_TIMEOUT", "stopped at its limit"],
])("gives the true cause where a source %s in the middle of a read", async (_, urlOf, code, cause) => {
  const source = open({ dialect: "postgres", url: await urlOf() }, { connectTimeoutMs: 2_500 });
  const read = await source.read("SELECT n FROM slow", within({ timeoutMs: 50 }));
  expect(read).toMatchObject({ code, message: expect.stringContaining(cause) });
});
