import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { createMetrics } from "../../src/cli/metrics.ts";
import { sendNotifications } from "../../src/oversight/send-notifications.ts";
import { admit } from "../../src/runs/admission/admit.ts";
import { withCurrent } from "../../src/runs/services.ts";
import { loadRun } from "../../src/runs/stored-run.ts";
import { deepScript, plan, QUESTION, RANK } from "../kinds/deep/script.ts";
import { startServe } from "../support/command.ts";
import { startInProcess } from "../support/in-process.ts";
import { createInstallation } from "../support/installation.ts";
import { GROUPS, POLICED_SHOP } from "../support/policed-shop.ts";
import { answerSpec, claim, query, report } from "../support/shop.ts";

const MODEL = POLICED_SHOP.files["shop.model.yml"];
const withMeasure = (name: string, sql = "total") =>
  MODEL.replace("      Orders:", `      ${name}: { agg: max, sql: ${sql} }\n      Orders:`);
const ADMIN = { as: "U0ADMIN" };

let installation;
let footnote;
const metrics = createMetrics();
const path = (name: string) => join(installation.folder, name);
const logged = (text: string) => footnote.logLines.filter((line) => line.includes(text));
const sourceNow = () => withCurrent(footnote.services, async ({ sources }) => sources.get("shop").source);
const configure = (settings = {}, shop = {}) =>
  installation.configure({ settings: { groups: GROUPS, ...settings }, shop: { ...POLICED_SHOP.shop, ...shop } });

/** As an editor does: to another name, and then into place. */
function save(name: string, text: string) {
  writeFileSync(path("draft~"), text);
  renameSync(path("draft~"), path(name));
}

const scrape = () =>
  new Promise<string>((end) => metrics.route(footnote.services.ledger)(null, { writeHead: () => ({ end }) }));

/** Starts a question, and holds its model's first reply back until `finish`. */
async function inFlight(as: string) {
  let open: () => void;
  const gate = new Promise<void>((resolve) => (open = resolve));
  const script = (request) => gate.then(() => answerSpec()(request));
  const ending = footnote.ask("Who buys most?", script, { as, forModel: true });
  await expect.poll(() => installation.model.requests.length).toBe(1);
  onTestFinished(() => open());
  return { ending, finish: () => (open(), ending) };
}

beforeAll(async () => {
  installation = await createInstallation(POLICED_SHOP);
  footnote = await startInProcess(installation, { reloads: true, observer: metrics.observer });
});
afterAll(() => footnote.stop().then(installation.remove));
beforeEach(async () => {
  save("shop.model.yml", MODEL);
  configure();
  await footnote.reloadNow();
  footnote.logLines.length = 0;
});

