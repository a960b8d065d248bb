import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { plainMessage } from "../../../src/messages/plain-message.ts";
import { createLog } from "../../../src/config/log.ts";
import { findPicture, forgetConsoleBefore } from "../../../src/ledger/console.ts";
import { openLedger } from "../../../src/ledger/ledger.ts";
import { followThread } from "../../../src/platforms/console/follow-thread.ts";
import { createOutbox } from "../../../src/platforms/console/outbox.ts";
import { addressOf, placeAt, roomOf } from "../../../src/platforms/console/seat.ts";
import { takeQuestion } from "../../../src/platforms/console/routes.ts";
import { createDatabase } from "../../support/postgres.ts";

const log = createLog({ level: "silent", secrets: [] });
const seat = { workspace: "shop", person: { id: "ada" } };
const image = { png: Uint8Array.of(137, 80, 0, 255), title: "", alt: "" };
let database, ledger, outbox;

beforeAll(async () => {
  database = await createDatabase();
  ledger = await openLedger(database.url, log);
  outbox = createOutbox(ledger, () => {});
});
afterAll(() => ledger.close().then(database.drop));

const follow = (place) => followThread(ledger, addressOf(place));
const shown = async (place) => (await follow(place)()).find(({ kind }) => kind === "entries");

describe("the console's outbox", () => {
  it("finds a post by its tag, in its own thread only", async () => {
    const posted = await outbox.post(placeAt(seat, "tags"), plainMessage("One"), "tag");
    expect(await outbox.find(placeAt(seat, "tags"), "tag", new Date(0))).toEqual({ ok: true, value: [posted.value] });
    expect(await outbox.find(placeAt(seat, "tags"), "other", new Date(0))).toEqual({ ok: true, value: [] });
    expect(await outbox.find(placeAt(seat, "other"), "tag", new Date(0))).toEqual({ ok: true, value: [] });
  });

  it("updates in place, keeping a NUL and half an emoji, and sends a follower only what changed", async () => {
    const place = placeAt(seat, "updates");
    const first = await outbox.post(place, plainMessage("One"), "a");
    const second = await outbox.post(place, plainMessage("Two"), "b");
    const changes = follow(place);
    await changes();
    expect(await changes()).toEqual([]);

    const message = plainMessage("a\0b\uD83D");
    await outbox.update(place, first.value, message, "final");
    const changed = [{ id: first.value, runId: null, kind: "message", message }];
    expect(await changes()).toEqual([{ kind: "entries", order: [first.value, second.value], changed, cut: false }]);
  });

  it("lets no other seat read or change what it stored", async () => {
    const posted = await outbox.post(placeAt(seat, "own"), plainMessage("Mine"), "a");
    const picture = await outbox.upload(placeAt(seat, "own"), image);
    expect(await findPicture(ledger, roomOf(seat), picture.value)).toEqual(Buffer.from(image.png));
    for (const other of [
      { ...seat, workspace: "crm" },
      { ...seat, person: { id: "bo" } },
    ]) {
      const place = placeAt(other, "own");
      expect((await shown(place)).order).toEqual([]);
      expect(await findPicture(ledger, roomOf(other), picture.value)).toBeNull();
      expect((await outbox.update(place, posted.value, plainMessage("Ours"), "final")).code).toBe("MESSAGE_GONE");
    }
  });

  it("reports an unreachable ledger as a fault, and a follower is told once", async () => {
    const closed = await openLedger(database.url, log);
    await closed.close();
    const [cutOff, place] = [createOutbox(closed, () => {}), placeAt(seat, "outage")];
    expect((await cutOff.post(place, plainMessage("One"), "a")).code).toBe("UNCERTAIN");
    expect((await cutOff.find(place, "a", new Date(0))).code).toBe("RETRY");

    let session = closed;
    const changes = followThread({ query: (...input) => session.query(...input) }, addressOf(place));
    expect(await changes()).toEqual([{ kind: "trouble", message: expect.stringContaining("unavailable") }]);
    expect(await changes()).toEqual([]);
    session = ledger;
    expect(await changes()).toContainEqual({ kind: "trouble", message: null });
  });

  it("shows the latest 200 entries of a long thread, and says that there are more", async () => {
    const place = placeAt(seat, "long");
    for (let number = 1; number <= 201; number++) await outbox.post(place, plainMessage(`${number}`), `${number}`);
    const { changed, cut } = await shown(place);
    expect([changed.length, changed[0].message.summary, cut]).toEqual([200, "2", true]);
  });
});

describe("a question", () => {
  it("stays unreceived when the inbox fails, and a resend asks what was stored", async () => {
    const typed = { id: "q1", thread: "resend", text: "first\0 words" };
    const failing = { said: () => Promise.reject(new Error("down")) };
    await expect(takeQuestion(typed, { ledger, seat, inbox: failing })).rejects.toThrow("down");
    expect((await shown(placeAt(seat, "resend"))).changed).toMatchObject([{ received: false }]);

    const heard = [];
    const inbox = { said: async (said) => heard.push(said) && plainMessage("A reply") };
    await takeQuestion({ id: "q1", thread: "elsewhere", text: "other words" }, { ledger, seat, inbox });
    expect(heard).toMatchObject([{ messageId: "q1", text: typed.text, place: { thread: "resend" } }]);
    expect((await shown(placeAt(seat, "resend"))).changed).toMatchObject([
      { text: typed.text, received: true },
      { message: { summary: "A reply" } },
    ]);
  });
});

describe("forgetting", () => {
  it("deletes messages and pictures from before the cutoff, and keeps the rest", async () => {
    const place = placeAt(seat, "aging");
    const old = [await outbox.post(place, plainMessage("Old"), "a"), await outbox.upload(place, image)];
    const fresh = [await outbox.post(place, plainMessage("New"), "b"), await outbox.upload(place, image)];
    await ledger.query("update footnote.console_entries set at = '2020-01-01' where id = $1", [old[0].value]);
    await ledger.query("update footnote.console_pictures set at = '2020-01-01' where id = $1", [old[1].value]);

    expect(await forgetConsoleBefore(ledger, new Date("2021-01-01"))).toBe(2);
    expect((await shown(place)).order).toEqual([fresh[0].value]);
    expect(await findPicture(ledger, roomOf(seat), old[1].value)).toBeNull();
    expect(await findPicture(ledger, roomOf(seat), fresh[1].value)).not.toBeNull();
  });
});
