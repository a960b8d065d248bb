import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { answerSpec, claim, firstResultOf, present, read, report } from "../../support/shop.ts";
import { keptToTheRules, labelsOf, startScene } from "./scene.ts";

let scene;
beforeAll(async () => void (scene = await startScene()));
afterAll(() => scene.close());
beforeEach(() => {
  scene.nextChannel();
  scene.setTime("2025-04-01T12:00Z");
  scene.model.requests.length = 0;
});
afterEach(() => keptToTheRules(scene));

async function pin(question: string, user = "U0ASKER") {
  const inThread = await scene.say(question, { user });
  const answer = labelsOf(inThread).includes("Pin") ? inThread : scene.directTo(user).at(-1);
  return (await scene.pressForReply(answer, "Pin", user)).reading;
}

const answerSql = (sql: string) => (request) => {
  const name = firstResultOf(request);
  return [[read(sql)], [present(name), report(claim("Here they are.", name))]][request.turn];
};

describe("a board", () => {
  it("plans each tile again, sets it against the period before, and calls no model", async () => {
    expect((await scene.say("board")).reading).toContain("Nothing is pinned here yet");
    expect(await pin("refunded yesterday")).toContain("Pinned “Refunded, yesterday”");
    await pin("refunded by reason yesterday");
    await pin("refunded by day last 7 days");
    expect(await pin("refunded yesterday")).toContain("on the board already");

    const board = await scene.say("board", { user: "U0COLLEAGUE" });
    expect(board.reading).toContain("(Mon 31 Mar 2025): $45.00, up 50% from $30.00 for Sun 30 Mar 2025.");
    expect(board.reading).toContain("Broken | $25.00 | $20.00 | up 25%");
    expect(board.reading).toContain("Wrong size | $5.00 | – | –");
    expect(board.reading).toContain("Refunded for Mon 31 Mar 2025: $45.00, up 50%");
    expect(new Set(board.images).size).toBe(2);

    scene.setTime("2025-04-02T12:00Z");
    expect((await scene.say("show the board")).reading).toContain("(Tue 1 Apr 2025): $15.00, down 66.7% from $45.00");
    scene.setTime("2025-04-03T12:00Z");
    expect((await scene.say("board")).reading).toContain("nothing is recorded. For Tue 1 Apr 2025 it was $15.00.");
    expect(scene.model.requests).toEqual([]);
  });

  it("sets a period that is not over against as much of the one before", async () => {
    await pin("refunded this week");
    expect((await scene.say("board")).reading).toContain(
      "so far): $60.00. Nothing is recorded for 24 Mar 2025 to 25 Mar 2025.",
    );
  });

  it("keeps a row that has vanished, unless the query could have held it back", async () => {
    await pin("refunded by reason yesterday");
    scene.setTime("2025-04-02T12:00Z");
    const { reading } = await scene.say("board");
    expect(reading).toContain("Late | $15.00 | $15.00 | unchanged");
    expect(reading).toContain("Broken | – | $25.00 | now missing");
  });

  it.each([
    ["a limit", { limit: 1 }, []],
    ["a ranking", {}, [{ field: "Reason", predicate: "top_n", value: 1, top_n_measure: "Refunded" }]],
    ["a filter on a figure", {}, [{ field: "Refunded", predicate: "greater_than", value: 18 }]],
  ])("calls no row missing under %s", async (_, rest, narrowing) => {
    const filters = [{ field: "Refund Date", predicate: "in_period", value: "yesterday" }, ...narrowing];
    const projections = [{ field: "Reason" }, { field: "Refunded" }];
    scene.model.setScript(answerSpec({ projections, filters, ...rest }, "Here they are."));
    await pin("The reasons that matter, however you like");
    const { reading } = await scene.say("board");
    expect(reading).toContain("Before | Change");
    expect(reading).not.toContain("missing");
  });

  it("gives no change for a part of today against a whole day", async () => {
    await pin("refunded today");
    await pin("refunded by reason today");
    const { reading } = await scene.say("board");
    expect(reading).toContain("so far): $15.00. For Mon 31 Mar 2025 it was $45.00.");
    expect(reading).toContain("Reason | Refunded | Before\n");
    expect(reading).toContain("No change is given: today is not over");
    expect(reading).not.toMatch(/down \d|unchanged/);
  });

  it("says when a trend's last finished period has no row, if its dates reach that far", async () => {
    await pin("refunded by day last 7 days");
    await pin("refunded by day in March 2025");
    scene.setTime("2025-04-04T12:00Z");
    const { reading } = await scene.say("board");
    expect(reading.match(/Nothing is recorded for .*?\./g)).toEqual(["Nothing is recorded for Thu 3 Apr 2025."]);
    expect(reading).not.toContain("Refunded for Tue 1 Apr");
    expect(reading).toContain("Refunded for Mon 31 Mar 2025: $45.00, up 50%");
  });

  it("says why tiles fail, however many, and shows the others", async () => {
    await scene.shop.query("create table doomed as select 1 as n; grant select on doomed to public");
    for (const alias of ["a", "b", "c"]) {
      scene.model.setScript(answerSql(`select n as ${alias} from doomed`));
      await pin(`The doomed ${alias}, however you like`, "U0ADMIN");
    }
    await pin("refunds yesterday");
    await scene.shop.query("drop table doomed");
    await scene.say("board", { user: "U0ADMIN" });
    const { reading } = scene.directTo("U0ADMIN").at(-1);
    expect(reading.match(/not shown\. The database rejects it/g)).toHaveLength(3);
    expect(reading).toContain("3, up 50% from 2");
  });

  it("flags fixed dates, and holds eight tiles", async () => {
    expect(await pin("refunded in March 2025")).toContain("fixed dates");
    for (let days = 2; days <= 8; days++) expect(await pin(`refunded last ${days} days`)).not.toContain("fixed");
    expect(await pin("refunds")).toContain("8 tiles, which is the limit");
  });

  it("lets only the pinner or an admin remove a tile", async () => {
    await pin("refunds yesterday");
    expect(labelsOf(await scene.command("tiles", "U0COLLEAGUE"))).toEqual([]);
    const list = await scene.command("tiles");
    expect((await scene.pressForReply(list, "Remove", "U0COLLEAGUE")).reading).toContain("Only the person who pinned");
    expect((await scene.pressForReply(list, "Remove", "U0ADMIN")).reading).toContain("off the board");
    expect((await scene.command("tiles")).reading).toContain("Nothing is pinned");
  });
});

