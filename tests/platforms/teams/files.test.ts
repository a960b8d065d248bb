import { randomBytes } from "node:crypto";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { dropFiles } from "../../../src/ledger/files.ts";
import { isServiceUrl, isUploadUrl } from "../../../src/platforms/teams/addresses.ts";
import { startTeamsServer } from "../../support/teams-server/index.ts";
import { ASKER, COLLEAGUE, personalChat } from "../../support/teams-server/tenant.ts";
import { valueOf } from "../slack/harness.ts";
import { open, PUBLIC_URL, useLedger } from "./harness.ts";

const stores = useLedger();
const CSV = Buffer.from("country,revenue\nUSA,523.06\n");

async function ready({ bytes = CSV, ...options } = {}) {
  const opened = await open(stores, options);
  const { teams, outbox, place } = opened;
  const file = await stores.store(bytes);
  const handle = valueOf(await outbox.stageFile(place, file));
  const share = (where = place) =>
    outbox.shareFile(where, { handle, file, comment: "All the rows.", recipientId: ASKER.aadObjectId, tag: "tag" });
  return { ...opened, share, chat: () => teams.answers(personalChat(ASKER)) };
}

describe("a file by consent", () => {
  it("is offered in the personal chat, uploaded in fragments once accepted, and shown", async () => {
    const bytes = randomBytes(7_000_000);
    const { teams, share, chat, deliver, question } = await ready({ bytes, publicUrl: PUBLIC_URL });
    valueOf(await share());
    expect(teams.answers(question)).toMatchObject([
      { reading: expect.stringMatching(/I sent rows\.csv to Asker\./), buttons: [] },
    ]);
    expect(chat()).toMatchObject([{ kind: "consent", reading: "rows.csv\nAll the rows." }]);

    teams.fail("upload", { status: 503 });
    expect((await deliver(teams.accept(chat()[0]))).status).toBe(200);
    await expect.poll(() => chat().map(({ kind }) => kind)).toEqual(["file"]);
    expect(teams.files().map((file) => file.bytes.equals(bytes))).toEqual([true]);
    expect([teams.calls.filter((call) => call === "upload").length, teams.violations]).toEqual([4, []]);
  });

  it("needs no note when it was asked for in the personal chat, and nothing is uploaded if it is declined", async () => {
    const { teams, outbox, place, share, chat, deliver, listener } = await ready();
    valueOf(await share(valueOf(await outbox.directChat(place, ASKER.aadObjectId))));
    expect((await deliver(teams.decline(chat()[0]))).status).toBe(200);
    await listener.close();
    expect([teams.messages.map(({ kind }) => kind), teams.files()]).toEqual([["consent"], []]);
  });

  it("is saved once when a lost reply has left two offers, and both are accepted", async () => {
    const { teams, share, chat, deliver } = await ready();
    teams.fail("send", {});
    expect((await share()).code).toBe("UNCERTAIN");
    valueOf(await share());
    for (const card of chat()) {
      await deliver(teams.accept(card));
      await expect.poll(chat).not.toContain(card);
    }
    expect([chat().map(({ kind }) => kind), teams.files().length]).toEqual([["file"], 1]);
  });

  it("is saved once when Allow is pressed twice, and each press reaches another process", async () => {
    const { teams, share, chat, deliver, listener, another } = await ready({ bytes: randomBytes(4_000_000) });
    await share();
    const other = await another();
    const [first, second] = [teams.accept(chat()[0]), teams.accept(chat()[0])];
    await Promise.all([deliver(first), teams.deliver(second, other.url)]);
    await Promise.all([listener.close(), other.listener.close()]);
    expect([chat().map(({ kind }) => kind), teams.files().length]).toEqual([["file"], 1]);
  });

  it("can be accepted again some minutes after a process died while saving it", async () => {
    const { teams, share, chat, deliver } = await ready();
    await share();
    const { file } = chat()[0].activity.attachments[0].content.acceptContext;
    await stores.ledger.query("insert into footnote.teams_memos values ($1, 'claimed', now() - interval '6 minutes')", [
      `saving ${JSON.stringify([file, "tag", ASKER.aadObjectId])}`,
    ]);
    await deliver(teams.accept(chat()[0]));
    await expect.poll(() => teams.files().length).toBe(1);
  });

  it("can be accepted again after OneDrive refused it", async () => {
    const { teams, share, chat, deliver } = await ready();
    await share();
    teams.fail("upload", { status: 507 });
    await deliver(teams.accept(chat()[0]));
    await expect.poll(() => chat().at(-1).reading).toMatch(/not saved.*507.*Allow/);
    await deliver(teams.accept(chat()[0]));
    await expect.poll(() => teams.files().length).toBe(1);
  });

  it("goes to nobody else, for no other file, to no other host, and not once it is dropped", async () => {
    const { teams, share, chat, deliver } = await ready();
    const elsewhere = await startTeamsServer();
    onTestFinished(() => elsewhere.close());
    await share();
    const [card] = chat();
    const changed = (change) => {
      const activity = teams.accept(card);
      return { ...activity, value: { ...activity.value, ...change } };
    };
    async function expectRefusal(activity, reason: RegExp) {
      const count = teams.messages.length;
      await deliver(activity);
      await expect.poll(() => teams.messages[count]?.reading).toMatch(reason);
    }
    const { acceptContext } = card.activity.attachments[0].content;
    await expectRefusal(
      teams.accept({ ...card, conversation: personalChat(COLLEAGUE) }, { from: COLLEAGUE }),
      /no longer valid/,
    );
    await expectRefusal(
      changed({ context: { ...acceptContext, file: (await stores.store(CSV)).id } }),
      /no longer valid/,
    );
    await expectRefusal(changed({ uploadInfo: elsewhere.accept(card).value.uploadInfo }), /only to OneDrive/);
    await dropFiles(stores.ledger, new Date(Date.now() + 60_000));
    await expectRefusal(teams.accept(card), /no longer stored/);
    expect([teams.files(), elsewhere.calls]).toEqual([[], []]);
  });
});

