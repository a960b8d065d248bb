import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";

export const PROXY_PASSWORD = "p@ss-of-the-proxy";

/** A CONNECT proxy that wants a password, and reaches nothing but loopback. */
export async function startProxy() {
  /** The `host:port` of each tunnel that was opened. */
  const tunnels: string[] = [];
  /** The request lines that went through them unencrypted. */
  const lines: string[] = [];
  const sockets = new Set<Socket>();

  const server = createServer((_request, response) => response.writeHead(405).end());
  server.on("connect", ({ url, headers }, client: Socket) => {
    sockets.add(client.on("error", () => {}));
    const port = /^(?:127\.0\.0\.1|localhost):(\d+)$/.exec(url)?.[1];
    const isKnown = headers["proxy-authorization"] === `Basic ${btoa(`footnote:${PROXY_PASSWORD}`)}`;
    if (!isKnown || !port) return void client.end(`HTTP/1.1 ${isKnown ? 403 : 407} Refused\r\n\r\n`);
    const target = connect(Number(port), "127.0.0.1", () => {
      tunnels.push(url);
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      client.on("data", (bytes) => lines.push(...(/^[A-Z]+ \S+(?= HTTP\/1)/.exec(bytes.toString("latin1")) ?? [])));
      client.pipe(target).pipe(client);
    });
    sockets.add(target.on("error", () => client.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    host,
    url: `http://footnote:${encodeURIComponent(PROXY_PASSWORD)}@${host}`,
    tunnels,
    lines,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
