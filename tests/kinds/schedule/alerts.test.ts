import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { keptToTheRules, startScene } from "./scene.ts";

let scene;
beforeAll(async () => void (scene = await startScene()));
afterAll(() => scene.close());
beforeEach(async () => {
  await scene.forgetSchedules();
  await scene.shop.query("delete from refunds");
  scene.nextChannel();
  scene.setTime("2025-06-02T12:00Z");
});
afterEach(() => keptToTheRules(scene));

const refund = (day: string, count: number, reason = "Late") =>
  scene.shop.query(
    `insert into refunds (day, reason, amount) select '2025-${day}', '${reason}', 10 from generate_series(1, ${count})`,
  );

/** What is newly posted by the check of that morning. */
async function checkOn(day: string) {
  const before = scene.posts().length;
  await scene.passTo(`2025-${day}T09:01Z`);
  return scene.posts().slice(before);
}

it("is quiet until its condition starts to hold, explains it once, and says when it has recovered", async () => {
  for (const day of ["06-01", "06-02", "06-03", "06-04", "06-05"])
    for (const reason of ["Late", "Broken", "Wrong size", "Other"])
      await refund(day, day === "06-02" ? 12 : 10, reason);
  await refund("06-03", 100, "Broken");
  await refund("06-04", 11);
  await refund("06-05", 10);
  const proposal = await scene.schedule("alert me when daily refunds go above 50");
  expect(proposal.reading).toMatch(/Daily refunds above 50.*Sun 1 Jun 2025: 40.*would not set it off/s);

  // The 3rd is over the limit already, but it is not over.
  expect(await checkOn("06-03")).toEqual([]);
  const [alert, ...more] = await checkOn("06-04");
  expect(alert.reading).toMatch(
    /Alert: Daily refunds above 50.*Tue 3 Jun 2025: 140, up 191\.7% from 48.*Broken stands out/s,
  );
  expect(JSON.stringify(alert.blocks)).toContain("Threshold: 50.");
  expect([alert.images.length, more, await checkOn("06-05")]).toEqual([1, [], []]);
  expect((await checkOn("06-06"))[0].reading).toMatch(/Recovered.*Thu 5 Jun 2025: 50/s);
  expect(scene.model.requests).toEqual([]);
});

it("reports missing data as missing, once, and never as zero", async () => {
  await refund("06-04", 9);
  await scene.schedule("alert me when daily refunds fall below 5");
  const [missing] = await checkOn("06-03");
  expect(missing.reading).toMatch(/Missing data.*nothing is recorded for Mon 2 Jun 2025/s);
  expect(await checkOn("06-04")).toEqual([]);
  expect((await checkOn("06-05"))[0].reading).toContain("The data is back");
});

it("judges a drop by whole weeks, with a filter, and answers “Run now” even when quiet", async () => {
  for (const [day, count] of Object.entries({ "05-20": 10, "05-27": 8, "06-03": 6 })) await refund(day, count);
  await refund("06-03", 50, "Broken");
  await scene.schedule("alert me when weekly refunded for Late drops more than 20%");
  expect(await checkOn("06-08")).toEqual([]);
  await scene.pressForReply(await scene.command("schedules"), "Run now");
  await expect.poll(() => scene.posts().at(-1)?.reading).toMatch(/does not hold.*down 20%/s);
  await scene.settled();
  expect((await checkOn("06-09"))[0].reading).toMatch(
    /Alert.*2 Jun 2025 to 8 Jun 2025: \$60\.00, down 25% from \$80\.00/s,
  );
});

it("tells once of a breach that came and went between two checks, even before its first", async () => {
  for (const [day, count] of Object.entries({ "06-05": 10, "06-06": 500, "06-07": 500, "06-08": 10, "06-09": 10 }))
    await refund(day, count);
  scene.setTime("2025-06-06T12:00Z");
  await scene.schedule("alert me when daily refunds go above 50, checked every weekday at 9am");
  expect((await checkOn("06-09")).map(({ reading }) => reading)).toEqual([
    expect.stringMatching(/Alert.*Fri 6 Jun 2025: 500.*Recovered.*Sun 8 Jun 2025: 10/s),
  ]);
  expect(await checkOn("06-10")).toEqual([]);

  for (let day = 10; day < 20; day++) await refund(`06-${day}`, day % 2 ? 10 : 60);
  expect((await checkOn("06-20"))[0].reading).toMatch(
    /set off for Tue 10 Jun 2025; Thu 12 Jun 2025\..*Sat 14 Jun 2025: 60.*Recovered.*Thu 19 Jun 2025: 10/s,
  );
});

it("says that a drop has recovered only when the figure is back near where it was", async () => {
  for (const [index, count] of [100, 50, 41, 42, 80].entries()) await refund(`06-0${index + 1}`, count);
  await scene.schedule("alert me when daily refunds drop more than 20%");
  expect((await checkOn("06-03"))[0].reading).toContain("Alert");
  const [eased] = await checkOn("06-04");
  expect(eased.reading).toMatch(/no further drop of that size.*down 59% from 100 for Sun 1 Jun 2025/s);
  expect(eased.reading).not.toContain("Recovered");
  expect(await checkOn("06-05")).toEqual([]);
  expect((await checkOn("06-06"))[0].reading).toMatch(/Recovered.*down 20% from 100/s);
});

it("tells its channel once, with no data, that it now goes to its creator", async () => {
  for (const [index, count] of [10, 10, 77].entries()) await refund(`06-0${index + 1}`, count);
  await scene.schedule("alert me when daily refunds go above 50");
  scene.slack.channels.get(scene.channel).shared = true;
  expect((await checkOn("06-03")).map(({ reading }) => reading)).toEqual([
    expect.stringMatching(/^\D*alert for this channel now goes to them alone\D*$/),
  ]);
  expect(await checkOn("06-04")).toEqual([]);
  expect(scene.directTo("U0ASKER").at(-1).reading).toMatch(/Alert.*: 77/s);
});

it.each([
  ["daily refunds by reason go above 50", "one figure"],
  ["daily refunds go above 5%", "not a percentage"],
  ["daily refunded goes above €50", "not measured in €"],
  ["daily refunded goes above 5 hours", "not measured in hours"],
])("refuses to guess at %s", async (condition, message) => {
  expect((await scene.say(`alert me when ${condition}`)).reading).toContain(message);
});
