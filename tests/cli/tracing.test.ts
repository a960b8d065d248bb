import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { checkTracing } from "../../src/cli/doctor/check-tracing.ts";
import { withLifetime } from "../../src/cli/lifetime.ts";
import { openTracer } from "../../src/cli/tracing/open-tracer.ts";
import { loadSettings } from "../../src/config/load-settings.ts";
import { createLog } from "../../src/config/log.ts";
import { admit } from "../../src/runs/admission/admit.ts";
import type { Command } from "../../src/runs/command.ts";
import { endRun } from "../../src/runs/end-run.ts";
import { loadRun } from "../../src/runs/stored-run.ts";
import { startCollector } from "../support/collector.ts";
import { startInProcess } from "../support/in-process.ts";
import { createInstallation, type Installation } from "../support/installation.ts";
import type { RequestView } from "../support/model-server/index.ts";
import {
  answerRevenue,
  answerSpec,
  claim,
  present,
  read,
  report,
  REVENUE_SQL,
  revenueScript,
  SHOP_MODEL,
} from "../support/shop.ts";

const RUN = "admit > invoke_agent data-analysis";
const settingsOf = (env: Record<string, string>) => loadSettings({ env, cwd: import.meta.dirname });

const DEEP = "admit > invoke_agent deep";
const STEP = `${DEEP} > invoke_agent step`;

const FIND = { id: "s1", goal: "Find the countries by revenue", criterion: "Ranks them." };
const forEach = { step: "s1", column: "country", differs: "What to drill into depends on what stands out.", most: 2 };
const DRILL = { id: "s2", goal: "Look into the country", criterion: "Says what stands out.", forEach };

/** A deep run of one step, and of two more that are mapped over its rows. */
function investigate({ tools, turn, firstUserText }: RequestView) {
  const offers = (name: string) => tools.some((tool) => tool.name === name);
  if (offers("write_plan")) return [{ name: "write_plan", input: { steps: [FIND, DRILL] } }];
  if (offers("judge_step")) return [{ name: "judge_step", input: { met: true, reason: "It does." } }];
  const own = /next result will be (s\S+\.r\d+)/.exec(firstUserText)?.[1];
  if (own) return turn === 0 ? [read(REVENUE_SQL)] : [report(claim("USA led with 523.06.", own))];
  const found = /s1\.r\d+/.exec(firstUserText)?.[0];
  return [present(found), report(claim("USA led with 523.06.", found))];
}

async function ownCollector() {
  const collector = await startCollector();
  onTestFinished(() => collector.close());
  return collector;
}