describe("a change to the files", () => {
  it("is known to the very next question, on the same open source, with a new column and new values", async () => {
    await footnote.ask("revenue in France", [], ADMIN);
    const source = await sourceNow();
    await installation.shop.query(`alter table orders add tip numeric default 7;
      insert into customers values (9, 'Elm AS', 'Norway', null); insert into orders values (99, 9, '2025-01-01', 1, 3)`);
    onTestFinished(() =>
      installation.shop.query("delete from orders where id = 99; delete from customers where id = 9"),
    );
    save("shop.model.yml", withMeasure("Largest Tip", "tip"));

    expect((await footnote.ask("largest tip in Norway", [], ADMIN)).answer.rows).toEqual([["3"]]);
    await footnote.ask("Who buys most?", answerSpec(), { ...ADMIN, forModel: true });
    expect(installation.model.requests[0].system).toMatch(/Largest Tip/);
    expect(installation.model.requests[0].system).toMatch(/\btip\b.*numeric/);
    expect(await sourceNow()).toBe(source);
  });

  it("is followed through a swapped link, to a model file that is named before it exists", async () => {
    for (const version of ["First", "Second"]) {
      mkdirSync(path(version));
      writeFileSync(path(`${version}/model.yml`), withMeasure(`${version} Peak`));
    }
    configure({}, { semantic: "mounted.yml" });
    await expect.poll(() => logged("mounted.yml cannot be read")).toHaveLength(1);

    symlinkSync("First", path("..data"));
    symlinkSync("..data/model.yml", path("mounted.yml"));
    expect((await footnote.ask("first peak", [], ADMIN)).answer.rows).toEqual([["120.50"]]);
    symlinkSync("Second", path("..data_tmp"));
    renameSync(path("..data_tmp"), path("..data"));
    expect((await footnote.ask("second peak", [], ADMIN)).answer.rows).toEqual([["120.50"]]);
  });

  it("takes in a skill that is mended in a newly named folder, added or edited", async () => {
    function write(name: string, steps: string) {
      mkdirSync(path(`skills/${name}`), { recursive: true });
      writeFileSync(path(`skills/${name}/SKILL.md`), `---\nname: ${name}\ndescription: A review.\n---\n${steps}`);
    }
    const steps = () =>
      withCurrent(footnote.services, async ({ settings }) => settings.sources.shop.skills?.map((each) => each.steps));
    const source = await sourceNow();
    write("churn", "");
    configure({ skills: "skills" });
    expect(await steps()).toBeUndefined();
    write("churn", "Count.");
    await expect.poll(steps).toEqual(["Count."]);
    write("refunds", "Add up.");
    expect(await steps()).toEqual(["Count.", "Add up."]);
    write("churn", "Count again.");
    expect(await steps()).toEqual(["Count again.", "Add up."]);
    expect(await sourceNow()).toBe(source);
  });

  it("takes effect all at once or not at all, and a fault is told once, with its line", async () => {
    configure({ timezone: "Asia/Tokyo" });
    save("shop.model.yml", MODEL.replace("agg: sum", "agg: summ"));
    const line = MODEL.split("\n").findIndex((text) => text.includes("agg: sum")) + 1;
    const asked = await footnote.ask("revenue", [], ADMIN);
    expect([asked.answer.rows, asked.stored.run.command.timeZone]).toEqual([[["866.62"]], "UTC"]);
    save("shop.model.yml", readFileSync(path("shop.model.yml"), "utf8"));
    await footnote.services.live.refresh();
    expect(logged(`shop.model.yml:${line}: `)).toHaveLength(1);
    expect(await scrape()).toContain("footnote_settings_valid 0");

    save("shop.model.yml", MODEL);
    expect((await footnote.ask("revenue", [], ADMIN)).stored.run.command.timeZone).toBe("Asia/Tokyo");
    expect(await scrape()).toContain("footnote_settings_valid 1");
  });

  it("that is invalid is told to admins once, by two processes together, and anew after it was mended", async () => {
    const other = await startInProcess(installation, { reloads: true });
    onTestFinished(other.stop);
    const told = () =>
      installation.slack.answers("D0ADMIN", null).filter(({ reading }) => reading.includes('"Contry"'));
    const owed = async () => (await installation.ledger.query("select from footnote.bulletins")).rowCount;
    for (const times of [1, 2]) {
      save("shop.model.yml", MODEL.replace("filter: Country", "filter: Contry"));
      await expect.poll(() => other.logLines.filter((line) => line.includes("Admins are told"))).toHaveLength(times);
      await expect.poll(() => logged("Admins are told")).toHaveLength(times);
      expect(await owed()).toBe(1);
      await sendNotifications({ services: footnote.services, outboxes: footnote.outboxes });
      await expect.poll(told).toHaveLength(times);
      save("shop.model.yml", MODEL);
      await Promise.all([footnote.reloadNow(), other.reloadNow()]);
      await expect.poll(owed).toBe(0);
    }
    expect(told()[0].reading).toMatch(
      /still answer by the earlier ones.*shop\.model\.yml:\d+: "Contry" is not a field/s,
    );
  });

  it("of a large model is read in a thread, faults included, and kept while only the settings change", async () => {
    const modelNow = () => withCurrent(footnote.services, async ({ sources }) => sources.get("shop").model);
    const large = `${withMeasure("Peak")}${"# A comment.\n".repeat(2_000)}`;
    save("shop.model.yml", large);
    expect((await footnote.ask("peak", [], { as: "U0EMEA" })).answer.rows).toEqual([["101.32"]]);
    const model = await modelNow();
    configure({ timezone: "Asia/Tokyo" });
    expect(await modelNow()).toBe(model);
    save("shop.model.yml", large.replace("agg: sum", "agg: summ"));
    expect(await modelNow()).toBe(model);
    expect(logged("were not reloaded").join()).toMatch(/shop\.model\.yml:\d+: /);
  });

  it.each([
    ["emptied", () => writeFileSync(path("footnote.yml"), "")],
    ["removed", () => rmSync(path("footnote.yml"))],
    ["cut off", () => writeFileSync(path("footnote.yml"), "sources:\n  shop:\n    ur")],
  ])("leaves the old in force when the settings file is %s", async (_, spoil) => {
    spoil();
    expect((await footnote.ask("revenue", [], ADMIN)).answer.rows).toEqual([["866.62"]]);
    expect(logged("were not reloaded").join()).toMatch(/footnote\.yml:\d/);
  });

  it("never takes the valid first half of a file that is still being written", async () => {
    const policies = [];
    const { services } = footnote;
    const note = () =>
      withCurrent(services, async ({ sources }) => policies.push(sources.get("shop").model.filters.length));
    writeFileSync(path("shop.model.yml"), MODEL.slice(0, MODEL.indexOf("policies:")));
    const meanwhile = note();
    // The look has begun, and no timer can have fired.
    for (let turn = 0; turn < 20; turn++) await Promise.resolve();
    writeFileSync(path("shop.model.yml"), MODEL);
    await meanwhile;
    expect(policies).toEqual([1]);
    expect(logged("Settings reloaded")).toHaveLength(1);
  });

  it("has a new password masked in the log, and says what needs a restart", async () => {
    const url = new URL(installation.shop.readerUrl);
    url.password = "a-new-password";
    configure({ sources: { other: { url: url.href } }, worker: { concurrency: 3 } });
    await footnote.services.live.refresh();
    footnote.services.log.child({}).info("Refused a-new-password");
    expect(logged("Refused [secret]")).toHaveLength(1);
    expect(logged("take effect at the next start")).toHaveLength(1);
  });
});

