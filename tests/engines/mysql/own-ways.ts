import mysql from "mysql2/promise";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { checkKnownAnswers } from "../../../src/cli/doctor/check-known-answers.ts";
import { draftFor } from "../../../src/cli/init.ts";
import { sourceFromUrl } from "../../../src/config/source-url.ts";
import { READING_KINDS } from "../../../src/engines/reading.ts";
import { planRisks } from "../../../src/kinds/hand-over/plan-risks.ts";
import { modelChecks } from "../../../src/semantic/model-checks.ts";
import { describeHidden } from "../../../src/sources/exclude/exclusion.ts";
import { fanOutsIn } from "../../../src/sources/fan-out.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { ADMIN, engineAt, modelOf } from "../../semantic/support/engines.ts";
import { by, fields, where } from "../../semantic/support/specs.ts";
import { open, valueOf, within } from "../../sources/support.ts";
import { isSkipped } from "../contract/contract.ts";
import { counting, RUNAWAY } from "./adapter.ts";
import { HONEST, ITEM } from "./honest.ts";
import type { Server } from "./servers.ts";

const SHOP = `${ITEM};
  CREATE TABLE buyers (id int PRIMARY KEY, name varchar(20) CHARACTER SET latin1, passport varchar(9) UNIQUE) COMMENT 'Who pays';
  CREATE TABLE \`order\` (id int unsigned PRIMARY KEY, buyer_id int, status enum('open', 'it''s paid'), \`rank\` int COMMENT 'From 1',
    total decimal(8, 2), is_gift bit(1), paid_at timestamp(6) NULL, placed_at datetime, details json, weight float,
    FOREIGN KEY (buyer_id) REFERENCES buyers (id));
  CREATE TABLE big (id int PRIMARY KEY, a int);
  CREATE VIEW names AS SELECT name FROM buyers;
  CREATE VIEW papers AS SELECT passport AS code FROM buyers;
  CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM big; RETURN 1; END;
  INSERT INTO buyers VALUES (1, 'José', 'X1'), (2, 'Jose', 'X2'), (3, 'JOSE', 'X3');
  INSERT INTO \`order\` VALUES
    (1, 1, 'open', 1, 1, 1, '2025-01-31 23:30:00.000001', '2025-01-31 23:30:00', NULL, NULL),
    (2, 2, 'open', 2, 10, 0, '2025-06-30 22:30:00', '2025-06-30 22:30:00', NULL, NULL),
    (3, 3, 'open', 3, 100, 0, '0000-00-00', '0000-00-00', NULL, NULL);
  UPDATE \`order\` SET details = JSON_OBJECT('channel', 'web', 'boxes', id, 'rush', TRUE);
  UPDATE \`order\` SET weight = ELT(id, 0.15, 1234567, NULL);
  INSERT INTO big SELECT i, i FROM (${counting(3_000)}) AS s;
  ANALYZE TABLE big`;

const MODEL = modelOf(`
tables:
  buyers: { key: [id], dimensions: { Buyer: { sql: name } } }
  order:
    key: [id]
    dimensions:
      Paid: { sql: paid_at, type: timestamp }
      Placed: { sql: placed_at, type: timestamp }
      Computed: { sql: "COALESCE(paid_at, paid_at)", type: timestamp }
      Weight: { sql: weight, type: number }
      Gift: { sql: is_gift, type: boolean }
    measures: { Total: { agg: sum, sql: total } }
  queried:
    sql: "SELECT id, buyer_id, paid_at, total FROM \`order\`"
    key: [id]
    dimensions: { Queried: { sql: paid_at, type: timestamp } }
    measures: { Queried Total: { agg: sum, sql: total } }
joins: [{ from: order.buyer_id, to: buyers.id }, { from: queried.buyer_id, to: buyers.id }]
policies: [{ filter: Buyer, by: buyer }]`);

const ZONE_TABLES = `INSERT INTO mysql.time_zone VALUES (1, 'N'); INSERT INTO mysql.time_zone_name VALUES ('Asia/Tokyo', 1);
  INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 32400, 0, 'JST')`;