describe("a trace", () => {
  let installation: Installation;
  beforeAll(async () => {
    const policies = "policies: [{ mask: Phone, unless: [admins] }]\n";
    installation = await createInstallation({ files: { "policed.yml": SHOP_MODEL + policies } });
    const url = installation.shop.readerUrl;
    const sources = { staff: { url, private: true }, policed: { url, semantic: "policed.yml" } };
    const stages = { plan: "anthropic:claude-opus-5-6", verify: "anthropic:claude-haiku-4-5" };
    const settings = {
      sources,
      profiles: { staged: { stages } },
      plainQuestions: false,
      worker: { drainSeconds: 0 },
      groups: { admins: { admin: true, members: ["U0ADMIN"] } },
    };
    installation.configure({ settings, shop: { default: true } });
  });
  afterAll(() => installation.remove());

  async function start(env: Record<string, string>, workers = true) {
    const footnote = await startInProcess({ ...installation, env: { ...installation.env, ...env } }, { workers });
    installation.model.requests.length = 0;
    onTestFinished(footnote.stop);
    return footnote;
  }

  it("follows a run to the worker that resumes it, and ends the call that was cut off", async () => {
    const collector = await ownCollector();
    const [first, last] = revenueScript("r1", null);
    installation.model.setScript([{ attempts: [{ hang: true }, first] }, last]);
    const before = await start(collector.env, false);
    const worker = before.work();
    const { runId } = await admit(before.question("Revenue?"), before.services);
    await expect.poll(() => installation.model.requests.length).toBeGreaterThan(0);
    await worker.close();
    const after = await start(collector.env);
    await after.ended(runId);
    await expect.poll(() => collector.paths().filter((path) => path.startsWith(`${RUN} > chat`))).toHaveLength(3);

    const calls = collector.spans
      .filter(({ name }) => name.startsWith("chat"))
      .toSorted((a, b) => a.startTimeUnixNano.localeCompare(b.startTimeUnixNano));
    expect(calls.map(({ attributes }) => attributes["error.type"])).toEqual(["INTERRUPTED", undefined, undefined]);
    const [run] = collector.spans.filter(({ name }) => name.startsWith("invoke_agent"));
    expect(run.events.map(({ name }) => name)).toEqual(["started", "handed-back", "started"]);
    expect(run.startTimeUnixNano <= calls[0].startTimeUnixNano).toBe(true);
  });

  it("shows a Stop and a refusal", async () => {
    const collector = await ownCollector();
    const { question, services, model } = await start(collector.env);
    model.setScript([{ hang: true }]);
    const { runId } = await admit(question("Revenue?"), services);
    await expect.poll(() => model.requests.length).toBe(1);
    await endRun((await loadRun(services.ledger, runId)).run, { reason: "stopped" }, services);
    await admit(question("in shpo: Revenue?"), services);
    await expect
      .poll(() => collector.spans)
      .toMatchObject([
        { name: "admit", attributes: { "footnote.outcome": "created" } },
        { attributes: { "error.type": "INTERRUPTED" } },
        { attributes: { "footnote.status": "cancelled" } },
        { name: "admit", attributes: { "footnote.outcome": "SOURCE_UNKNOWN" } },
      ]);
  });

  it("has a deep run's steps under it, each stage with its profile's model, and no item in a step's name", async () => {
    const collector = await ownCollector();
    const footnote = await start(collector.env);
    expect((await footnote.ask("with staged: deep: Revenue?", investigate)).status).toBe("answered");
    await expect.poll(() => collector.paths().filter((path) => path === STEP)).toHaveLength(3);

    const calls = collector.spans.filter(({ name }) => name.startsWith("chat"));
    expect(
      new Set(calls.map((span) => `${collector.paths([span])[0]} to ${span.attributes["footnote.stage"]}`)),
    ).toEqual(
      new Set([
        `${DEEP} > chat claude-opus-5-6 to plan`,
        `${STEP} > chat claude-sonnet-5-6 to step`,
        `${STEP} > chat claude-haiku-4-5 to verify`,
        `${DEEP} > chat claude-sonnet-5-6 to report`,
      ]),
    );
    const steps = collector.spans.filter(({ name }) => name === "invoke_agent step");
    expect(steps.map(({ attributes }) => attributes)).toMatchObject(
      ["s1", "s2", "s2"].map((step) => ({ "footnote.step": step, "footnote.outcome": "verified" })),
    );
    expect(JSON.stringify(collector.spans)).not.toMatch(/germany/i);
  });

  it("ends the steps that a Stop reached, with no content where the planner saw a private answer", async () => {
    const collector = await ownCollector();
    const footnote = await start({ ...collector.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true" });
    const { services, model } = footnote;
    const asAdmin = { thread: "private", as: "U0ADMIN" };
    const decline = { name: "decline", input: { reason: "not_in_data", message: "There are no marmots." } };
    await footnote.ask("ops: Any marmots?", [[decline]], asAdmin);
    model.requests.length = 0;
    model.setScript((request) => (request.turn === 0 ? investigate(request) : { hang: true }));
    const { runId } = await admit(footnote.question("deep: Revenue?", asAdmin), services);
    await expect.poll(() => model.requests.length).toBe(3);
    expect(model.requests[0]?.firstUserText).toContain("marmots");
    await endRun((await loadRun(services.ledger, runId)).run, { reason: "stopped" }, services);

    await expect.poll(() => collector.paths().filter((path) => path.startsWith(`${STEP} > chat`))).toHaveLength(2);
    expect(collector.paths()).toContain(`${STEP} > execute_tool run_read_query`);
    expect(JSON.stringify(collector.spans)).not.toMatch(/marmots|orders/);
  });

  it("holds content when asked to, except from a private source or one with a policy", async () => {
    const collector = await ownCollector();
    const footnote = await start({ ...collector.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true" });
    await footnote.ask("Marmot revenue?", answerRevenue(null));
    await footnote.ask("in staff: Marmot revenue?", answerRevenue(null));
    await footnote.ask("in policed: Marmot revenue?", answerSpec());
    await expect.poll(() => collector.paths().filter((path) => path === RUN)).toHaveLength(3);
    const from = (source: string) =>
      collector.spans.filter(({ attributes }) => attributes["footnote.source"] === source);
    expect(Object.assign({}, ...from("shop").map(({ attributes }) => attributes))).toMatchObject({
      "footnote.question": "Marmot revenue?",
      "footnote.answer": "USA led with 523.06.",
      "db.query.text": expect.stringContaining("from orders"),
      "gen_ai.tool.call.arguments": expect.stringContaining("claims"),
    });
    for (const source of ["staff", "policed"]) {
      expect(collector.paths(from(source))).toEqual(expect.arrayContaining([`${RUN} > execute_tool compose_report`]));
      expect(JSON.stringify(from(source))).not.toMatch(/Marmot|orders|USA/);
    }
  });
});

describe("the collector", () => {
  const AN_HOUR_MS = 3_600_000;

  /** Makes spans in a process that then exits. One batch has an hour, so an exit that waited for it would never come. */
  async function traceAndExit(
    env: Record<string, string>,
    { spans = 1, exitMs = 1, beforeExit = async (_lines: string[]) => {} },
  ) {
    const lines: string[] = [];
    const log = createLog({ level: "info", secrets: [], stream: { write: (line) => void lines.push(line) } });
    const settings = settingsOf(env);
    const traceId = await withLifetime(async (lifetime) => {
      const tracer = openTracer(
        { ...settings.tracing.value, timeoutMs: AN_HOUR_MS, exitMs },
        { settings: () => settings, log, lifetime },
      );
      const admissions = Array.from({ length: spans }, () => tracer.admitting());
      for (const each of admissions) each.end({ runId: "run_1", command: { place: { platform: "cli" } } as Command });
      await beforeExit(lines);
      return admissions[0].context.traceId;
    });
    return { traceId, lines };
  }

  it("is sent the last spans at exit, as protobuf by default, with the headers given", async () => {
    const { url, requests } = await ownCollector();
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${url}/otlp/`,
      OTEL_EXPORTER_OTLP_HEADERS: "authorization=Basic%20a==, b=c",
    };
    const { traceId } = await traceAndExit(env, { exitMs: AN_HOUR_MS });
    const headers = { "content-type": "application/x-protobuf", authorization: "Basic a==", b: "c" };
    expect(requests).toMatchObject([{ path: "/otlp/v1/traces", headers }]);
    expect(requests[0]?.body.toString("hex")).toContain(traceId);
  });

  it("is hung up on at exit when it never answers", async () => {
    const { env, faults, requests } = await ownCollector();
    faults.push("hang");
    await traceAndExit(env, { beforeExit: () => expect.poll(() => requests.length).toBe(1) });
    await expect.poll(() => requests[0]?.closed).toBe(true);
  });

  it("is not waited for at exit once it is known to be down", async () => {
    const { env, faults, requests } = await ownCollector();
    faults.push(503, "hang");
    await traceAndExit(env, { exitMs: AN_HOUR_MS, beforeExit: (logged) => expect.poll(() => logged.length).toBe(1) });
    await expect.poll(() => requests.map(({ closed }) => closed)).not.toContain(false);
  });

  it("is tried again when it is busy", async () => {
    const { env, faults, spans } = await ownCollector();
    faults.push(503);
    const { lines } = await traceAndExit(env, { beforeExit: (logged) => expect.poll(() => logged.length).toBe(2) });
    expect(spans).toHaveLength(1);
    expect(lines).toEqual([expect.stringContaining("status 503"), expect.stringContaining("takes spans again")]);
  });

  it("costs one warning however many batches it refuses, and a warning from doctor", async () => {
    const { env, faults } = await ownCollector();
    expect(await checkTracing(settingsOf(env))).toMatchObject([{ status: "ok" }]);
    faults.push(...Array(9).fill(401));
    expect((await traceAndExit(env, { spans: 1_500, exitMs: AN_HOUR_MS })).lines).toEqual([
      expect.stringContaining("Spans may be lost"),
    ]);
    const warning = { status: "warning", message: expect.stringContaining("status 401") };
    expect(await checkTracing(settingsOf(env))).toMatchObject([warning]);
  });
});

describe("the tracing variables", () => {
  const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1" };

  it.each([{}, { ...ON, OTEL_SDK_DISABLED: "TRUE" }, { ...ON, OTEL_TRACES_EXPORTER: "none" }])(
    "%j leave it off",
    (env) => {
      expect(settingsOf(env).tracing).toEqual({ ok: true, value: null });
    },
  );

  it("take the traces' own endpoint as written", () => {
    const url = "http://127.0.0.1:1/spans";
    expect(settingsOf({ ...ON, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: url }).tracing).toMatchObject({ value: { url } });
  });

  it.each([
    ["OTEL_EXPORTER_OTLP_ENDPOINT", "localhost:4318"],
    ["OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"],
    ["OTEL_EXPORTER_OTLP_TRACES_TIMEOUT", "10s"],
    ["OTEL_EXPORTER_OTLP_HEADERS", "key=a%0Ab"],
  ])("name %s when it is %s, and stop nothing else", (name, value) => {
    expect(settingsOf({ ...ON, [name]: value }).tracing).toMatchObject({
      ok: false,
      message: expect.stringContaining(name),
    });
  });
});

it("loads OpenTelemetry only on demand", () => {
  const root = new URL("../../src/", import.meta.url);
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const eager = files.filter((name) =>
    /from "(@opentelemetry|.*\/tracing)\//.test(readFileSync(new URL(name, root), "utf8")),
  );
  expect(new Set(eager.map((name) => name.replace(/[^/]+$/, "")))).toEqual(new Set(["cli/tracing/"]));
});
