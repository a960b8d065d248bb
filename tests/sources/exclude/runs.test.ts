import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { checkSource } from "../../../src/cli/doctor/check-source.ts";
import { loadSettings } from "../../../src/config/load-settings.ts";
import { freeSlot, takeSlot } from "../../../src/ledger/statement-slots.ts";
import { ownScene, restart, summarise } from "../../kinds/hand-over/scene.ts";
import { runCommand } from "../../support/command.ts";
import { createInstallation } from "../../support/installation.ts";
import { answerSpec, claim, firstResultOf, present, read, report, SHOP_MODEL } from "../../support/shop.ts";

const SECRETS = /landline|555-01|salaries/i;
const exclude = ["customers.landline", "salaries"];
const sql = `alter table customers rename phone to landline; create index on customers (landline);
  create table salaries (customer_id integer references customers, amount integer);`;
const files = {
  "all.yml": SHOP_MODEL.replace("sql: phone", "sql: landline"),
  "shop.yml": SHOP_MODEL.replace(/.*Phone.*\n/, ""),
};
const DECLINE = [{ name: "decline", input: { reason: "not_in_data", message: "That is not there." } }];

function doctor({ env, folder }) {
  const settings = loadSettings({ env, cwd: folder });
  return checkSource(settings.sources["shop"], settings);
}
const recorded = async ({ ledger }) =>
  JSON.stringify(
    (await ledger.query("select e::text from footnote.events e union all select p::text from footnote.prefixes p"))
      .rows,
  );

it("has SQL off until doctor's grants are run, and never shows or stores what is excluded", async () => {
  const shop = { exclude, semantic: "shop.yml" };
  const exposed = await ownScene({ sql, files, shop });
  expect((await exposed.ask("Who buys the most, and why?", answerSpec())).status).toBe("answered");
  expect(exposed.model.requests[0].tools.map(({ name }) => name)).not.toContain("run_read_query");
  expect(exposed.model.requests.at(-1).text).not.toMatch(SECRETS);
  const pasted = await exposed.ask("Speed up `select * from customers`", [], { workflow: "query-optimization" });
  expect(pasted.text).toMatch(/SQL is off while\s+the database/);

  const { status, message } = (await doctor(exposed)).find(({ name }) => name === "exclude of shop");
  expect([status, message]).toEqual(["warning", expect.stringContaining("- customers (landline)\n- salaries")]);
  await exposed.shop.query(message.split("\n\n")[1]);
  expect((await doctor(exposed)).filter((finding) => finding.status !== "ok")).toEqual([]);

  const sealed = await restart(exposed, { shop });
  const looks = [
    { name: "inspect_schema", input: { table: "customers" } },
    { name: "inspect_schema", input: { table: "salarie" } },
    { name: "inspect_schema", input: { search: "amount" } },
    read("select landlin from customers"),
    read("select * from customers"),
    read("select column_name from information_schema.columns"),
    read("select name from customers"),
  ];
  const run = await sealed.ask("Look at everything", [looks, DECLINE]);
  expect(run.codes.slice(3, 7)).toEqual(["DATABASE_ERROR", "DATABASE_ERROR", "SQL_FORBIDDEN_RELATION", null]);
  expect(sealed.model.requests.at(-1).text).toContain("Alder Works");
  expect(sealed.model.requests.at(-1).text).not.toMatch(SECRETS);
  const profile = [{ name: "profile_table", input: { table: "customers" } }];
  const profiled = await sealed.ask("Assess it", [profile, DECLINE], { workflow: "database-assessment" });
  expect(profiled.replies[0]).toContain("country");

  // Other workers' hand-overs fill the source's two places, so this one waits through the new grant. Questions do not.
  const { ledger } = sealed.services;
  const others = ["a", "b"].map((holder) => ({ source: "shop hand-overs", slots: 2, holder, forMs: 600_000 }));
  for (const slot of others) await takeSlot(ledger, slot);
  const offered = await sealed.asks(
    "Export",
    summarise("select id from customers", "select id from customers limit 1"),
  );
  await sealed.send(sealed.slack.press(offered.message, "Run in full"));
  await expect.poll(async () => (await sealed.eventsOfLatest("briefed")).speaker.kind).toBe("hand-over");

  const regranted = await sealed.ask("Show all", async () => {
    await sealed.shop.query("grant select on customers to public");
    sealed.services.sources.get("shop").source.forgetCatalogue();
    return [read("select * from customers")];
  });
  expect(regranted.codes).toEqual(["SOURCE_UNSAFE"]);
  for (const slot of others) await freeSlot(ledger, slot);
  await sealed.settled();
  expect(offered.files()).toEqual([]);
  expect(offered.messages().at(-1).reading).toContain("SQL has been turned off");
  expect(await recorded(sealed)).not.toMatch(SECRETS);
});

it("keeps an earlier answer from the model, and runs no stored SQL, once its column is excluded", async () => {
  const before = await ownScene({ sql, files, shop: { semantic: "shop.yml" } });
  const landlines = "select id, landline from customers";
  const offered = await before.asks("Export all numbers", summarise(landlines, `${landlines} limit 1`));
  const quoting = (request) =>
    [
      [read(`${landlines} where id = 1`)],
      [present(firstResultOf(request)), report(claim("It is 555-0101.", firstResultOf(request)))],
    ][request.turn];
  await before.ask("How do I call them?", quoting, { thread: "t" });
  await before.ask("And who buys the most?", answerSpec(), { thread: "t" });
  expect(before.model.requests[0].text).toContain("555-0101");

  const after = await restart(before, { shop: { exclude, semantic: "shop.yml" } });
  await after.ask("And who buys the most now?", answerSpec(), { thread: "t" });
  expect(after.model.requests[0].text).not.toMatch(SECRETS);
  await after.presses(offered.message, "Run in full");
  expect([offered.files(), offered.messages().at(-1).reading]).toEqual([
    [],
    expect.stringContaining("no longer use SQL"),
  ]);

  const unfit = await restart(after, { shop: { exclude, semantic: "all.yml" } });
  const refused = await unfit.ask("Revenue by landline", []);
  expect([refused.text, unfit.model.requests]).toEqual([expect.stringMatching(/model uses\s+something/), []]);
  expect((await doctor(unfit)).at(-1)).toMatchObject({
    status: "failed",
    message: expect.stringMatching(/:\n- customers.landline, in the check that the field Phone runs$/),
  });

  const bare = await restart(unfit, { shop: { exclude: [...exclude, "salarys"] } });
  expect((await bare.ask("Revenue?", [])).text).toMatch(/no semantic model/);
  expect(bare.logLines.join()).toContain('"unmatched":["salarys"]');
});

it("drafts a model without what init is told, or finds in the settings, to exclude", async () => {
  const { shop, folder, remove } = await createInstallation({ sql, shop: { exclude: "salaries" } });
  onTestFinished(remove);
  const args = [
    "init",
    "--db",
    shop.readerUrl,
    "--name",
    "other",
    "--exclude",
    "customers.country",
    "customers.landlin",
  ];
  const { stdout, stderr } = await runCommand(args, { cwd: folder });
  expect(stderr).toContain(
    '"customers.landlin" matches nothing, so it hides nothing. Did you mean customers.landline?\n',
  );
  expect(stdout).toMatch(/exclude:\s+- salaries\s+- customers.country/);
  const draft = readFileSync(join(folder, "other.model.yml"), "utf8");
  expect(draft).toContain("customers");
  expect(draft).not.toMatch(/salaries|country/i);
});
