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

/** Puts the picture in place of the first chart's handle. Any further chart, for which there is no room, becomes its table. */
export async function withPicture({ ledger }: Connection, message: Message): Promise<Message> {
  const chart = message.parts.find((part) => part.kind === "chart");
  const image = chart ? await findMemo(ledger, `picture ${chart.image}`) : null;
  const parts = message.parts.flatMap((part): Part[] =>
    image && part === chart ? [{ ...chart, image }] : withoutPicture(part),
  );
  return { ...message, parts };
}

/** What `withPicture` gave, with the picture small enough to count towards the card's size, or else as its table. */
export async function squeezed(message: Message): Promise<Message> {
  const squeeze = async (part: Part): Promise<Part[]> => {
    if (part.kind !== "chart") return [part];
    const image = await dataUriOf(
      Buffer.from(part.image.slice(DATA_URI.length), "base64"),
      LIMITS.squeezedPictureBytes,
    );
    return image ? [{ ...part, image }] : withoutPicture(part);
  };
  return { ...message, parts: (await Promise.all(message.parts.map(squeeze))).flat() };
}

/** A picture within the limits goes as it was drawn. */
async function dataUriOf(png: Buffer, bytes: number): Promise<string | null> {
  const pixels = LIMITS.picturePixels;
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const fits = png.length <= bytes && Math.max(width, height) <= pixels;
  const fitted = fits ? png : await (await import("./compact-png.ts")).compactPng(png, { bytes, pixels });
  return fitted && DATA_URI + fitted.toString("base64");
}
