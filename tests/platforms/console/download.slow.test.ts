import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { openConsole } from "../../../src/platforms/console/open-console.ts";
import { placeAt } from "../../../src/platforms/console/seat.ts";
import { hasChromium, launchChromium } from "../../support/browser.ts";
import { openFileLedger } from "../../support/ledger-files.ts";

const BYTES = randomBytes(1_500_000);
const seat = { workspace: "shop", person: { id: "ada" } };
let files, outbox, server, url;

beforeAll(async () => {
  files = await openFileLedger();
  const about = { sources: [], model: null, user: null };
  const platform = await openConsole({ services: files, seat, about, suggest: async () => [] });
  outbox = platform.outbox;
  server = createServer(platform.handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  url = `http://127.0.0.1:${server.address().port}`;
});
afterAll(async () => {
  server.close().closeAllConnections();
  await files.close();
});

async function share(file, place, comment = "") {
  const { value: handle } = await outbox.stageFile(place, file);
  return outbox.shareFile(place, { handle, file, comment, recipientId: "ada", tag: file.id });
}

it("serves a file as an attachment, and only where it was shared", async () => {
  const file = await files.store(BYTES);
  const download = () => fetch(`${url}/api/file?id=${file.id}`);
  await share(file, placeAt({ ...seat, person: { id: "bo" } }, "other"));
  expect((await download()).status).toBe(404);

  await share(file, placeAt(seat, "own"));
  const response = await download();
  expect(response.headers.get("content-disposition")).toMatch(/^attachment;/);
  expect((await buffer(response.body)).equals(BYTES)).toBe(true);
});

it.skipIf(!hasChromium)("shows one link for a repeated share, which downloads", { timeout: 180_000 }, async () => {
  const file = await files.store(BYTES, { name: "Київ's orders.csv" });
  await share(file, placeAt(seat, "files"), "<b>Every</b> row.");
  await share(file, placeAt(seat, "files"), "<b>Every</b> row.");

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${url}/?thread=files`);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "1.5 MB" }).click(),
  ]);
  expect(await page.locator(".message .text").allInnerTexts()).toEqual(["<b>Every</b> row."]);
  expect(download.suggestedFilename()).toBe(file.name);
  expect((await buffer(await download.createReadStream())).equals(BYTES)).toBe(true);
});
