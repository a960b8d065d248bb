import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  copyFileSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { loadSettings } from "../../../src/config/load-settings.ts";
import { createLog } from "../../../src/config/log.ts";
import { ensureCluster } from "../../../src/embedded/cluster.ts";
import { openLedger } from "../../../src/ledger/ledger.ts";
import { openPostgres } from "../../../src/queue/postgres-backend.ts";
import { startOwnPostgres } from "../../support/own-postgres.ts";
import { hasOpenssl, makeCertificates } from "../../support/private-ca.ts";
import { open, within } from "../../sources/support.ts";

const VERIFIED = "sslmode=verify-full&sslrootcert=ca.pem";
const TLS_REQUEST = 80_877_103;

describe.skipIf(!hasOpenssl)("a server that admits only TLS, with a private CA", () => {
  let folder: string;
  let server: Awaited<ReturnType<typeof startOwnPostgres>>;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "footnote tls-"));
    makeCertificates(folder);
    const data = join(await ensureCluster(folder, { disposable: true }), "data");
    const { uid, gid } = statSync(data);
    for (const name of ["server.crt", "server.key"]) {
      copyFileSync(join(folder, name), join(data, name));
      chownSync(join(data, name), uid, gid);
      chmodSync(join(data, name), 0o600);
    }
    writeFileSync(join(data, "pg_hba.conf"), "host all footnote all trust\nhostssl all reader all scram-sha-256\n");
    server = await startOwnPostgres(folder, ["--ssl=on"]);
    await server.query(`create role reader login password 'reader-secret'; grant create on database postgres to reader;
      create function nap() returns integer language sql as 'select 1 from pg_sleep(600)'`);
  });
  afterAll(async () => {
    await server.stop("crash");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  /** Loaded from another folder than the file's own. */
  function settingsFor(query: string, host = "localhost", port = new URL(server.url).port) {
    const url = `postgres://reader:reader-secret@${host}:${port}/postgres?${query}`;
    const file = join(folder, "footnote.yml");
    writeFileSync(file, `sources:\n  shop:\n    url: ${url}\n`);
    return loadSettings({ env: { FOOTNOTE_CONFIG: file, FOOTNOTE_LEDGER_URL: url }, cwd: "/" });
  }
  const sourceFor = (...url: Parameters<typeof settingsFor>) => open(settingsFor(...url).sources["shop"].location);

  it.each([
    [VERIFIED, "localhost"],
    ["sslmode=verify-ca&sslrootcert=./ca.pem", "127.0.0.1"],
    ["sslmode=require", "127.0.0.1"],
  ])("is read with %s at %s", async (query, host) => {
    expect(await sourceFor(query, host).read("select 1", within())).toMatchObject({ value: { rows: [[1]] } });
  });

  it.each([
    ["another CA", "sslmode=verify-full&sslrootcert=other-ca.pem", "localhost", /Set sslrootcert .* PEM file/],
    ["another CA under require", "sslmode=require&sslrootcert=other-ca.pem", "localhost", /Set sslrootcert/],
    ["the system's CAs", "sslmode=require&sslrootcert=system", "localhost", /Set sslrootcert/],
    ["no CA", "sslmode=verify-ca", "localhost", /Set sslrootcert/],
    ["another host name", VERIFIED, "127.0.0.1", /a host name that the server's certificate lists/],
    ["a missing file", "sslmode=verify-full&sslrootcert=gone.pem", "localhost", /gone\.pem.*settings file's folder/],
    ["no TLS", "sslmode=disable", "localhost", /add sslmode=verify-full/],
  ])("is refused with a remedy for %s", async (_, query, host, remedy) => {
    expect(await sourceFor(query, host).read("select 1", within())).toMatchObject({
      code: "SOURCE_UNAVAILABLE",
      message: expect.stringMatching(remedy),
    });
  });

  it("is asked to cancel over TLS too", async () => {
    const openings: number[] = [];
    const relay = createServer((client) => {
      const upstream = connect(Number(new URL(server.url).port), "127.0.0.1");
      client.once("data", (bytes) => openings.push(bytes.readInt32BE(4)));
      // The server never learns that a client has gone, so only a cancel request can end the statement.
      client.on("error", () => {}).pipe(upstream, { end: false });
      upstream.on("error", () => client.destroy()).pipe(client);
      onTestFinished(() => void upstream.destroy());
    }).listen(0, "127.0.0.1");
    await once(relay, "listening");
    onTestFinished(() => void relay.close());

    const stop = new AbortController();
    const source = sourceFor(VERIFIED, "localhost", String((relay.address() as AddressInfo).port));
    const reading = source.read("select nap()", { ...within(), signal: stop.signal });
    const napping = async () =>
      (await server.query("select from pg_stat_activity where wait_event = 'PgSleep'")).rowCount;
    await expect.poll(napping).toBe(1);
    stop.abort();
    expect(await reading).toMatchObject({ code: "CANCELLED" });
    await expect.poll(() => readFileSync(join(server.folder, "server.log"), "utf8")).toContain("due to user request");
    expect(openings).toEqual([TLS_REQUEST, TLS_REQUEST]);
  });

  it("holds the ledger and the queue, and is refused as a ledger under another CA", async () => {
    const log = createLog({ level: "silent", secrets: [] });
    const wrong = settingsFor("sslmode=verify-full&sslrootcert=other-ca.pem").ledgerUrl;
    await expect(openLedger(wrong, log)).rejects.toThrow(/FOOTNOTE_LEDGER_URL.*Set sslrootcert/);

    const { ledgerUrl } = settingsFor(VERIFIED);
    const ledger = await openLedger(ledgerUrl, log);
    onTestFinished(() => ledger.close());
    expect(await ledger.query("select ssl from pg_stat_ssl where pid = pg_backend_pid()")).toEqual([{ ssl: true }]);
    await (await openPostgres(ledgerUrl, () => {})).close();
  });
});