describe("restricted tiles", () => {
  it("run under the rights of whoever posts the board, and go to them alone", async () => {
    await pin("revenue by country last month", "U0ADMIN");
    await scene.say("board");
    const { reading } = scene.directTo("U0ASKER").at(-1);
    expect(reading).toContain("Germany | $101.32 | $101.32 | unchanged");
    expect(reading).not.toContain("USA");
    expect(scene.everythingInChannel()).not.toMatch(/Germany|USA/);
  });

  it("stay with their pinner where they could quote a private answer", async () => {
    const filters = [{ field: "Customer", predicate: "equals", value: "Alder Works" }];
    scene.model.setScript(answerSpec({ projections: [{ field: "Revenue" }], filters }, "It is {Revenue}."));
    expect(await pin("What has our favourite spent?", "U0ADMIN")).toContain("only you will get this tile");
    expect((await scene.command("tiles")).reading).not.toContain("Alder");
    expect((await scene.say("board")).reading).toContain("Nothing is pinned");
    await scene.say("board", { user: "U0ADMIN" });
    expect(scene.directTo("U0ADMIN").at(-1).reading).toContain("customer Alder Works: $300.56.");
    expect(scene.everythingInChannel()).not.toContain("Alder");
  });

  it("never run stored SQL for someone whom a policy binds", async () => {
    scene.model.setScript(answerSql("select name, phone from customers"));
    await scene.say("Whom can we ring up?", { user: "U0ADMIN" });
    await scene.press(scene.directTo("U0ADMIN").at(-1), "Share to thread", "U0ADMIN");
    await scene.pressForReply(scene.directTo("U0ADMIN").at(-1), "Pin", "U0ADMIN");
    const { reading } = await scene.say("board");
    expect(reading).toContain("saved as SQL, which is not run with your access");
    expect(reading).not.toContain("555");
  });
});

describe("the model's tile tools", () => {
  it("change nothing until a person clicks", async () => {
    const answer = answerSpec({ projections: [{ field: "Refunds" }] }, "There are {Refunds}.");
    scene.model.setScript((request) =>
      answer(request).toSpliced(1, 0, ...(request.turn ? [{ name: "pin_tile", input: {} }] : [])),
    );
    const offered = await scene.say("Kindly keep the refund tally handy");
    expect(offered.reading).toContain("Press “Pin”");
    expect((await scene.command("tiles")).reading).toContain("Nothing is pinned");
    await scene.pressForReply(offered, "Pin");

    scene.model.setScript((request) => {
      const [tile] = /tile_(?!0123)[0-9a-f]{16}/.exec(JSON.stringify(request)) ?? [];
      return [request.turn === 0 ? { name: "list_tiles", input: {} } : { name: "remove_tile", input: { tile } }];
    });
    const asked = await scene.say("Get rid of that tally");
    expect(asked.reading).toMatch(/Remove this tile.*Refunds/s);
    expect((await scene.command("tiles")).reading).toContain("Refunds");
    await scene.pressForReply(asked, "Remove");
    expect((await scene.command("tiles")).reading).toContain("Nothing is pinned");
  });
});
