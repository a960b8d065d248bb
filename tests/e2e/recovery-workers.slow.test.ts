import { describe, expect, it } from "vitest";
import { BACKENDS } from "../support/installation.ts";
import { answerRevenue, claim, present, read, report, revenueScript } from "../support/shop.ts";
import { ANSWER, gate, READ, REPORT, scenes, TAKEOVER_MS } from "./recovery-scene.ts";

const setScene = scenes();
const ONE_ANSWER = [expect.stringMatching(ANSWER)];

/** `counted` has no index, so Postgres counts each read of it. A read of `held` lasts until `latch` is advanced. */
const WATCHED_TABLES = `
  create table counted as select 7 as n;
  create sequence latch;
  create function once_unlatched() returns integer language plpgsql security definer as $$
    begin while not (select is_called from public.latch) loop perform pg_sleep(0.05); end loop; return 8; end $$;
  create view held as select once_unlatched() as n;`;

describe.concurrent("a worker that", () => {
  const available = BACKENDS.filter((each) => each.available);

  it.for(available)("is killed has its runs resumed, on the $backend queue", async ({ backend }, context) => {
    // The worker dies holding the source's only slot, for a statement that could take longer than this test waits.
    const limits = { statementSeconds: 120, concurrentStatements: 1 };
    const scene = await setScene(context, { backend, sql: WATCHED_TABLES, shop: limits });
    const { model, shop, until, requestsAbout, eventsOf } = scene;
    const querying = [
      [read("select n from counted"), read("select n from held")],
      [present("r2"), report(claim("It is 8.", "r2"))],
    ];
    const calling = [READ, { attempts: [{ hang: true }, REPORT] }];
    model.setScript(({ firstUserText, turn }) => (firstUserText.includes("Mid-query?") ? querying : calling)[turn]);
    const heldReads = async () =>
      (await shop.query("select from pg_stat_activity where datname = $1 and wait_event = 'PgSleep'", [shop.name]))
        .rowCount;

    const victim = await scene.serve();
    const midCall = await scene.ask(victim, "Mid-call?");
    await until(() => requestsAbout("Mid-call?").length === 2);
    const midQuery = await scene.ask(victim, "Mid-query?");
    await until(async () => (await heldReads()) === 1);
    await victim.stop("SIGKILL");
    await until(async () => (await heldReads()) === 0);
    await shop.query("select nextval('latch')");
    const heir = await scene.serve("worker");

    expect(await scene.lastWords(midCall)).toEqual(ONE_ANSWER);
    const [, cutOff, resumed] = requestsAbout("Mid-call?");
    expect(requestsAbout("Mid-call?").map(({ turn }) => turn)).toEqual([0, 1, 1]);
    expect(JSON.stringify(resumed.body)).toBe(JSON.stringify(cutOff.body));
    const [, { reserved }] = await eventsOf(midCall, "model-called");
    const [first, second] = (await eventsOf(midCall, "model-replied")).map(({ charge }) => charge.usd);
    expect(reserved.usd).toBeGreaterThan(second);
    expect((await scene.runOf(midCall)).spent_usd).toBeCloseTo(first + reserved.usd + second, 9);

    expect(await scene.lastWords(midQuery)).toEqual([expect.stringMatching(/^It is 8/)]);
    expect(requestsAbout("Mid-query?").map(({ turn }) => turn)).toEqual([0, 1]);
    expect((await eventsOf(midQuery, "read-started")).map(({ name }) => name)).toEqual(["r1", "r2", "r2"]);
    // A session's counts are complete only once it has ended.
    await heir.stop();
    const sessions = "select from pg_stat_activity where datname = $1 and application_name = 'footnote'";
    await until(async () => (await shop.query(sessions, [shop.name])).rowCount === 0);
    const scans = "select seq_scan::integer from pg_stat_user_tables where relname = 'counted' and seq_scan > 0";
    expect(await until(async () => (await shop.query(scans)).rows[0])).toEqual({ seq_scan: 1 });
    expect([model.violations, scene.slack.violations]).toEqual([[], []]);
  });

  it("is killed by one run three times leaves it failed, and a hand-back is not counted", async (context) => {
    const scene = await setScene(context, { script: [{ hang: true }], worker: { leaseSeconds: 2, drainSeconds: 0 } });
    let worker = await scene.serve();
    const event = await scene.ask(worker, "Revenue?");
    for (const [earlier, signal] of (["SIGKILL", "SIGTERM", "SIGKILL", "SIGKILL"] as const).entries()) {
      await scene.until(() => scene.model.requests.length > earlier);
      await worker.stop(signal);
      worker = await scene.serve("worker");
    }
    expect(await scene.lastWords(event)).toEqual([expect.stringContaining("cut off 3 times")]);
    expect(await scene.eventsOf(event, "ended")).toMatchObject([{ status: "failed", stopReason: "crashed" }]);
    expect(scene.model.requests).toHaveLength(4);
  });

  it("is frozen, overtaken and woken cannot write", async (context) => {
    const scene = await setScene(context);
    const [frozen, woken] = [gate(), gate()];
    scene.model.setScript(async ({ turn, attempt }) => {
      if (turn > 0) return REPORT;
      await (attempt === 0 ? frozen : woken).opened;
      return attempt === 0 ? [read("select name from customers")] : READ;
    });
    const sleeper = await scene.serve();
    const event = await scene.ask(sleeper, "Revenue?");
    await scene.until(() => scene.model.requests.length === 1 && scene.readings(event).length === 1);
    sleeper.child.kill("SIGSTOP");
    frozen.open();
    await scene.serve("worker");
    await scene.until(() => scene.model.requests.length === 2);

    const before = await scene.eventsOf(event);
    sleeper.child.kill("SIGCONT");
    await sleeper.printed(/Run was stopped or taken over/);
    expect(await scene.eventsOf(event)).toEqual(before);
    woken.open();
    expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    expect(scene.model.requests.map(({ turn }) => turn)).toEqual([0, 0, 1]);
  });

  it("waits on a silent model for longer than its lease keeps the run", async (context) => {
    const scene = await setScene(context, { script: [{ calls: READ, delayMs: TAKEOVER_MS }, REPORT] });
    const [bot] = await Promise.all([scene.serve(), scene.serve("worker")]);
    const event = await scene.ask(bot, "Revenue?");
    expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    expect([(await scene.runOf(event)).epoch, scene.model.requests.length]).toEqual([1, 2]);
  });

  it("is killed between a run's end and its delivery leaves the answer to the sweeper", async (context) => {
    // Long enough for progress, whose stalled delivery must not hold the run up.
    const scene = await setScene(context, { script: [{ calls: READ, delayMs: 2_500 }, REPORT] });
    const victim = await scene.serve();
    await scene.query(`create function stall() returns trigger language plpgsql as $$ begin perform pg_sleep(600); end $$;
      create trigger stall before update on footnote.deliveries for each row execute function stall()`);
    const event = await scene.ask(victim, "Revenue?");
    await scene.until(async () => (await scene.runOf(event)).state === "ended");
    await victim.stop("SIGKILL");
    await scene.query(`select pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and application_name like 'footnote%'`);
    await scene.query("drop function stall cascade");
    await scene.emptyQueue();
    expect(scene.readings(event)).toEqual([]);

    await scene.serve("worker");
    expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    expect(scene.model.requests).toHaveLength(2);
  });

  it("is killed between posting and recording the post leaves one message", async (context) => {
    const scene = await setScene(context);
    const [bot, victim] = await Promise.all([scene.serve("bot"), scene.serve("worker")]);
    const when = ({ text }) => ANSWER.test(text) && victim.child.kill("SIGKILL");
    scene.slack.fail("chat.postMessage", { kind: "delay", ms: 100, when });
    const event = await scene.ask(bot, "Revenue?");
    await scene.until(() => scene.readings(event).some((reading) => ANSWER.test(reading)));
    expect(await scene.query("select progress from footnote.deliveries")).toMatchObject([
      { progress: { posts: { thread: null } } },
    ]);

    await scene.serve("worker");
    expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    const posts = scene.slack.calls.filter(({ method }) => method === "chat.postMessage");
    expect(posts.filter(({ args }) => ANSWER.test(args.text))).toHaveLength(1);
  });

  it("is killed while its progress is on the way to Slack does not undo the answer", async (context) => {
    const scene = await setScene(context);
    const { slack, until } = scene;
    const posted = gate();
    const second = { attempts: [{ hang: true }, REPORT] };
    scene.model.setScript(async ({ turn }) => (await posted.opened, [READ, second][turn]));
    const victim = await scene.serve();
    const event = await scene.ask(victim, "Revenue?");
    await until(() => scene.readings(event).length === 1);
    const isHeld = () => scene.model.requests.length >= 2;
    slack.fail("chat.update", { kind: "rate-limit", seconds: 1, times: Infinity, when: () => !isHeld() });
    slack.fail("chat.update", { kind: "hang", when: () => victim.child.kill("SIGKILL") });
    posted.open();
    await victim.finished;
    const { args } = slack.calls.findLast(({ method }) => method === "chat.update");

    await scene.serve("worker");
    await until(() => ANSWER.test(scene.readings(event)[0]));
    const headers = { authorization: `Bearer ${slack.botToken}` };
    await fetch(`${slack.apiUrl}chat.update`, { method: "POST", headers, body: new URLSearchParams(args) });
    expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    expect(slack.answers(event.channel, event.ts)[0].ts).not.toBe(args.ts);
  });

  it.for(available)(
    "is told to stop delivers what it finishes, on the $backend queue",
    async ({ backend }, context) => {
      const scene = await setScene(context, { backend, worker: { drainSeconds: 120, leaseSeconds: 600 } });
      const draining = gate();
      scene.model.setScript(async ({ turn }) => (turn > 0 && (await draining.opened), revenueScript()[turn]));
      const worker = await scene.serve();
      const events = [];
      for (const text of ["One?", "Two?", "Three?"]) events.push(await scene.ask(worker, text));
      await scene.until(() => scene.model.requests.length === 6);

      const exited = worker.stop();
      await worker.printed(/Shutting down/);
      expect((await fetch(`${worker.url}/readyz`)).status).toBe(503);
      expect((await scene.slack.deliver(scene.slack.mention("Too late?"), worker.events)).acknowledged).toBe(false);
      scene.slack.fail("chat.postMessage", { kind: "rate-limit", seconds: 1, when: ({ text }) => ANSWER.test(text) });
      draining.open();
      expect((await exited).status).toBe(0);
      expect(events.map(scene.readings)).toEqual([ONE_ANSWER, ONE_ANSWER, ONE_ANSWER]);
    },
  );

  it.for(available)("is told to stop hands back the rest, on the $backend queue", async ({ backend }, context) => {
    const script = [READ, { attempts: [{ hang: true }, REPORT] }];
    // With this lease, neither its lapse nor a later sweep can be what moves the run.
    const scene = await setScene(context, { backend, script, worker: { drainSeconds: 0.5, leaseSeconds: 600 } });
    const leaver = await scene.serve();
    const event = await scene.ask(leaver, "Revenue?");
    await scene.until(() => scene.model.requests.length === 2);
    const heir = await scene.serve("worker");

    expect((await leaver.stop()).status).toBe(0);
    expect(await scene.lastWords(event)).toEqual(ONE_ANSWER);
    const pids = (await scene.eventsOf(event, "started")).map(({ worker }) => Number(worker.split(":").at(-1)));
    expect(pids).toEqual([leaver.child.pid, heir.child.pid]);
    expect(await scene.eventsOf(event, "handed-back")).toHaveLength(1);
  });

  it("is a killed `footnote ask` does not block its thread", async (context) => {
    const scene = await setScene(context, { script: [{ hang: true }] });
    const killed = scene.start(["ask", "First?", "--thread", "t"]);
    await scene.until(() => scene.model.requests.length === 1);
    await killed.stop("SIGKILL");
    scene.model.setScript(answerRevenue(null));

    const { status, stdout } = await scene.start(["ask", "Second?", "--thread", "t"]).finished;
    expect([status, stdout]).toEqual([0, expect.stringMatching(ANSWER)]);
    expect(await scene.query("select status from footnote.runs order by number")).toEqual([
      { status: "cancelled" },
      { status: "answered" },
    ]);
  });
});
