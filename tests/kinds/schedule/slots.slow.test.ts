import { Redis } from "ioredis";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { reconcile } from "../../../workers/schedule.ts";
import { BACKENDS } from "../../support/installation.ts";
import { startScene } from "./scene.ts";

describe.each(BACKENDS.filter(({ available }) => available))("two workers on $backend", ({ backend }) => {
  let scene;
  beforeAll(async () => {
    scene = await startScene({ backend });
    scene.work();
  });
  afterAll(() => scene.close());
  beforeEach(async () => {
    await scene.forgetSchedules();
    scene.nextChannel();
  });

  /** How many posts there are after each of those times. */
  async function postsAfter(...times: string[]) {
    const counts = [];
    for (const time of times) {
      await scene.passTo(time);
      counts.push(scene.posts().length);
    }
    return counts;
  }

  it("post only the latest missed slot after downtime, and only while it is fresh", async () => {
    scene.setTime("2025-03-28T08:00Z");
    await scene.schedule("every day at 10:00: refunded yesterday");
    const weekend = ["2025-03-28T10:01Z", "2025-03-31T09:00Z", "2025-03-31T10:01Z", "2025-03-31T10:02Z"];
    expect(await postsAfter(...weekend, "2025-04-02T15:00Z")).toEqual([1, 1, 2, 2, 3]);
    expect(scene.posts().at(-1).reading).toContain("(Tue 1 Apr 2025): $15.00");
  });

  it("fire once across each change of the clocks, and for a slot seen late", async () => {
    scene.setTime("2026-10-31T12:00Z");
    await scene.schedule("every day at 01:30 America/New_York: refunds");
    expect(await postsAfter("2026-11-01T05:31Z", "2026-11-01T06:31Z")).toEqual([1, 1]);
    await scene.forgetSchedules();
    scene.setTime("2027-03-13T12:00Z");
    await scene.schedule("every day at 02:30 America/New_York: refunds");
    expect(await postsAfter("2027-03-14T06:59Z", "2027-03-14T07:31Z", "2027-03-14T08:31Z")).toEqual([1, 2, 2]);
    await scene.forgetSchedules();
    await scene.schedule("every day at midnight: refunds");
    expect(await postsAfter("2027-03-15T00:02Z", "2027-03-15T00:03Z")).toEqual([3, 3]);
  });

  it("reckon a late slot's periods from the slot", async () => {
    scene.setTime("2025-03-31T12:00Z");
    await scene.schedule("every day at 23:30: refunded today");
    await scene.passTo("2025-04-01T00:10Z");
    expect(scene.posts()[0].reading).toContain("(Mon 31 Mar 2025): $45.00");
  });

  it("lose no slot with an emptied queue", async () => {
    const redis = scene.redis && new Redis(scene.redis.url);
    onTestFinished(() => redis?.disconnect());
    const inLedger = (sql: string) => scene.services.ledger.query(sql);
    scene.setTime("2025-03-31T12:00Z");
    await scene.schedule("every day at 9am: refunds");
    await (redis ? redis.flushall() : inLedger("delete from bullmq.scheduler"));
    expect(await postsAfter("2025-04-01T09:01Z")).toEqual([1]);
    await reconcile(scene.queues, scene.scheduler);
    expect(await (redis ? redis.keys("*repeat:sch_*") : inLedger("select from bullmq.scheduler"))).not.toEqual([]);
  });

  it("keep a job scheduler for each running schedule of the ledger, and no other", async () => {
    const [wanted, fired] = [[], []];
    await scene.schedule("on the last day of the month at 5pm Europe/Berlin: refunds");
    await reconcile(scene.queues, scene.scheduler);
    await reconcile({ keepRepeating: async (_, jobs) => void wanted.push(...jobs) }, scene.scheduler);
    expect(wanted).toMatchObject([{ pattern: "0 17 L * *", zone: "Europe/Berlin" }]);

    const everySecond = (subject: string) => [{ subject, pattern: "* * * * * *", zone: "UTC" }];
    scene.queues.work("slots", async (subject) => void fired.push(subject), { concurrency: 1 });
    await scene.queues.keepRepeating("slots", everySecond("first"));
    await expect.poll(() => fired.length).toBeGreaterThan(1);
    await scene.queues.keepRepeating("slots", everySecond("second"));
    await expect.poll(() => fired.slice(-2)).toEqual(["second", "second"]);
  });
});
