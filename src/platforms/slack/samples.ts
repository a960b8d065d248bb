// The sample that `footnote doctor --channel` posts is on no ledger. Its tag names its files, so Slack alone knows it.
import type { Message } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Sent } from "../../messages/platform.ts";
import { accept } from "../../core/refusal.ts";
import type { Place } from "../../runs/place.ts";
import type { Connection } from "./connection.ts";
import { listTagged } from "./history.ts";
import { deleteFile, deleteMessage, unshareFile } from "./take-back.ts";

export const SAMPLE_BUTTON = { test: "sample:test", remove: "sample:remove" } as const;

export function sampleTag(picture: string, file: string): string {
  return `sample ${picture} ${file}`;
}

export function isSampleButton(id: string): boolean {
  return id.startsWith("sample:");
}

export function topLevelOf({ self }: Connection, channel: string): Place {
  return { platform: "slack", workspace: self.teamId, channel, thread: null, direct: false, shared: false };
}

/** Anyone may press these: they read nothing, and remove nothing but samples. */
export async function pressSample(connection: Connection, channel: string, buttonId: string): Promise<Message> {
  if (buttonId !== SAMPLE_BUTTON.remove)
    return plainMessage("Buttons work: Footnote got your press, and this is its reply.");
  const removed = await removeSamples(connection, channel);
  if (!removed.ok) return plainMessage(`The sample was not removed. ${removed.message}`);
  return plainMessage(
    removed.value > 0 ? "The sample is removed." : "I found no sample among the latest messages here.",
  );
}

/** Removes every sample in a channel with its files, and counts them. The message goes last, so it can be tried again. */
export async function removeSamples(connection: Connection, channel: string): Promise<Sent<number>> {
  const { api } = connection;
  const place = topLevelOf(connection, channel);
  const tagged = await listTagged(connection, place);
  if (!tagged.ok) return tagged;
  const samples = tagged.value.filter(({ tag }) => tag.startsWith("sample "));
  for (const { ts, tag } of samples) {
    const [, picture = "", file = ""] = tag.split(" ");
    const remove = (message: string) => deleteMessage(api, place, message);
    const steps = [
      () => unshareFile(api, { ...place, thread: ts }, file, remove),
      () => deleteFile(api, picture),
      () => remove(ts),
    ];
    for (const step of steps) {
      const done = await step();
      if (!done.ok) return done;
    }
  }
  return accept(samples.length);
}
