import { z } from "zod";
import type { Inbox } from "../../messages/platform.ts";
import { findPicture } from "../../ledger/console.ts";
import type { Place } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import { serveDownload } from "./download.ts";
import { type Exchange, readBody, readQuery, Rejected, replyJson } from "./exchange.ts";
import { followThread } from "./follow-thread.ts";
import type { About, PressReply, Update } from "./protocol.ts";
import { runTimeline } from "./run-timeline.ts";
import { addressOf, placeAt, roomOf, type Seat } from "./seat.ts";
import type { Streams } from "./streams.ts";
import { takeQuestion } from "./take-question.ts";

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
const PRESS = z.strictObject({ thread: ID, button: z.string().max(200), text: z.string().optional() });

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
      const greetings = () => [Promise.resolve<Update>({ kind: "about", about }), suggestions(place)];
      await streams.serve(exchange.response, greetings, followThread(ledger, addressOf(place)));
    },

    async "POST /api/questions"(exchange) {
      await takeQuestion(await readBody(exchange, QUESTION), { ledger, inbox, seat });
      streams.wake();
      replyJson(exchange.response, {});
    },

    async "POST /api/press"(exchange) {
      const { thread, button, text } = await readBody(exchange, PRESS);
      const reply = await inbox.pressed({ place: placeAt(seat, thread), person: seat.person, buttonId: button, text });
      replyJson(exchange.response, { reply } satisfies PressReply);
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
