import { createHash } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Attributes, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import * as resources from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  RandomIdGenerator,
  type ReadableSpan,
  type SpanExporter,
} from "@opentelemetry/sdk-trace-base";
import { audienceFor } from "../../agent/conclude.ts";
import type { RunState } from "../../agent/run-state.ts";
import type { Log } from "../../config/log.ts";
import type { Settings } from "../../config/settings.ts";
import type { TracingSettings } from "../../config/tracing-settings.ts";
import { createScrubber } from "../../core/secrets.ts";
import { messageOf, shorten } from "../../core/text.ts";
import type { Command, Run } from "../../runs/command.ts";
import type { Tracer } from "../../runs/services.ts";
import type { Lifetime } from "../lifetime.ts";
import { VERSION } from "../version.ts";
import { sendSpans } from "./send-spans.ts";
import { type Finished, finishedBy } from "./spans.ts";

const LONGEST_CONTENT = 8_000;
const FAILED_ROUNDS = new Set(["retried", "refused"]);

const RETRY_AFTER_MS = [1_000, 3_000];
const [EXPORTED, NOT_EXPORTED] = [0, 1];

interface Surroundings {
  /** Those in force, which a reload changes. */
  readonly settings: () => Settings;
  readonly log: Log;
  readonly lifetime: Lifetime;
}

/** Registers nothing globally, so no library's own spans, with whatever they hold, can join these. */
export function openTracer(tracing: TracingSettings, { settings, log, lifetime }: Surroundings): Tracer {
  const pipeline = openPipeline(tracing, log);
  lifetime.onEnd(pipeline.close);
  const random = new RandomIdGenerator();
  // The SDK takes a span's id from nowhere but its generator.
  let nextSpanId: string | undefined;
  const tracer = new BasicTracerProvider({
    resource: describeProcess(),
    spanProcessors: [pipeline.processor],
    idGenerator: {
      generateTraceId: random.generateTraceId,
      generateSpanId: () => nextSpanId ?? random.generateSpanId(),
    },
  }).getTracer("footnote", VERSION);

  function emit({ id, command }: Pick<Run, "id" | "command">, finished: Finished, withContent: boolean): void {
    if (!command.trace) return;
    const { name, isRun, under, from, to, error, content = {}, moments = [] } = finished;
    const parent = trace.setSpanContext(ROOT_CONTEXT, { ...command.trace, ...(under && { spanId: spanIdOf(under) }) });
    const attributes = { ...labelsOf(id, command), ...finished.attributes, "error.type": error };
    const kind = finished.remote ? SpanKind.CLIENT : SpanKind.INTERNAL;
    nextSpanId = isRun && spanIdOf(isRun);
    const span = tracer.startSpan(name, { kind, attributes, startTime: new Date(from) }, parent);
    nextSpanId = undefined;
    for (const [key, text] of Object.entries(withContent ? content : {})) {
      if (text) span.setAttribute(key, shorten(createScrubber(settings().secrets)(text), LONGEST_CONTENT));
    }
    for (const moment of moments) span.addEvent(moment.name, new Date(moment.at));
    if (error) span.setStatus({ code: SpanStatusCode.ERROR, message: error });
    span.end(new Date(to));
  }

  /** Spans leave before it is known what a run will go on to read, so a source with any policy gives no content. */
  function mayShow(command: Command, state: RunState): boolean {
    const isOpen = state.briefing?.policies === "" && settings().sources[command.source ?? ""]?.private === false;
    return tracing.content && isOpen && audienceFor(command, state) === "thread";
  }

  function safely(work: () => void): void {
    try {
      work();
    } catch (err) {
      log.warn({ err }, "A span could not be made");
    }
  }

  return {
    admitting() {
      const span = tracer.startSpan("admit", { kind: SpanKind.SERVER }, ROOT_CONTEXT);
      const { traceId, spanId, traceFlags } = span.spanContext();
      return {
        context: { traceId, spanId, traceFlags },
        end({ runId, command, code }) {
          span.setAttributes({ ...labelsOf(runId, command), "footnote.outcome": code ?? "created" }).end();
        },
      };
    },
    recorded: (run, state) =>
      safely(() => {
        for (const finished of finishedBy(run, state)) emit(run, finished, mayShow(run.command, state));
      }),
    delivered: (run, { since, outcome }) =>
      safely(() => {
        const name = run.state === "ended" ? "deliver answer" : "deliver progress";
        const [from, to] = [new Date(since).toISOString(), new Date().toISOString()];
        const error = FAILED_ROUNDS.has(outcome) ? outcome : undefined;
        emit(run, { name, remote: true, from, to, error, attributes: { "footnote.outcome": outcome } }, false);
      }),
  };
}

