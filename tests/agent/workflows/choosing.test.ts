import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { admit } from "../../../src/runs/admission/admit.ts";
import { asPastRun } from "../../../src/runs/stored-run.ts";
import { labelsOf, linesOf, sceneOf } from "../../kinds/hand-over/scene.ts";
import { startFootnote, startInProcess } from "../../support/in-process.ts";
import { createInstallation } from "../../support/installation.ts";
import { GROUPS, POLICED_SHOP } from "../../support/policed-shop.ts";
import { claim, firstResultOf, read, report, REVENUE_SQL, SHOP_MODEL } from "../../support/shop.ts";
import { afterSwitch, call, draft, planOf, reading, recommend, switchTo } from "./script.ts";

const KEPT = report(claim("Totals are kept in orders.total.", "schema"));
const DECLINE = call("decline", { reason: "not_in_data", message: "I cannot do that here." });
const CALM = [[reading("locks")], [report(claim("No session is waiting for a lock."))]];
const ADMIN = { as: "U0ADMIN" };

describe("on an open source", () => {
  let scene;
  beforeAll(async () => {
    const footnote = await startFootnote({
      files: { "shop.model.yml": SHOP_MODEL },
      shop: { semantic: "shop.model.yml", cleared: ["C0CLEARED"] },
      settings: { groups: GROUPS },
      slack: POLICED_SHOP.slack,
    });
    scene = sceneOf(footnote);
  });
  afterAll(() => scene.close());

  it("switches once, to a fresh transcript, keeping what was spent", async () => {
    const before = [[read(REVENUE_SQL)], [switchTo("investigation"), read("select 1")]];
    const run = await scene.ask("Where are totals kept?", afterSwitch(before, [[switchTo("plan")], [KEPT]]));
    expect(run).toMatchObject({
      status: "answered",
      workflow: "investigation",
      verdict: "investigation/1",
      codes: [null, null, "TOOL_UNKNOWN", null],
      usage: { modelCalls: 4, statements: 1 },
    });
    const fresh = scene.model.requests[2];
    expect([fresh.turn, firstResultOf(fresh), fresh.text.includes("523.06")]).toEqual([0, "r2", false]);

    await scene.ask("Where are totals kept?", [[KEPT]], { ...ADMIN, workflow: "investigation" });
    const [chosen] = scene.model.requests;
    expect(JSON.stringify([chosen.system, chosen.tools])).toBe(JSON.stringify([fresh.system, fresh.tools]));
  });

  it("holds a switched run to its new ceilings, counting the turns before", async () => {
    const look = (turn: number) => [call("inspect_schema", { search: `orders ${turn}` })];
    const looks = Array.from({ length: 12 }, (_, turn) => look(turn));
    const run = await scene.ask("Write me some SQL", afterSwitch([...looks.slice(0, 8), [switchTo("plan")]], looks));
    expect(run).toMatchObject({ stopReason: "turns", usage: { modelCalls: 12 } });
    expect(run.text).toContain("limit of 12 turns");

    const late = await scene.ask("Write me some SQL", [...looks.slice(0, 9), [switchTo("plan")], [DECLINE]]);
    expect([late.workflow, late.codes.at(-2)]).toEqual(["data-analysis", "SWITCH_TOO_LATE"]);
  });

  it("tries the plain-question reader only for data analysis", async () => {
    expect((await scene.ask("revenue by country", [])).usage.modelCalls).toBe(0);
    const run = await scene.ask("plan: revenue by country", [[draft(REVENUE_SQL), KEPT]]);
    expect(run).toMatchObject({ workflow: "plan", usage: { modelCalls: 1, statements: 0 } });
  });

  it("keeps operations to admins, at admission and at a switch, under one prefix", async () => {
    expect(await scene.ask("ops: locks?", [])).toMatchObject({
      stopReason: "refused",
      message: expect.stringContaining("admins only"),
    });
    const script = afterSwitch([[switchTo("operations")], [DECLINE]], CALM);
    expect((await scene.ask("Is anything stuck?", script)).codes).toEqual(["WORKFLOW_NEEDS_ADMIN", null]);
    const [{ system, tools }] = scene.model.requests;
    expect(await scene.ask("Is anything stuck?", script, ADMIN)).toMatchObject({
      workflow: "operations",
      audience: "asker",
    });
    expect(scene.model.requests[0]).toMatchObject({ system, tools });
  });

  it("sends operations to the asker alone, unless the channel is cleared", async () => {
    const { message } = await scene.asks("ops: locks?", CALM, { user: "U0ADMIN" });
    expect(JSON.stringify(message)).not.toContain("No session");
    expect(scene.directChat("U0ADMIN").messages().at(-1).reading).toContain("No session is waiting");
    const cleared = await scene.asks("ops: locks?", CALM, { user: "U0ADMIN", channel: "C0CLEARED" });
    expect(cleared.message.reading).toMatch(/No session is waiting.*shop · operations/s);
  });

  it("gives the rows of a reading to admins alone, even in a cleared channel", async () => {
    const script = [[reading("health")], [report(claim("There were {deadlocks} deadlocks."))]];
    const { message } = await scene.asks("ops: health?", script, { user: "U0ADMIN", channel: "C0CLEARED" });
    expect(await scene.isRefused(message, "Download CSV", "U0ASKER")).toContain("Only an admin");
    await scene.presses(message, "Download CSV", "U0ADMIN");
    expect(scene.directChat("U0ADMIN").files()).toHaveLength(1);
  });

  it("mends a statement as Slack delivers it, and offers no way to run an index", async () => {
    const pasted =
      "optimize: ```select <http://o.id|o.id>\u00a0from orders o where o.total &gt; 5 and o.placed_on &lt; ‘2025-02-01’```";
    const script = ({ turn, firstUserText }) =>
      [
        [planOf(/<data kind="sql">\n(.*)\n/.exec(firstUserText)[1])],
        [recommend("index", "create index on orders (placed_on)", "r1"), report(claim("It reads all of orders."))],
      ][turn];
    const { message } = await scene.asks(pasted, script);
    expect((await scene.eventsOfLatest("read-started")).sql).toBe(
      "select o.id from orders o where o.total > 5 and o.placed_on < '2025-02-01'",
    );
    expect(message.reading).toContain("create index on orders (placed_on)");
    expect(labelsOf(message)).toEqual(["Show work"]);
  });

  it("refuses auto-run for a workflow that presents no rows", async () => {
    const question = scene.question("auto-run: investigation: where are totals?");
    const place = { ...question.place, platform: "slack", workspace: "T0", channel: "C0CLEARED", thread: null };
    expect(await admit({ ...question, place }, scene.services)).toMatchObject({ code: "AUTO_RUN_NEEDS_AN_ANSWER" });
  });

  it("offers a draft unplanned, runs it only on a press, and says that auto-run did not apply", async () => {
    await scene.says("auto-run on");
    onTestFinished(() => scene.says("auto-run off").then(() => {}));
    const script = afterSwitch([[switchTo("plan")]], [[draft(REVENUE_SQL), KEPT]]);
    for (const question of ["plan: revenue by country", "Write me the SQL, please"]) {
      const { message, files } = await scene.asks(question, script);
      expect(message.reading).toMatch(/has not been run.*has not seen it.*Auto-run does not apply to the plan/s);
      expect([labelsOf(message), files()]).toEqual([["Run in full", "Dismiss", "Show work"], []]);
      await scene.presses(message, "Run in full");
      expect(linesOf(files()[0])).toHaveLength(4);
      expect(message.reading).toContain("sum(o.total) as revenue");
    }
  });

  it("sends the database nothing for a draft", async () => {
    const { source } = scene.services.sources.get("shop");
    const { plan, read: readRows } = source;
    const sent: string[] = [];
    Object.assign(source, {
      plan: (sql, options) => (sent.push(sql), plan(sql, options)),
      read: (sql, options) => (sent.push(sql), readRows(sql, options)),
    });
    const { message } = await scene.asks("plan: revenue by country", [[draft(REVENUE_SQL), KEPT]]);
    Object.assign(source, { plan, read: readRows });
    expect([labelsOf(message).includes("Run in full"), sent]).toEqual([true, []]);
  });
});

