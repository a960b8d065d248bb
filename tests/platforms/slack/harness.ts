import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import type { Message, Part, TablePart } from "../../../src/messages/message.ts";
import type { Inbox, Pressed, Said } from "../../../src/messages/platform.ts";
import { openSlack } from "../../../src/platforms/slack/open-slack.ts";
import type { Place } from "../../../src/runs/place.ts";
import { startSlackServer } from "../../support/slack-server/index.ts";

type Options = Parameters<typeof startSlackServer>[0];

export const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

export const messageOf = (...parts: Part[]): Message => ({ summary: "The summary.", parts });
export const saying = (text: string) => messageOf({ kind: "text", text });

export function tableOf(height: number, width: number, cell = (row: number, column: number) => `r${row}c${column}`) {
  const columns = Array.from({ length: width }, (_, index) => ({
    label: `col${index}`,
    align: index ? "right" : "left",
  }));
  const rows = Array.from({ length: height }, (_, row) => columns.map((_column, column) => cell(row, column)));
  return { kind: "table", columns, rows, totalRows: height } as TablePart;
}

export function valueOf(sent) {
  if (!sent.ok) throw new Error(`${sent.code}: ${sent.message}`);
  return sent.value;
}

export async function startServer(options?: Options) {
  const slack = await startSlackServer(options);
  onTestFinished(() => slack.close());
  return slack;
}

/** The adapter against a fresh stand-in, and a question in a channel to answer under. */
export async function open(options?: Options, mode: "http" | "socket" = "http") {
  const slack = await startServer(options);
  const logged: string[] = [];
  const log = pino({ level: "trace" }, { write: (line) => void logged.push(line) });
  const { botToken, apiUrl, appToken, signingSecret } = slack;
  const adapter = await openSlack({ botToken, apiUrl, mode: { kind: mode, appToken, signingSecret } }, log);
  const { channel, ts } = slack.mention("Who led?");
  const place: Place = {
    platform: "slack",
    workspace: slack.teamId,
    channel,
    thread: ts,
    direct: false,
    shared: false,
  };

  const post = async (message = saying("Working"), where = place) => {
    const id = valueOf(await adapter.outbox.post(where, message, "tag"));
    return slack.messages.filter((each) => each.ts === id)[0];
  };
  const callsOf = (method: string) => slack.calls.filter((call) => call.method === method);
  return { slack, logged, place, post, callsOf, ...adapter };
}

/** The same, listening, with an inbox that records what it is given and whose behaviour a test may replace. */
export async function listen(mode: "http" | "socket", options?: Options) {
  const opened = await open(options, mode);
  const said: Said[] = [];
  const pressed: Pressed[] = [];
  const inbox = { respond: async (): Promise<Message | null> => null };
  const record = (list: unknown[]) => (item: unknown) => {
    list.push(item);
    return inbox.respond();
  };
  const listener = await opened.listen({
    said: record(said),
    pressed: record(pressed),
    overheard: async () => {},
  } satisfies Inbox);
  onTestFinished(() => listener.close());

  let target = "socket";
  if (listener.handler) {
    const server = createServer(listener.handler).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close().closeAllConnections());
    target = `http://127.0.0.1:${(server.address() as AddressInfo).port}/slack/events`;
  }
  const deliver = (event, how = {}) => opened.slack.deliver(event, target, { timeoutMs: 20_000, ...how });
  return { ...opened, listener, inbox, said, pressed, target, deliver };
}