function spanIdOf(runId: string): string {
  return createHash("sha256").update(runId).digest("hex").slice(0, 16);
}

function labelsOf(runId: string, { place, source, profile }: Command): Attributes {
  return {
    "footnote.run.id": runId,
    "footnote.platform": place.platform,
    "footnote.source": source ?? undefined,
    "footnote.profile": profile?.name,
  };
}

/** The SDK's detector of processes is left out, because it reports the command line, which holds `ask`'s question. */
function describeProcess() {
  const own = { "service.name": "footnote", "service.version": VERSION, "process.pid": process.pid };
  return resources
    .defaultResource()
    .merge(resources.resourceFromAttributes({ ...own, "host.name": hostname() }))
    .merge(resources.detectResources({ detectors: [resources.envDetector] }));
}

/** Batches spans and sends them in the background. The queue is bounded, so a collector that is away costs only spans. */
function openPipeline(settings: TracingSettings, log: Log) {
  const closed = new AbortController();
  /** When each batch that is on its way set out. */
  const underWay = new Map<Promise<void>, number>();
  let failing = false;
  let closing = false;

  async function send(spans: ReadableSpan[]): Promise<void> {
    const giveUp = new AbortController();
    const abort = () => giveUp.abort();
    const timer = setTimeout(abort, settings.timeoutMs);
    closed.signal.addEventListener("abort", abort);
    try {
      for (const waitMs of [...RETRY_AFTER_MS, null]) {
        closed.signal.throwIfAborted();
        const sent = await sendSpans(spans, settings, giveUp.signal);
        if (sent.ok && failing) log.info("The trace collector takes spans again");
        if (!sent.ok && !failing) log.warn({ reason: sent.message }, "Spans may be lost until the collector is back");
        failing = !sent.ok;
        if (sent.ok) return;
        if (sent.code === "REFUSED" || waitMs === null || closing) throw new Error(sent.message);
        await sleep(waitMs, null, { signal: giveUp.signal });
      }
    } finally {
      clearTimeout(timer);
      closed.signal.removeEventListener("abort", abort);
    }
  }

  const exporter: SpanExporter = {
    export(spans, done) {
      const sending: Promise<void> = send(spans)
        .then(
          () => done({ code: EXPORTED }),
          (error: unknown) => done({ code: NOT_EXPORTED, error: new Error(messageOf(error)) }),
        )
        .finally(() => underWay.delete(sending));
      underWay.set(sending, performance.now());
    },
    shutdown: async () => {},
  };
  const processor = new BatchSpanProcessor(exporter, { scheduledDelayMillis: settings.batchMs });

  async function close(): Promise<void> {
    closing = true;
    // A collector that is already failing, or has been silent for as long as it would be given, is not waited for.
    const silentMs = performance.now() - Math.min(performance.now(), ...underWay.values());
    const patience = setTimeout(() => closed.abort(), failing ? 0 : Math.max(0, settings.exitMs - silentMs));
    await processor.shutdown().catch(() => {});
    await Promise.all(underWay.keys());
    clearTimeout(patience);
  }
  return { processor, close };
}
