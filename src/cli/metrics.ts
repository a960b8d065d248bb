import type { RequestListener } from "node:http";
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import { backlog } from "../ledger/runs.ts";
import type { Session } from "../ledger/session.ts";
import { within } from "../queue/within.ts";
import { admissionTime } from "../runs/command.ts";
import type { Observer } from "../runs/services.ts";

const SECONDS = [0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 180, 900];
const BACKLOG_MS = 2_000;

/** Prometheus metrics. Counters are this process's own; the gauges come from the ledger, and are the same in all. */
export function createMetrics(): { observer: Observer; route(ledger: Session): RequestListener } {
  const register = new Registry();
  collectDefaultMetrics({ register });
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `footnote_${name}`,
    help,
    labelNames,
    registers: [register],
  });

  const admissions = new Counter(named("admissions_total", "Questions received", "platform", "outcome"));
  const runs = new Counter(named("runs_total", "Runs ended", "status", "stop_reason"));
  const runSeconds = new Histogram({
    ...named("run_seconds", "Time from admission to the end of a run"),
    buckets: SECONDS,
  });
  const modelCalls = new Counter(named("model_calls_total", "Model calls", "outcome"));
  const tokens = new Counter(named("model_tokens_total", "Tokens used; cached is a part of input", "kind"));
  const cost = new Counter(named("cost_usd_total", "Cost of the model calls that have an outcome"));
  const statements = new Histogram({
    ...named("statement_seconds", "Time of statements", "source", "outcome"),
    buckets: SECONDS,
  });
  const deliveries = new Counter(named("deliveries_total", "Attempts to deliver an answer", "platform", "outcome"));
  const unfinished = new Gauge(
    named("runs_unfinished", "Runs that are waiting, running, or ended and undelivered", "state"),
  );
  const oldest = new Gauge(named("oldest_waiting_seconds", "Age of the run that has waited longest"));
  const ledgerUp = new Gauge(named("ledger_up", "Whether the ledger answered this scrape"));
  const reloads = new Counter(named("reloads_total", "Changes to the settings and model files", "outcome"));
  const filesValid = new Gauge(named("settings_valid", "Whether the files were valid when they were last read"));
  filesValid.set(1);
  const groupReads = new Counter(named("user_group_reads_total", "Readings of Slack's user groups", "outcome"));

  const observer: Observer = {
    reloaded(outcome) {
      reloads.inc({ outcome });
      filesValid.set(outcome === "applied" ? 1 : 0);
    },
    userGroupsRead: (outcome) => groupReads.inc({ outcome }),
    admitted: (outcome, platform) => admissions.inc({ platform, outcome }),
    sent: (outcome, platform) => deliveries.inc({ platform, outcome }),
    recorded(event, command) {
      if (event.type === "model-replied" || event.type === "model-failed") {
        modelCalls.inc({ outcome: event.type === "model-failed" ? event.code : "ok" });
        cost.inc(event.charge.usd);
      }
      if (event.type === "model-replied") {
        const { inputTokens: input, cachedTokens: cached, outputTokens: output } = event.usage;
        for (const [kind, count] of Object.entries({ input, cached, output })) tokens.inc({ kind }, count);
      } else if (event.type === "tool-replied" && event.databaseMs !== undefined) {
        statements.observe({ source: command.source ?? "", outcome: event.code ?? "ok" }, event.databaseMs / 1_000);
      } else if (event.type === "ended" && command.job.kind !== "step") {
        runs.inc({ status: event.status, stop_reason: event.stopReason });
        runSeconds.observe((Date.parse(event.at) - admissionTime(command)) / 1_000);
      }
    },
  };

  async function scrape(ledger: Session): Promise<string> {
    const counts = await within(BACKLOG_MS, backlog(ledger)).catch(() => undefined);
    ledgerUp.set(counts ? 1 : 0);
    if (counts) {
      const { oldestWaitingSeconds, ...byState } = counts;
      for (const [state, count] of Object.entries(byState)) unfinished.set({ state }, count);
      oldest.set(oldestWaitingSeconds);
    }
    return register.metrics();
  }

  return {
    observer,
    route: (ledger) => (_, response) =>
      void scrape(ledger).then((body) => response.writeHead(200, { "content-type": register.contentType }).end(body)),
  };
}
