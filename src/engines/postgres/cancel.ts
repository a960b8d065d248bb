import { once } from "node:events";
import { connect, isIP, Socket } from "node:net";
import { connect as connectSecurely, type ConnectionOptions, TLSSocket } from "node:tls";
import type pg from "pg";
import { z } from "zod";

const CANCEL_REQUEST_CODE = 80_877_102;
const TLS_REQUEST_CODE = 80_877_103;
const CANCEL_TIMEOUT_MS = 1_500;

const Backend = z.object({
  host: z.string(),
  port: z.number(),
  processID: z.number(),
  secretKey: z.number(),
  ssl: z.custom<ConnectionOptions | boolean>(),
});

/**
 * Asks the server to stop what `client` is running. The protocol's own request needs no login or free connection
 * slot, and a pooler passes it on. If it fails, the statement's timeout still holds.
 */
export async function cancelStatement(client: pg.PoolClient): Promise<void> {
  const backend = Backend.safeParse(client);
  if (!backend.success) return;
  const { host, port, processID, secretKey, ssl } = backend.data;

  // A host name may stand for several servers, and only the connected one knows this backend.
  const { stream } = client.connection;
  const address = (stream instanceof Socket && stream.remoteAddress) || host;
  const plain = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, address);
  let socket: Socket = plain.on("error", () => {});
  const next = (event: string) => once(socket, event, { signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS) });
  try {
    // The key should not cross the network in the clear, and some proxies find the server by the name given to TLS.
    if (stream instanceof TLSSocket) {
      plain.write(packet(TLS_REQUEST_CODE));
      await next("data");
      // The driver makes the key non-enumerable.
      const options = typeof ssl === "object" ? { ...ssl, key: ssl.key } : {};
      socket = connectSecurely({ ...options, socket: plain, host, ...(!isIP(host) && { servername: host }) });
      socket.on("error", () => {});
      await next("secureConnect");
    }
    socket.resume().write(packet(CANCEL_REQUEST_CODE, processID, secretKey));
    await next("close");
  } catch {
    socket.destroy();
  }
}

function packet(...words: readonly number[]): Buffer {
  const bytes = Buffer.alloc(4 * (words.length + 1));
  [bytes.length, ...words].forEach((word, at) => bytes.writeInt32BE(word, at * 4));
  return bytes;
}