describe("where the personal chat is closed", () => {
  it("gives one link, which works unchanged and for a day", async () => {
    const { teams, share, question, url } = await ready({ publicUrl: PUBLIC_URL });
    teams.uninstalled.add(personalChat(ASKER));
    teams.fail("update", {});
    expect((await share()).code).toBe("UNCERTAIN");
    valueOf(await share());
    const [card, ...others] = teams.answers(question);
    expect([card.reading, others]).toEqual([expect.stringMatching(/24 hours\.\n\[Download rows\.csv\]/), []]);

    const link = card.buttons[0].action.url.replace(PUBLIC_URL, url);
    const response = await fetch(link);
    expect([await response.text(), response.headers.get("cache-control")]).toEqual([CSV.toString(), "no-store"]);
    for (const name of ["file", "expires", "signature"]) {
      expect((await fetch(link.replace(`${name}=`, `${name}=9`))).status).toBe(403);
    }
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 25 * 3_600_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await fetch(link)).status).toBe(410);
  });

  it("signs with the ledger's key when the bot has no password, so that another process honours the link", async () => {
    const options = { publicUrl: PUBLIC_URL, tokenFile: import.meta.filename };
    const { teams, share, question } = await ready(options);
    teams.uninstalled.add(personalChat(ASKER));
    valueOf(await share());
    const link: string = teams.answers(question)[0].buttons[0].action.url;
    const statusAtAnother = async () =>
      (await fetch(link.replace(PUBLIC_URL, (await open(stores, options)).url))).status;
    expect(await statusAtAnother()).toBe(200);
    await stores.ledger.query("update footnote.installation set signing_key = default");
    expect(await statusAtAnother()).toBe(403);
  });

  it("gives no link to a private file", async () => {
    const { teams, outbox, place, share } = await ready({ publicUrl: PUBLIC_URL });
    teams.fail("send", { status: 400, code: "BadArgument" });
    expect((await share(valueOf(await outbox.directChat(place, ASKER.aadObjectId)))).code).toBe("REFUSED");
    expect(teams.messages).toEqual([]);
  });

  it("refuses with the remedies when there is no public address", async () => {
    const { teams, share } = await ready();
    teams.uninstalled.add(personalChat(ASKER));
    expect(await share()).toMatchObject({
      code: "REFUSED",
      message: expect.stringMatching(/under Apps.*FOOTNOTE_PUBLIC_URL/),
    });
    expect(teams.messages).toEqual([]);
  });
});

it("uploads only to OneDrive, and sends its token only over HTTPS, when there is no stand-in", () => {
  const addresses = [
    "https://example-my.sharepoint.com/upload?token=1",
    "http://example-my.sharepoint.com/",
    "https://example-my.sharepoint.com:8443/",
    "https://example.sharepoint.com.example.org/",
    "https://example.sharepoint.com@example.org/",
    "nonsense",
  ];
  expect(addresses.filter((address) => isUploadUrl(address, {}))).toEqual([addresses[0]]);
  expect(["https://example.com/emea/", "http://example.com/emea/"].map((address) => isServiceUrl(address, {}))).toEqual(
    [true, false],
  );
});
