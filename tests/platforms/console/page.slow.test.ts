import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { hasChromium, launchChromium } from "../../support/browser.ts";
import { startDemo } from "../../support/demo.ts";
import { createInstallation } from "../../support/installation.ts";
import { answerRevenue, claim, present, read, report, revenueScript } from "../../support/shop.ts";

const MARKUP = '<img src="/x" onerror="alert()"><b>bold</b>';

describe.skipIf(!hasChromium)("the console in Chromium", { timeout: 180_000 }, () => {
  let installation, demo, browser, page, mishaps;

  beforeAll(async () => {
    installation = await createInstallation({ sql: `create table tags as select '${MARKUP}' as tag;` });
    [demo, browser] = await Promise.all([startDemo(installation.env), launchChromium()]);
  });
  afterAll(async () => {
    await Promise.all([browser.close(), demo.stop()]);
    await installation.remove();
  });
  beforeEach(async () => {
    installation.model.setScript(answerRevenue());
    page = await browser.newPage();
    mishaps = [];
    page.on("pageerror", (error) => mishaps.push(error.message));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && mishaps.push(line.text()));
    page.on("request", (request) => request.url().startsWith(demo.url) || mishaps.push(request.url()));
    await page.goto(demo.url);
    await page.getByRole("heading", { name: "Ask your data a question" }).waitFor();
  });
  afterEach(async () => {
    await page.close();
    if (mishaps.length > 0) throw new Error(mishaps.join("\n"));
  });

  const button = (name) => page.getByRole("button", { name, exact: true });
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  const expectText = (selector, text) => expect.poll(() => page.locator(selector).last().innerText()).toContain(text);
  async function ask(text) {
    await page.getByRole("textbox").fill(text);
    await page.keyboard.press("Enter");
  }
  async function tabBackTo(name) {
    for (let presses = 0; presses < 12 && (await focused()) !== name; presses++) await page.keyboard.press("Shift+Tab");
    expect(await focused()).toBe(name);
    expect(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle)).toBe("solid");
  }

  it("takes a question to its chart, footnote, work and timeline from the keyboard alone", async () => {
    await page.keyboard.type("Who leads");
    await page.keyboard.press("Shift+Enter");
    await page.keyboard.type("the field?");
    await page.keyboard.press("Enter");
    await expectText(".claims", "USA led with 523.06.");
    expect(await page.locator(".bubble").innerText()).toBe("Who leads\nthe field?");
    expect(await page.getByRole("status").textContent()).toBe("USA led with 523.06.");
    await expect.poll(() => page.locator(".chart img").evaluate((image) => image.naturalWidth)).toBe(1_200);

    await tabBackTo("Timeline");
    await page.keyboard.press("Enter");
    await expectText(".timeline", "Ended as answered");
    await tabBackTo("Show work");
    await page.keyboard.press("Space");
    await expectText(".reply", "sum(o.total) as revenue");
    await page.keyboard.press("Space");
    expect(await page.locator(".reply").isHidden()).toBe(true);
    await tabBackTo("Show as table");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("row").last().innerText()).toMatch(/France\s+39.60/);
    await tabBackTo("Footnote 1");
    await page.keyboard.press("Enter");
    await expectText(".reply", "[1] 3 rows from ");
  });

  it("keeps threads apart through the sidebar, Back and a reload", async () => {
    await ask("The first thread");
    await button("Show work").waitFor();
    await page.getByRole("link", { name: "New thread" }).click();
    await ask("The second thread");
    await button("Show work").waitFor();
    expect(await page.locator(".bubble").allInnerTexts()).toEqual(["The second thread"]);

    await page.getByRole("link", { name: "The first thread" }).click();
    await expectText(".bubble", "The first thread");
    await page.goBack();
    await expectText(".bubble", "The second thread");
    await page.reload();
    await expectText(".claims", "USA led");
    expect(await page.locator("#threads [aria-current]").innerText()).toBe("The second thread");
  });

  it("shows progress without taking the focus from Stop, and stops", async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    installation.model.setScript(({ turn }) => (turn === 0 ? released.then(() => revenueScript()[0]) : { hang: true }));
    await ask("Take your time");
    await button("Stop").focus();
    release();
    await expectText(".progress", "Working out the answer");
    await page.keyboard.press("Enter");
    await expectText(".notice", "Stopped by you.");
    expect([await focused(), await button("Stop").count()]).toEqual(["Question", 0]);
  });

  it("answers the option that is pressed", async () => {
    const input = { reason: "ambiguous", message: "Best by what?", options: ["Most revenue", "Most orders"] };
    installation.model.setScript([[{ name: "decline", input }]]);
    await ask("Who is best?");
    await button("Most revenue").waitFor();
    installation.model.setScript(answerRevenue());
    await button("Most revenue").click();
    await expectText(".claims", "USA led");
    expect(installation.model.requests.at(-1).firstUserText).toContain("Most revenue");
    expect([await page.locator(".bubble").allInnerTexts(), await focused()]).toEqual([
      ["Who is best?", "Most revenue"],
      "Question",
    ]);
  });

  it("puts a file under its own answer, keeps a thumb through a reload, and keeps a question that is too long", async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    await ask("The first");
    await button("Show work").waitFor();
    await ask("The second");
    await button("Show work").nth(1).waitFor();
    await button("Thumbs up").first().click();
    await button("Download CSV").first().click();
    await page.locator(".download").waitFor();
    await page.reload();
    await expectText(".message:has(.download) + .question", "The second");
    await expect.poll(() => button("Thumbs up").first().getAttribute("aria-pressed")).toBe("true");

    await button("Show work").last().click();
    expect(await page.locator("pre").evaluate((code) => code.scrollHeight - code.clientHeight)).toBe(0);
    const heights = await page.$$eval(".message button", (all) => all.map((each) => each.offsetHeight));
    expect(Math.min(...heights)).toBeGreaterThanOrEqual(40);
    await ask("x".repeat(4_001));
    await expectText("#too-long", "4,001 characters");
    expect(await page.getByRole("textbox").inputValue()).toHaveLength(4_001);
  });

  it("marks and raises the thread that a digest is posted in, and links to it from Home", async () => {
    await ask("every day at 9am: who leads?");
    await button("Confirm").click();
    await expectText(".list", "The digest is set");
    await page.getByRole("link", { name: "New thread" }).click();
    await ask("my schedules");
    await button("Run now").click();
    await expect.poll(() => page.locator("#threads a").first().innerText()).toBe("New every day at 9am: who leads?");

    await page.getByRole("link", { name: "Home" }).click();
    await page.getByRole("link", { name: "Open its thread" }).click();
    await expectText(".claims", "USA led");
    expect(await page.locator("#threads .new").count()).toBe(0);
  });

  it("keeps markup inert, and scrolls a big table inside a phone's width", async () => {
    const sql = `select tag, repeat('w', 200) as wide, n from tags, generate_series(1, 250) n`;
    installation.model.setScript([[read(sql)], [present(), report(claim("These are the tags."))]]);
    await page.setViewportSize({ width: 360, height: 700 });
    await ask(MARKUP);
    await expectText(".table figcaption", "The first 200 of 250 rows.");
    for (const selector of [".bubble", "td", "h1"])
      expect(await page.locator(selector).first().innerText()).toBe(MARKUP);
    expect(await page.locator("main img").count()).toBe(0);
    const alignment = await page.$$eval("tbody tr:first-child td", (cells) =>
      cells.map((cell) => getComputedStyle(cell).textAlign),
    );
    expect(alignment).toEqual(["left", "left", "right"]);
    const overflows = await page.$$eval("html, #scroller, .scrolls", (boxes) =>
      boxes.map((box) => box.scrollWidth > box.clientWidth),
    );
    expect(overflows).toEqual([false, false, true]);

    expect(await page.getByRole("navigation").isVisible()).toBe(false);
    await button("Threads").click();
    expect(await page.locator("#threads [aria-current]").innerText()).toBe(MARKUP);
    await page.keyboard.press("Escape");
    expect(await page.getByRole("textbox").isVisible()).toBe(true);
  });

  it("shows a number that the finding leaves out as a headline, in light and in dark", async () => {
    const count = read("select count(*) as orders from orders");
    installation.model.setScript([[count], [present(), report(claim("Orders are few."))]]);
    await ask("Count them");
    await expectText(".headline", "10");
    const colour = () => page.locator(".headline b").evaluate((value) => getComputedStyle(value).color);
    expect(await colour()).toBe("rgb(26, 29, 33)");
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await colour()).toBe("rgb(232, 234, 238)");
  });

  it("shows the rows when the picture cannot be loaded", async () => {
    await page.route("**/api/picture*", (route) => route.abort());
    await ask("Who leads, unseen?");
    await expectText(".chart", "could not be loaded");
    expect(await page.getByRole("cell", { name: "523.06" }).isVisible()).toBe(true);
  });

  it("says when the demo has gone, reconnects, and sends the question again", async () => {
    await demo.stop();
    await expectText("#banner", "The connection is lost");
    await ask("Anyone there?");
    await expectText(".unsent", "cannot be reached");

    demo = await startDemo(installation.env, "--port", demo.port);
    await expect.poll(() => page.locator("#banner").innerText()).toBe("");
    await button("Send again").click();
    await expectText(".claims", "USA led");
    expect(await page.locator(".question").allInnerTexts()).toEqual(["Anyone there?"]);
  });
});