describe("across restarts, on a source with policies", () => {
  let installation;
  let footnote;
  async function restart(changes = {}, options = {}) {
    await footnote?.stop();
    const { settings, shop } = { ...POLICED_SHOP, ...changes };
    installation.configure({ settings: { worker: { drainSeconds: 0 }, ...settings }, shop });
    footnote = await startInProcess(installation, options);
  }
  beforeAll(async () => void (installation = await createInstallation(POLICED_SHOP)));
  beforeEach(() => restart());
  afterAll(() => footnote.stop().then(installation.remove));

  it.each(["investigate", "optimize", "assess", "plan"])("refuses %s to someone whom a policy binds", async (word) => {
    const run = await footnote.ask(`${word}: orders`, [], { as: "U0EMEA" });
    expect(run).toMatchObject({ stopReason: "refused", message: expect.stringContaining("a policy keeps you") });
  });

  it("offers them no such switch, and keeps an admin's answer about the catalogue private", async () => {
    const bound = await footnote.ask("Where are totals kept?", [[switchTo("investigation")], [DECLINE]], {
      as: "U0EMEA",
    });
    expect(bound.codes).toEqual(["INPUT_INVALID", null]);
    expect((await footnote.ask("investigate: totals?", [[KEPT]], ADMIN)).audience).toBe("asker");
  });

  it.each([
    ["investigate: totals?", [[DECLINE]]],
    ["Where are totals kept?", afterSwitch([[switchTo("investigation")]], [[DECLINE]])],
  ])("counts a decline as covered, since it may describe the catalogue: %s", async (question, script) => {
    const run = await footnote.ask(question, script, ADMIN);
    expect(run).toMatchObject({ status: "declined", audience: "asker" });
    expect(asPastRun(run.stored).covered).toBe(true);
  });

  it("keeps a draft private even where no report follows it", async () => {
    const run = await footnote.ask(
      "plan: revenue",
      [[draft(REVENUE_SQL)], { text: "Done." }, { text: "Done." }],
      ADMIN,
    );
    expect(run).toMatchObject({ status: "unanswered", draft: REVENUE_SQL, audience: "asker" });
  });

  it("resumes a switched run in its new workflow", async () => {
    footnote.model.requests.length = 0;
    footnote.model.setScript(afterSwitch([[switchTo("investigation")]], [{ hang: true }]));
    const { runId } = await admit(footnote.question("Where are totals kept?", ADMIN), footnote.services);
    await expect.poll(() => footnote.model.requests.length).toBe(2);
    await restart({}, { workers: false });
    footnote.model.setScript(afterSwitch([[DECLINE]], [[KEPT]]));
    footnote.work();
    const run = await footnote.ended(runId);
    expect(run).toMatchObject({ status: "answered", verdict: "investigation/1" });
    expect(run.stored.state.events.filter(({ type }) => type === "briefed")).toHaveLength(2);
  });

  it("stops operations for someone who is no longer an admin, and refuses SQL workflows under sql: false", async () => {
    await restart({}, { workers: false });
    const { runId } = await admit(footnote.question("ops: locks?", ADMIN), footnote.services);
    await restart({
      shop: { sql: false, semantic: "shop.model.yml" },
      settings: { groups: { ...GROUPS, admins: { admin: true, members: ["U0NEW"] } } },
    });
    expect(await footnote.ended(runId)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("admins only"),
      usage: { modelCalls: 0 },
    });
    expect((await footnote.ask("assess: orders", [], { as: "U0NEW" })).message).toContain("sql: false");
  });
});
