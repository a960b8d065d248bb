import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished, vi } from "vitest";
import { openTransport } from "../../src/models/transport.ts";

async function connect() {
  const server = createServer((_request, response) => response.flushHeaders());
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const transport = openTransport({}, 10, new AbortController().signal);
  onTestFinished(() => {
    transport.close();
    vi.useRealTimers();
    server.close();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const [[, sender], response] = await Promise.all([once(server, "request"), transport.fetch(url)]);
  return { transport, sender, response };
}

it("times silence, not the whole response", async () => {
  const { transport, sender, response } = await connect();
  const reader = response.body?.getReader();
  for (let beat = 0; beat < 5; beat++) {
    vi.advanceTimersByTime(9000);
    sender.write(": ping\n\n");
    await reader?.read();
  }
  expect(transport.wentSilent()).toBe(false);
  vi.advanceTimersByTime(10_000);
  expect(transport.wentSilent()).toBe(true);
  await expect(reader?.read()).rejects.toThrow("aborted");
});

it("stops reading an endless response", async () => {
  const { sender, response } = await connect();
  sender.write(Buffer.alloc(65 * 1024 * 1024));
  await expect(response.body?.pipeTo(new WritableStream())).rejects.toThrow("64 MiB");
});

it.for([
  { own: { authorization: "Bearer key" }, status: 200, arrived: [{ body: "{}", key: undefined }] },
  { own: { "x-api-key": "key" }, status: 307, arrived: [] },
])("passes no key on to the host that a redirect names: $own", async ({ own, status, arrived }) => {
  const calls: object[] = [];
  async function serve(listener: RequestListener) {
    const server = createServer(listener);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
  const location = await serve((request, response) => {
    const key = request.headers.authorization ?? request.headers["x-api-key"];
    void text(request).then((body) => response.end(String(calls.push({ body, key }))));
  });
  const url = await serve((_request, response) => response.writeHead(307, { location }).end());
  const transport = openTransport(own, 10, new AbortController().signal);
  onTestFinished(() => transport.close());
  const response = await transport.fetch(url, { method: "POST", body: "{}" });
  expect([response.status, calls]).toEqual([status, arrived]);
});