describe("a run in flight", () => {
  it("keeps its model and its source, which closes when it is done", async () => {
    const close = vi.spyOn(await sourceNow(), "close");
    const run = await inFlight("U0EMEA");
    writeFileSync(path("footnote.yml"), JSON.stringify({ groups: GROUPS }));
    await footnote.reloadNow();
    expect(await withCurrent(footnote.services, async ({ sources }) => sources.get("shop"))).toBeNull();
    expect(close).not.toHaveBeenCalled();
    expect((await run.finish()).claims[0].text).toBe("Germany led with $303.96.");
    await expect.poll(() => close.mock.calls).toHaveLength(1);
  });

  it.each([
    ["a group", () => configure({ groups: { admins: GROUPS.admins } })],
    ["the source", () => configure({}, { groups: ["admins"] })],
    ["a field, to a new policy", () => save("shop.model.yml", `${MODEL}  - { mask: Revenue, unless: [admins] }\n`)],
  ])("ends without waiting for its model when its asker loses %s", async (_, change) => {
    const run = await inFlight("U0EMEA");
    change();
    await footnote.services.live.refresh();
    expect(await run.ending).toMatchObject({ status: "failed", stopReason: "rights-changed", claims: [] });
  });

  it("keeps one meaning of a measure through all the steps of a deep run", async () => {
    save("shop.model.yml", withMeasure("Peak"));
    const script = deepScript({
      plan: () => plan(RANK, { ...RANK, id: "s2", goal: "Look at the peak again", dependsOn: ["s1"] }),
      step({ step, turn, result }) {
        if (turn === 0) return [query({ projections: [{ field: "Peak" }] })];
        if (step === "s1") save("shop.model.yml", withMeasure("Peak", "2 * total"));
        return [report(claim("The peak was {Peak}.", result))];
      },
      report: () => [report(...["s1.r1", "s2.r1"].map((name) => claim(`The peak was {Peak}.`, name)))],
    });
    const { stored } = await footnote.ask(QUESTION, script, ADMIN);
    expect(["s1.r1", "s2.r1"].map((name) => stored.state.results.get(name).result.rows)).toEqual([
      [["120.50"]],
      [["120.50"]],
    ]);
    expect((await footnote.ask("peak", [], ADMIN)).answer.rows).toEqual([["241.00"]]);
  });

  it("gains nothing from a change", async () => {
    const run = await inFlight("U0EMEA");
    configure({ groups: { ...GROUPS, admins: { admin: true, members: ["U0EMEA"] } } });
    await footnote.services.live.refresh();
    expect((await run.finish()).answer.rows.map(([country]) => country)).toEqual(["Germany", "France"]);
  });
});

describe("a worker whose files come later than the bot's", () => {
  async function askNewerBot() {
    const settings = { sources: { later: { url: installation.shop.readerUrl, semantic: "later.model.yml" } } };
    writeFileSync(path("bot.yml"), readFileSync(path("footnote.yml")));
    const env = { ...installation.env, FOOTNOTE_CONFIG: path("bot.yml") };
    const bot = await startInProcess({ ...installation, env }, { workers: false, reloads: true });
    onTestFinished(bot.stop);
    save("later.model.yml", withMeasure("Peak") + `# ${Math.random()}`);
    save("bot.yml", JSON.stringify({ ...settings, groups: GROUPS }));
    const { runId } = await withCurrent(bot.services, (own) => admit(bot.question("peak", ADMIN), own));
    await expect.poll(async () => (await loadRun(bot.services.ledger, runId)).state.events.length).toBeGreaterThan(0);
    return runId;
  }

  it("waits for them, and then answers from a source that it did not know", async () => {
    const runId = await askNewerBot();
    await expect.poll(() => logged("waits for newer settings")).toHaveLength(1);
    save("footnote.yml", readFileSync(path("bot.yml"), "utf8"));
    expect((await footnote.ended(runId)).answer.rows).toEqual([["120.50"]]);
  });

  it("stops waiting after a while", async () => {
    const runId = await askNewerBot();
    footnote.clock.aheadMs = 91_000;
    onTestFinished(() => void (footnote.clock.aheadMs = 0));
    expect((await footnote.ended(runId)).text).toContain("The source “later” is no longer in the settings.");
  });
});

it("reloads `serve` on SIGHUP, which does not end it", async () => {
  const serve = await startServe(installation.env, "bot");
  onTestFinished(() => serve.stop().then(() => {}));
  serve.child.kill("SIGHUP");
  await serve.printed(/Settings reloaded/);
  expect(await (await fetch(`${serve.url}/metrics`)).text()).toContain('footnote_reloads_total{outcome="applied"} 1');
});
