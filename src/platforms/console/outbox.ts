import { randomUUID } from "node:crypto";
import type { Outbox } from "../../messages/platform.ts";
import { accept, refuse } from "../../core/refusal.ts";
import { addEntry, addPicture, entriesTagged, replaceEntry, type ThreadAddress } from "../../ledger/console.ts";
import type { Session } from "../../ledger/session.ts";
import { unlessOutage } from "../common/unless-outage.ts";
import { fileTag } from "./download.ts";
import { LIMITS } from "./limits.ts";
import type { EntryBody } from "./protocol.ts";
import { addressOf } from "./seat.ts";

const fileEntry = ({ thread }: ThreadAddress, tag: string) => `file ${thread} ${tag}`;

/** Sending is writing to the ledger, which open pages follow. `onChange` lets them look at once. */
export function createOutbox(ledger: Session, onChange: () => void): Outbox {
  return {
    progressIntervalMs: LIMITS.progressIntervalMs,

    post: (place, message, tag) =>
      unlessOutage("UNCERTAIN", async () => {
        const id = randomUUID();
        const [runId] = tag.split("-");
        await addEntry<EntryBody>(ledger, { ...addressOf(place), id, tag, runId, body: { kind: "message", message } });
        onChange();
        return accept(id);
      }),

    update: (place, id, message) =>
      unlessOutage("UNCERTAIN", async () => {
        const body: EntryBody = { kind: "message", message };
        if (!(await replaceEntry(ledger, addressOf(place).room, id, body))) {
          return refuse("MESSAGE_GONE", "The message is no longer stored.");
        }
        onChange();
        return accept(null);
      }),

    upload: (place, { png, runId }) =>
      unlessOutage("UNCERTAIN", async () => {
        const id = randomUUID();
        await addPicture(ledger, { id, room: addressOf(place).room, png, runId });
        return accept(id);
      }),

    // The file is in the ledger already, and is served from there.
    stageFile: async (_place, file) => accept(file.id),

    shareFile: (place, { file: { id, name, bytes }, comment, tag, of }) =>
      unlessOutage("UNCERTAIN", async () => {
        const address = addressOf(place);
        const [runId] = tag.split("-");
        const body: EntryBody = { kind: "file", file: { id, name, bytes }, comment, of };
        await addEntry(ledger, { ...address, id: fileEntry(address, tag), tag: fileTag(id), runId, body });
        onChange();
        return accept(null);
      }),

    unshareFile: (place, { tag }, message) =>
      unlessOutage("RETRY", async () => {
        const address = addressOf(place);
        await replaceEntry(ledger, address.room, fileEntry(address, tag), {
          kind: "message",
          message,
        } satisfies EntryBody);
        onChange();
        return accept(null);
      }),

    find: (place, tag) => unlessOutage("RETRY", async () => accept(await entriesTagged(ledger, addressOf(place), tag))),
    // One person reads a console's thread, so it is private already, and all that they wrote there is a question.
    directChat: async (place) => accept(place),
    remarks: async () => accept([]),
  };
}