/** What the contract does not ask, because only MySQL and MariaDB could get it wrong. */
export function hasItsOwnWays(server: Server): void {
  describe.skipIf(isSkipped(server))(`${server.flavour}'s own ways`, () => {
    let shop: Awaited<ReturnType<Server["database"]>>;
    beforeAll(async () => {
      shop = await server.database(SHOP, "SELECT, SHOW VIEW, EXECUTE");
    });
    const at = (url: string) => open(sourceFromUrl("shop", url, "/").location);
    const read = (sql: string, timeZone = "UTC") => at(shop.url).read(sql, { ...within(), timeZone });
    async function ask(spec: unknown, context = {}) {
      const engine = await engineAt(shop.location, () => {});
      onTestFinished(() => engine.close());
      return (await engine.ask(MODEL, spec, { rights: ADMIN, ...context })).rows;
    }

    it("runs the statements that its guard is tested on", async () => {
      await shop.query(HONEST.map((sql) => sql.replace(/;$/, "")).join("\n;"));
      expect(valueOf(await read(HONEST[0])).columns).toEqual(["amount--1"]);
    });

    it("describes keys, labels and comments to an account that can only select", async () => {
      const catalogue = valueOf(await at(shop.url.replace("mysql:", "mariadb:")).catalogue());
      const [buyers, order] = ["buyers", "order"].map((name) => catalogue.tables.find((each) => each.name === name));
      expect(buyers).toMatchObject({ comment: "Who pays", primaryKey: ["id"], uniqueKeys: [["passport"]] });
      expect(order).toMatchObject({ reference: "`order`", foreignKeys: [{ references: { name: "buyers" } }] });
      expect(order?.columns.slice(2, 4)).toMatchObject([
        { labels: ["open", "it's paid"] },
        { reference: "`rank`", comment: "From 1" },
      ]);
      const repeats = "SELECT sum(b.id) FROM `buyers` b JOIN `order` o ON o.buyer_id = b.id";
      expect(await fanOutsIn(catalogue, repeats)).toHaveLength(1);
    });

    it("groups, filters and grants to the letter, whatever the collation", async () => {
      const projections = fields("Buyer", "Total");
      expect((await ask({ projections })).join(" ")).toBe("JOSE,100 Jose,10 José,1");
      expect(await ask({ projections: fields("Total"), filters: [where("Buyer", "equals", "jose")] })).toEqual([[110]]);
      const rights = { admin: false, groups: ["a"], values: { buyer: ["Jose"] } };
      expect(await ask({ projections }, { rights })).toEqual([["Jose", 10]]);
    });

    it.each([
      ["Paid", "2025-02-01,1 2025-07-01,10 ,100"],
      ["Computed", "2025-02-01,1 2025-07-01,10 ,100"],
      ["Queried", "2025-02-01,1 2025-07-01,10 ,100"],
      ["Placed", "2025-01-01,1 2025-06-01,10 ,100"],
    ])("dates %s in Berlin without zone tables, and takes the zero date for none", async (field, months) => {
      const berlin = { timeZone: "Europe/Berlin" };
      const total = fields(field === "Queried" ? "Queried Total" : "Total");
      const rows = await ask({ projections: [by(field, "month"), ...total] }, berlin);
      expect(rows.join(" ")).toBe(months);
      const early = { projections: total, filters: [where(field, "less_than", "2025-07-01")] };
      expect(await ask(early, berlin)).toEqual([[field === "Placed" ? 11 : 1]]);
    });

    it("reads instants in the run's zone, and bits as flags", async () => {
      expect(valueOf(await read("SELECT paid_at FROM `order` ORDER BY id", "Europe/Berlin")).rows.flat()).toEqual([
        "2025-02-01T00:30:00.000001+01:00",
        "2025-07-01T00:30:00+02:00",
        null,
      ]);
      expect((await ask({ projections: fields("Gift", "Total") })).join(" ")).toBe("false,110 true,1");
    });

    it("finds a FLOAT by the number that was stored", async () => {
      const filters = [where("Weight", "in_list", [0.15, 1_234_567])];
      expect((await ask({ projections: fields("Weight"), filters })).flat()).toEqual([0.15, 1_234_567]);
    });

    it("refuses a zone's name until the server knows it", async () => {
      const sql = "SELECT CONVERT_TZ(TIMESTAMP '2025-01-01 00:00:00', '+00:00', 'Asia/Tokyo')";
      expect((await read(sql)).message).toContain("mysql_tzinfo_to_sql");
      await server.query(ZONE_TABLES);
      expect(valueOf(await read(sql)).rows).toEqual([["2025-01-01T09:00:00"]]);
      expect((await checkKnownAnswers(at(shop.url))).status).toBe("ok");
    });

    it.each([
      ["SELECT count(*) FROM buyers WHERE name = 0", /Truncated incorrect/],
      ['SELECT sum("total") FROM `order`', /Truncated incorrect/],
      ["SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 30000))) FROM big", /cut by GROUP_CONCAT/],
      ["SELECT name, count(*) FROM buyers", /GROUP/],
      ["SELECT wipe()", /READ ONLY/],
    ])("refuses %s", async (sql, message) => {
      expect(await read(sql)).toMatchObject({ code: "DATABASE_ERROR", message: expect.stringMatching(message) });
    });

    it("ends a cancelled statement in the server, where it bears the run's id", async () => {
      const running = () =>
        server.query("SELECT 1 FROM information_schema.processlist WHERE info LIKE '/* footnote run=r7 %'");
      const stop = new AbortController();
      const outcome = at(shop.url).read(RUNAWAY, {
        ...within({ timeoutMs: 600_000 }),
        runId: "r7",
        signal: stop.signal,
      });
      await expect.poll(running).toHaveLength(1);
      stop.abort();
      expect(await outcome).toMatchObject({ code: "CANCELLED" });
      await expect.poll(running).toEqual([]);
    });

    it("gives up on a locked table", async () => {
      const { socketPath } = await server.running();
      const holder = await mysql.createConnection({ socketPath, user: "root", database: shop.name });
      onTestFinished(() => holder.end());
      await holder.query("LOCK TABLES item WRITE");
      expect((await read("SELECT * FROM item")).message).toContain("Another session has locked");
    });

    it("holds back a hand-over whose joins multiply, and not a look-up", async () => {
      const source = at(shop.url);
      const risksOf = async (sql: string) =>
        planRisks("mysql", valueOf(await source.plan(sql, within())), valueOf(await source.catalogue())).map(
          ({ code }) => code,
        );
      expect(await risksOf("SELECT * FROM big x JOIN big y ON y.id = x.a")).toEqual([]);
      expect(await risksOf("SELECT * FROM big x JOIN big y ON y.a < x.a")).toEqual(["HIGH_COST"]);
      expect(await risksOf("SELECT (SELECT max(a) FROM big y WHERE y.a < x.a) FROM big x")).toEqual(["HIGH_COST"]);
    });

    it("gives every reading to an account with the privileges that it names", async () => {
      const own = await server.database("CREATE TABLE t (id int PRIMARY KEY)");
      await server.query(`GRANT PROCESS ON *.* TO ${own.name}; GRANT SELECT ON performance_schema.* TO ${own.name}`);
      for (const kind of READING_KINDS) {
        const { available, gaps } = valueOf(await at(own.url).reading(kind, within()));
        expect([available, gaps.filter((gap) => !gap.startsWith("Nothing is being"))], kind).toEqual([true, []]);
      }
    });

    it("refuses an account with FILE, through a role too, and prints one that it takes", async () => {
      const own = await server.database("CREATE TABLE t (id int)");
      await server.query(`CREATE ROLE filer; GRANT FILE ON *.* TO filer; GRANT filer TO ${own.name};
        SET DEFAULT ROLE filer ${server.flavour === "MySQL" ? "TO" : "FOR"} ${own.name}`);
      const refusal = await at(own.url).catalogue();
      expect(refusal).toMatchObject({ code: "SOURCE_UNSAFE" });
      await server.query(refusal.message.split("\n\n")[1]);
      const reader = at(own.url.replace(/\/\/.*@/, "//footnote_reader:change-me@"));
      expect(valueOf(await reader.catalogue()).tables).toHaveLength(1);
    });

    it("prints grants that end a read of what is excluded, and leave the rest", async () => {
      const own = await server.database(SHOP);
      const source = openSource({ name: "shop", location: own.location, exclude: ["buyers.passport", "big"] });
      onTestFinished(() => source.close());
      const { exposed, hidden, survey } = valueOf(await source.exclusion());
      expect(exposed.map(describeHidden)).toEqual(["big", "buyers (passport)", "papers, a view over buyers"]);

      await server.query(survey.mend(exposed, hidden));
      source.forgetCatalogue();
      expect(valueOf(await source.exclusion())).toMatchObject({ exposed: [], unmatched: [] });
      expect(valueOf(await source.read("SELECT b.name FROM buyers b, names", within())).rows).toHaveLength(9);
      for (const what of ["passport FROM buyers", "1 FROM big", "code FROM papers"])
        expect((await source.read(`SELECT ${what}`, within())).message).toContain("denied");
    });

    it("takes a view that it cannot see into to be over what is excluded", async () => {
      const own = await server.database(SHOP, "SELECT");
      const source = openSource({ name: "shop", location: own.location, exclude: ["buyers.passport"] });
      onTestFinished(() => source.close());
      const { tables } = valueOf(await source.catalogue());
      expect(tables.map(({ name }) => name)).toEqual(["big", "buyers", "item", "order"]);
    });

    it("drafts a model whose every check runs", async () => {
      const { draft, unfinished } = await draftFor(sourceFromUrl("shop", shop.url, "/"));
      expect(unfinished).toEqual([]);
      const checks = modelChecks(modelOf(draft.text), "mysql");
      for (const { sql } of checks) valueOf(await read(sql));
      expect(draft.text).toMatch(/\.buyer_id, to: buyers\.id/);
      // MariaDB's JSON is only a name for LONGTEXT.
      expect(draft.text.includes("JSON_EXTRACT(details")).toBe(server.flavour === "MySQL");
    });

    it("says what is wrong with an address, without its password", async () => {
      const faultAt = async (url: string) => (await at(url).catalogue()).message;
      expect(await faultAt(shop.url.replace(shop.password, "wrong-one"))).toMatch(
        /^(?!.*wrong-one).*user and password/,
      );
      expect(await faultAt(`${shop.url}x`)).toContain("database's name");
      expect(await faultAt(`${shop.url}?ssl=true`)).toContain('"ssl", which is none of ssl-mode');
      expect(await faultAt(`${shop.url}?ssl-mode=verify_ca`)).toMatch(/Set ssl-ca|Turn on TLS/);
      const { socketPath, data } = await server.running();
      const way = server.flavour === "MySQL" ? `ssl-ca=${data}/ca.pem` : `socket=${socketPath}`;
      expect(await faultAt(`${shop.url}?${way}`)).toBeUndefined();
    });
  });
}
