import { z } from "zod";
import { visibilityOf } from "../../access/history.ts";
import { shorten } from "../../core/text.ts";
import { MOST_FILE_BYTES, TOO_LARGE } from "../../files/limits.ts";
import { addEntry, findPicture, replaceEntry } from "../../ledger/console.ts";
import type { Session } from "../../ledger/session.ts";
import type { Message } from "../../messages/message.ts";
import type { Inbox } from "../../messages/platform.ts";
import { describeEvent } from "../../messages/timeline.ts";
import { duration } from "../../messages/wording.ts";
import { LONGEST_QUESTION } from "../../runs/admission/screen-question.ts";
import type { GivenAttachment } from "../../runs/attachments/attachment.ts";
import type { Place } from "../../runs/place.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import type { Services } from "../../runs/services.ts";
import { asPastRun, loadRun } from "../../runs/stored-run.ts";
import { serveDownload } from "./download.ts";
import { type Exchange, readBody, readQuery, Rejected, replyJson } from "./exchange.ts";
import { followThread } from "./follow-thread.ts";
import { LIMITS } from "./limits.ts";
import type { About, EntryBody, Home, PressReply, Timeline, Update } from "./protocol.ts";
import { addressOf, placeAt, roomOf, type Seat } from "./seat.ts";
import type { Streams } from "./streams.ts";

export interface Desk {
  readonly services: Services;
  readonly inbox: Inbox;
  readonly seat: Seat;
  readonly about: About;
  /** Questions worth offering in a thread. */
  suggest(place: Place): Promise<readonly string[]>;
}

const ID = z.string().regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, hyphens or underscores");
const FILE_ID = z.string().regex(/^[ -~]{1,200}$/, "must be 1 to 200 printable characters");
const QUESTION = z.strictObject({ id: ID, thread: ID, text: z.string() });
const UPLOAD = z.strictObject({
  name: z.string().min(1).max(255),
  bytes: z.int().min(0),
  base64: z.string().optional(),
});
const WITH_FILES = QUESTION.extend({ files: z.array(UPLOAD).max(100) });
const PRESS = z.strictObject({
  thread: ID,
  button: z.string().max(200),
  text: z.string().optional(),
  values: z.record(z.string(), z.string()).optional(),
  /** The entry that the button is in. */
  entry: FILE_ID.optional(),
  /** The label of a choice, which then stands in the thread as if it had been typed. */
  said: z.string().optional(),
});
const REPLY = ":reply";

/** The page's API, by `METHOD /path`. */
export function apiRoutes(desk: Desk, streams: Streams): Record<string, (exchange: Exchange) => Promise<void>> {
  const { services, inbox, seat, about } = desk;
  const { ledger, log } = services;

  async function suggestions(place: Place): Promise<Update> {
    const questions = await desk.suggest(place).catch((err: unknown) => {
      log.warn({ err }, "No questions could be suggested");
      return [];
    });
    return { kind: "suggestions", questions };
  }

  return {
    async "GET /api/events"(exchange) {
      const place = placeAt(seat, readQuery(exchange, z.object({ thread: ID })).thread);
      const greetings = () => [
        Promise.resolve<Update>({ kind: "about", about, longestQuestion: LONGEST_QUESTION }),
        suggestions(place),
      ];
      await streams.serve(exchange.response, greetings, followThread(ledger, addressOf(place), seat.person.id));
    },

    async "POST /api/questions"(exchange) {
      await takeQuestion(await readBody(exchange, QUESTION), { ledger, inbox, seat });
      streams.wake();
      replyJson(exchange.response, {});
    },

    async "POST /api/questions-with-files"(exchange) {
      await takeQuestion(await readBody(exchange, WITH_FILES, LIMITS.uploadBytes), { ledger, inbox, seat });
      streams.wake();
      replyJson(exchange.response, {});
    },

    async "POST /api/press"(exchange) {
      const reply = await takePress(await readBody(exchange, PRESS), { ledger, inbox, seat });
      streams.wake();
      replyJson(exchange.response, { reply } satisfies PressReply);
    },

    async "GET /api/home"(exchange) {
      const visit = { place: placeAt(seat, null), person: seat.person };
      replyJson(exchange.response, (await inbox.home(visit, exchange.query.has("patient"))) satisfies Home);
    },

    async "GET /api/timeline"(exchange) {
      replyJson(exchange.response, await runTimeline(readQuery(exchange, z.object({ run: ID })).run, seat, services));
    },

    async "GET /api/file"(exchange) {
      const { id } = readQuery(exchange, z.object({ id: FILE_ID }));
      await serveDownload(ledger, roomOf(seat), id, exchange.response);
    },

    async "GET /api/picture"(exchange) {
      const png = await findPicture(ledger, roomOf(seat), readQuery(exchange, z.object({ id: ID })).id);
      if (!png) throw new Rejected(404, "That picture is not stored.");
      exchange.response.writeHead(200, { "content-type": "image/png" }).end(png);
    },
  };
}

