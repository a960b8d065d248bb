// A chart travels inside its card, as a data URI. Until then it waits in the ledger, under a short handle.
import { randomUUID } from "node:crypto";
import type { Message, Part } from "../../messages/message.ts";
import type { Sent } from "../../messages/platform.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { findMemo, keepMemo } from "../../ledger/teams-memos.ts";
import { withoutPicture } from "../common/fit.ts";
import type { Connection } from "./connection.ts";
import { LIMITS } from "./limits.ts";

const DATA_URI = "data:image/png;base64,";

export async function storePicture({ ledger }: Connection, png: Uint8Array, runId?: string): Promise<Sent<string>> {
  const image = await dataUriOf(Buffer.from(png), LIMITS.pictureBytes);
  if (!image) return refuse("REFUSED", "The chart has too much detail to fit in a Teams card.");
  const handle = randomUUID();
  await keepMemo(ledger, `picture ${handle}`, image, runId);
  return accept(handle);
}

/** Puts each chart's picture in place of its handle. One that is no longer kept becomes its table. */
export async function withPictures({ ledger }: Connection, message: Message): Promise<Message> {
  const fill = async (part: Part): Promise<Part[]> => {
    const image = part.kind === "chart" ? await findMemo(ledger, `picture ${part.image}`) : null;
    return image && part.kind === "chart" ? [{ ...part, image }] : withoutPicture(part);
  };
  return { ...message, parts: (await Promise.all(message.parts.map(fill))).flat() };
}

/** What `withPictures` gave, with the first small enough to count towards the card's size, and tables for the rest. */
export async function squeezed(message: Message): Promise<Message> {
  const chart = message.parts.find((part) => part.kind === "chart");
  const png = chart && Buffer.from(chart.image.slice(DATA_URI.length), "base64");
  const image = png && (await dataUriOf(png, LIMITS.squeezedPictureBytes));
  const parts = message.parts.flatMap((part) =>
    image && part === chart ? [{ ...chart, image }] : withoutPicture(part),
  );
  return { ...message, parts };
}

/** A picture within the limits goes as it was drawn. */
async function dataUriOf(png: Buffer, bytes: number): Promise<string | null> {
  const pixels = LIMITS.picturePixels;
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const fits = png.length <= bytes && Math.max(width, height) <= pixels;
  const fitted = fits ? png : await (await import("./compact-png.ts")).compactPng(png, { bytes, pixels });
  return fitted && DATA_URI + fitted.toString("base64");
}
