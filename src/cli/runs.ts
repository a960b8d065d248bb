import { DateTime } from "luxon";
import { metersOf } from "../agent/meters.ts";
import { commandNow, type RunState } from "../agent/run-state.ts";
import { loadSettings } from "../config/load-settings.ts";
import { type DeliveryRow, findDeliveries } from "../ledger/deliveries.ts";
import { commandsByAddress } from "../ledger/people.ts";
import { latestRuns } from "../ledger/runs.ts";
import type { Session } from "../ledger/session.ts";
import { votesOn } from "../ledger/votes.ts";
import { describeEvent } from "../messages/timeline.ts";
import { dollars, duration, moment } from "../messages/wording.ts";
import { inert, tableLines } from "../platforms/terminal/render.ts";
import { admissionTime, type Run } from "../runs/command.ts";
import { readRun, runsFrom, type StoredCommand, toStored } from "../runs/stored-command.ts";
import { loadState } from "../runs/stored-run.ts";
import { connectLedger, logFor } from "./connect-ledger.ts";
import { type DayOptions, spanOf } from "./days.ts";
import { withLifetime } from "./lifetime.ts";
import { stepsJson, usageJson } from "./run-json.ts";

export interface RunsOptions extends DayOptions {
  readonly person?: string;
  readonly status?: string;
  readonly source?: string;
  readonly json?: boolean;
  readonly limit: number;
}

export function runs(id: string | undefined, options: RunsOptions): Promise<number> {
  const settings = loadSettings({ env: process.env, cwd: process.cwd() });
  return withLifetime(async (lifetime) => {
    const { ledger } = await connectLedger(settings, logFor(settings, "error"), lifetime);
    const output = id === undefined ? await list(ledger, options, settings.timeZone) : await show(ledger, id, options);
    if (output === null) {
      process.stderr.write(`There is no run ${inert(id ?? "")} on this ledger. "footnote runs" lists them.\n`);
      return 1;
    }
    process.stdout.write(`${output}\n`);
    return 0;
  });
}

async function list(ledger: Session, options: RunsOptions, zone: string): Promise<string> {
  const { json, limit, person, status, source } = options;
  const people = person === undefined ? undefined : await idsOf(person, ledger);
  const filter = { people, status, source, ...spanOf(options, zone) };
  const latest = await runsFrom(latestRuns(ledger, limit, filter));
  const deliveries = await findDeliveries(
    ledger,
    latest.map(({ id }) => id),
  );
  const summaries = await Promise.all(
    latest.map(async (run) =>
      summaryOf(
        run,
        await loadState(ledger, run.id, "facts"),
        deliveries.find(({ id }) => id === run.id),
      ),
    ),
  );
  if (json) return JSON.stringify(summaries);
  if (summaries.length === 0) return Object.values(filter).some(Boolean) ? "No run matches." : "No runs yet.";
  const rows = summaries.map((run) => [
    run.runId,
    DateTime.fromISO(run.admittedAt, { zone, locale: "en-US" }).toFormat("yyyy-MM-dd HH:mm"),
    `${run.withdrawn ?? run.status}${run.delivery?.problem ? " (!)" : ""}`,
    run.askerName ?? run.asker ?? "",
    run.source ?? "",
    run.costUsd === null ? "" : dollars(run.costUsd),
    run.handOverOf ? `Hand-over of ${run.handOverOf}` : run.question,
  ]);
  const columns = ["Run", "Asked", "Status", "Asker", "Source", "Cost", "Question"].map((label) => ({
    label,
    align: "left" as const,
  }));
  const problems = summaries.flatMap(({ runId, delivery }) =>
    delivery?.problem ? [inert(`(!) ${runId}: ${delivery.problem}`)] : [],
  );
  return [...tableLines({ columns, rows, totalRows: rows.length }, limit), ...problems].join("\n");
}

/** An e-mail address stands for whoever has asked under it. */
async function idsOf(person: string, ledger: Session): Promise<string[]> {
  const commands = person.includes("@") ? await commandsByAddress<StoredCommand>(ledger, person) : [];
  return [person, ...commands.map(({ asker }) => asker.id)];
}

async function show(ledger: Session, id: string, { json }: RunsOptions): Promise<string | null> {
  const run = await readRun(ledger, id);
  if (!run) return null;
  const state = await loadState(ledger, id, "facts");
  const [delivery] = await findDeliveries(ledger, [id]);
  const summary = summaryOf(run, state, delivery);
  const steps = stepsJson(state);
  const votes = await votesOn(ledger, id);
  if (json) {
    const events = state.events.map((event, index) => ({ seq: index + 1, ...event }));
    return JSON.stringify({
      ...summary,
      command: toStored(run.command),
      usage: usageJson({ run, state }),
      steps,
      votes,
      events,
    });
  }
  const { question, asker, place, now, timeZone, model, job } = run.command;
  const offset = (at: string) => `+${duration(Date.parse(at) - admissionTime(run.command))}`.padStart(12);
  const lines = [
    `${run.id}: ${summary.status}${run.withdrawn ? `, and since ${run.withdrawn}` : ""}`,
    `Question  ${question}`,
    `Asked     ${moment(now, timeZone)}, by ${asker.name ?? (asker.id || "the operator")}, in ${place.platform}`,
    `Source    ${summary.source ?? "none"}`,
    `Workflow  ${summary.workflow}`,
    `Model     ${model?.id ?? "none"}${summary.costUsd === null ? "" : `, ${dollars(summary.costUsd)}`}`,
    ...(delivery ? [`Delivery  ${delivery.problem ?? (delivery.settled ? "delivered" : "under way")}`] : []),
    ...(job.kind === "step" ? [`Step      ${job.stepId} of ${job.of}`] : []),
    ...steps.map(
      ({ id: step, runId, outcome, goal, item }) =>
        `Step      ${step}: ${outcome}${runId ? `, as ${runId}` : ""}: ${item ?? goal}`,
    ),
    ...votes.map(({ voter, thumb, comment }) => `Vote      ${thumb}, by ${voter}${comment ? `: ${comment}` : ""}`),
    "",
    ...state.events.map(
      (event) => `${offset(event.at)}  ${describeEvent(event).replaceAll("\n", `\n${" ".repeat(16)}`)}`,
    ),
  ];
  return inert(lines.join("\n"));
}

function summaryOf(
  { id, command, status, state, admittedAt, endedAt, withdrawn }: Run,
  record: RunState,
  delivery?: DeliveryRow<unknown>,
) {
  return {
    runId: id,
    status: status ?? state,
    withdrawn,
    question: command.question,
    asker: command.asker.id || null,
    askerName: command.asker.name ?? null,
    platform: command.place.platform,
    source: command.source,
    workflow: commandNow(command, record).workflow,
    handOverOf: command.job.kind === "hand-over" ? command.job.of : null,
    costUsd: command.model && !command.model.prices ? null : metersOf(record).spent.usd,
    admittedAt: admittedAt.toISOString(),
    endedAt: endedAt?.toISOString() ?? null,
    delivery: delivery ? { settled: delivery.settled, problem: delivery.problem } : null,
  };
}