/** The ledger may hold runs from Slack too, so only a run that was asked from this seat is found. */
async function runTimeline(
  runId: string,
  seat: Seat,
  services: Services<"settings" | "ledger" | "sources">,
): Promise<Timeline> {
  const stored = await loadRun(services.ledger, runId);
  const place = stored?.run.command.place;
  if (!stored || place?.platform !== "console" || addressOf(place).room !== roomOf(seat)) {
    throw new Rejected(404, "That run is not stored, or was not asked here.");
  }
  const { source, now } = stored.run.command;
  if (visibilityOf(viewerOf(seat.person, source, services), asPastRun(stored)) !== "all") {
    throw new Rejected(403, "That run was made with access that you do not have now. Ask the question again.");
  }
  const { events } = stored.state;
  const shown = stored.run.withdrawn ? events.filter(({ type }) => type === "retracted" || type === "erased") : events;
  const steps = shown.map((event) => ({
    after: duration(Date.parse(event.at) - Date.parse(now)),
    text: describeEvent(event),
  }));
  return { runId, steps };
}

interface TypedQuestion {
  /** Chosen by the page, and the same each time that it sends this question. */
  readonly id: string;
  readonly thread: string;
  readonly text: string;
  readonly files?: readonly z.infer<typeof UPLOAD>[];
}

/**
 * The question is stored before the inbox hears it, so that it stands above its answer. Every step can be repeated,
 * and a repeat goes by what was stored first.
 */
export async function takeQuestion(
  typed: TypedQuestion,
  { ledger, inbox, seat }: { ledger: Session; inbox: Inbox; seat: Seat },
): Promise<void> {
  const room = roomOf(seat);
  const { id, files } = typed;
  const { thread, body } = await addEntry<EntryBody>(ledger, {
    room,
    id,
    thread: typed.thread,
    title: titleOf(typed.text || (files?.[0]?.name ?? "")),
    body: { kind: "question", text: typed.text, received: false, files: files?.map(({ name }) => name) },
  });
  if (body.kind !== "question" || body.received) return;

  const message = await inbox.said({
    place: placeAt(seat, thread),
    person: seat.person,
    messageId: id,
    text: body.text,
    ...(body.files && { attachments: body.files.map((name, index) => attachmentOf(name, files?.[index])) }),
  });
  if (message) await addEntry<EntryBody>(ledger, { room, id: id + REPLY, thread, body: { kind: "message", message } });
  await replaceEntry(ledger, room, id, { ...body, received: true } satisfies EntryBody);
}

/** The page leaves out what is past the limit, and has lost the files if it was loaded again. */
function attachmentOf(name: string, { bytes = 0, base64 }: Partial<z.infer<typeof UPLOAD>> = {}): GivenAttachment {
  if (base64 !== undefined) return { name, bytes, data: Buffer.from(base64, "base64") };
  return { name, cause: bytes > MOST_FILE_BYTES ? TOO_LARGE : "It did not arrive. Attach it again, on its own." };
}

async function takePress(
  { thread, button, text, values, entry, said }: z.infer<typeof PRESS>,
  { ledger, inbox, seat }: { ledger: Session; inbox: Inbox; seat: Seat },
): Promise<Message | null> {
  const room = roomOf(seat);
  if (said !== undefined) {
    const body: EntryBody = { kind: "question", text: said, received: true };
    await addEntry(ledger, { room, id: `chose ${JSON.stringify(button)}`, thread, title: titleOf(said), body });
  }
  const message = await inbox.pressed({
    place: placeAt(seat, thread),
    person: seat.person,
    buttonId: button,
    text,
    values,
  });
  if (message?.replaces && entry?.endsWith(REPLY))
    await replaceEntry(ledger, room, entry, { kind: "message", message } satisfies EntryBody);
  return message;
}

function titleOf(text: string): string {
  return shorten(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), LIMITS.titleLength) || "Empty question";
}
