import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { retract } from "../../src/oversight/retract.ts";
import { gate } from "../e2e/recovery-scene.ts";
import { countStatements } from "../support/count-statements.ts";
import { startFootnote, startInProcess } from "../support/in-process.ts";
import { BACKENDS, createInstallation } from "../support/installation.ts";
import { answerRevenue } from "../support/shop.ts";

const ANSWER = { text: expect.stringMatching(/^USA .*523\.06/) };

it.for(BACKENDS.filter(({ available }) => available))(
  "answers in two model calls with at most 16 statements, with the queue on $backend",
  async ({ backend }) => {
    const installation = await createInstallation({ backend, script: answerRevenue(null) });
    const { statements, env, close } = await countStatements(installation);
    const { slack, send, stop } = await startInProcess({ ...installation, env: { ...installation.env, ...env } });
    onTestFinished(() => stop().then(close).then(installation.remove));
    const owed = async () =>
      (await installation.ledger.query("select from footnote.deliveries where not settled")).rows;

    // Timers send statements too, and the first answer fills caches. Neither can make the count too low.
    async function statementsForAnswer() {
      statements.length = 0;
      const event = slack.mention("Revenue by country?");
      await send(event);
      await expect.poll(owed).toEqual([]);
      expect(slack.answers(event.channel, event.ts)).toMatchObject([ANSWER]);
      return statements.length;
    }
    await expect.poll(statementsForAnswer).toBeLessThanOrEqual(16);
    expect(statements.join("\n")).toMatch(/insert into footnote.runs[^]*update footnote.deliveries/);
  },
);

describe("the worker that owns a run", () => {
  let footnote: Awaited<ReturnType<typeof startFootnote>>;
  beforeAll(async () => void (footnote = await startFootnote({ settings: { worker: { concurrency: 4 } } })));
  afterAll(() => footnote.close());
  afterEach(() => footnote.settled());

  const query = async (sql: string, ...values: unknown[]) => (await footnote.ledger.query(sql, values)).rows;

  /** The model holds its answer until `end` is called. */
  async function ask() {
    const { slack, model, send } = footnote;
    const { opened, open } = gate();
    model.setScript((request) => opened.then(() => answerRevenue(null)(request)));
    const event = slack.mention("Revenue by country?");
    await send(event);
    const [{ id }] = await query("select id from footnote.runs order by number desc limit 1");
    const answersPosted = () =>
      slack.calls.filter(
        ({ method, args }) =>
          method === "chat.postMessage" && args.thread_ts === event.ts && args.text.startsWith("USA"),
      );
    return {
      id,
      answersPosted,
      end: () => (open(), footnote.ended(id)),
      thread: () => slack.answers(event.channel, event.ts),
      reactions: () => [...(slack.messages.find(({ ts }) => ts === event.ts).reactions ?? [])],
    };
  }

  /** Holds the next call of an outbox's method up. */
  function stall(method: "post" | "markHeard") {
    const { slack: outbox } = footnote.outboxes;
    const [reached, released] = [gate(), gate()];
    const original = outbox[method];
    const spy = vi.spyOn(outbox, method).mockImplementationOnce(async (...args) => {
      reached.open();
      await released.opened;
      return original(...args);
    });
    const release = async () => {
      released.open();
      await spy.mock.results[0].value;
    };
    return { reached: reached.opened, release };
  }

  it("posts once when a job reaches for the delivery at the same moment", async () => {
    const { ledger, enqueue } = footnote.services;
    const { id, end, thread, answersPosted } = await ask();
    const blocked = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'
      and query like '%set epoch = epoch + 1, reopened%' and (query like '%for share%') = $1`;
    const keepAlive = (transaction) => transaction.query("select").then(() => true);
    await ledger.transaction(async (transaction) => {
      await transaction.query("select from footnote.deliveries where run_id = $1 for update", [id]);
      const ending = end();
      for (const isOwner of [true, false]) {
        await expect.poll(async () => (await keepAlive(transaction)) && query(blocked, isOwner)).not.toEqual([]);
        enqueue.delivery(id, { platform: "slack" }, "final");
      }
      await ending;
    });
    await footnote.settled();
    expect([thread(), answersPosted()]).toMatchObject([[ANSWER], [{}]]);
  });

  it("holds the answer back while progress is being posted", async () => {
    const progress = stall("post");
    const { end, thread, answersPosted, reactions } = await ask();
    await progress.reached;
    await end();
    expect(answersPosted()).toEqual([]);
    await progress.release();
    await footnote.settled();
    expect([thread(), answersPosted(), reactions()]).toMatchObject([[ANSWER], [{}], []]);
  });

  it("clears up after a run that was stopped while its progress was being posted", async () => {
    const progress = stall("post");
    const { id, end, thread } = await ask();
    await progress.reached;
    await retract(id, { by: { id: "U0ADMIN" } }, footnote.services);
    await progress.release();
    await end();
    await footnote.settled();
    expect(thread()).toMatchObject([{ reading: expect.stringMatching(/retracted/i) }]);
  });

  it("does not post from memory what was retracted after its end", async () => {
    const mark = stall("markHeard");
    const { id, end, thread, answersPosted } = await ask();
    await mark.reached;
    await end();
    const withoutJobs = { ...footnote.services, enqueue: { ...footnote.services.enqueue, delivery() {} } };
    await retract(id, { by: { id: "U0ADMIN" } }, withoutJobs);
    await mark.release();
    await footnote.settled();
    expect([thread(), answersPosted()]).toMatchObject([[{ reading: expect.stringMatching(/retracted/i) }], []]);
  });

  it("clears a mark that arrives after the run was stopped and cleared up", async () => {
    const mark = stall("markHeard");
    const { id, end, reactions } = await ask();
    await mark.reached;
    await retract(id, { by: { id: "U0ADMIN" } }, footnote.services);
    await footnote.settled();
    await mark.release();
    await end();
    await expect.poll(reactions).toEqual([]);
  });

  it("takes no more runs than it has slots, with and without jobs", async () => {
    const { opened, open } = gate();
    footnote.model.setScript((request) => opened.then(() => answerRevenue(null)(request)));
    const count = async (state: string) => (await query("select from footnote.runs where state = $1", state)).length;
    const jobs = async () => (await query("select from bullmq.job where queue = 'run' and state = 'active'")).length;
    for (let n = 0; n < 6; n++) {
      await footnote.ledger.query("update footnote.runs set asker = id");
      await footnote.send(footnote.slack.mention("Revenue by country?"));
    }
    await expect.poll(async () => [await jobs(), await count("running")]).toEqual([4, 4]);
    expect(await count("waiting")).toBe(2);
    open();
  });
});
