import { audienceFor } from "../../../agent/conclude.ts";
import { semanticsOf } from "../../../agent/context.ts";
import type { Claim } from "../../../agent/events.ts";
import type { Panel } from "../../../agent/job-events.ts";
import type { Stop } from "../../../agent/next-step.ts";
import { explainChangeTool } from "../../../agent/tools/explain-change.ts";
import { stateFacts } from "../../../agent/tools/state-facts.ts";
import { Writer } from "../../../facts/writer.ts";
import { FINDING_PHRASES } from "../../../reader/finding/phrases.ts";
import type { RunWithSource } from "../../../runs/context.ts";
import { stepEvent, stepsOf } from "../../../runs/job-steps.ts";
import type { SlotJob } from "../../../runs/job.ts";
import { planChange } from "../../../semantic/change/plan-change.ts";
import { orRefusal } from "../../../semantic/spec/rejection.ts";
import { panelChart } from "../../board/panel-chart.ts";
import { briefWithoutModel, reportPanels } from "../../board/record-panels.ts";
import { readWith } from "../../saved/read-saved.ts";
import { periodLabel } from "../../saved/spec-dates.ts";
import type { Watch } from "../schedule.ts";
import { type Course, follow, type Turn } from "./follow.ts";
import { judge, type Judgement, type Verdict } from "./judge.ts";
import { ALERT_PHRASES } from "./phrases.ts";
import { arrivedPart, waitOf } from "./wait.ts";

/** How many turns one message tells in full. */
const MOST_TURNS = 6;
const GAP = "Some periods since the last check are older than this chart, and were not judged.";
const MOVES: Partial<Record<Watch["test"], "drop" | "rise">> = { drops: "drop", rises: "rise" };

/** Checks an alert, and has something to post only where its readers' picture has changed, or someone asked. */
export async function checkAlert(watch: Watch, job: SlotJob, run: RunWithSource): Promise<Stop> {
  await briefWithoutModel(run, false);
  if (stepsOf(run.journal.state(), "checked").length === 0) {
    const judged = await judge(watch, run);
    if (!judged.ok) return { reason: "source-error", message: judged.message };
    const { news, ...checked } = await check(watch, job, judged.value, run);
    await run.journal.record(stepEvent({ kind: "checked", ...checked }, `Checked the alert: ${news}`));
  }
  const panel = stepsOf(run.journal.state(), "checked")[0]?.panel;
  if (panel) await reportPanels(run, [panel]);
  return { reason: "errand-done" };
}

/** Judges the periods whose data is all there, and waits for the rest. */
async function check(
  watch: Watch,
  { memory: before, asked, schedule: { title } }: SlotJob,
  judgement: Judgement,
  run: RunWithSource,
) {
  const arrived = arrivedPart(judgement);
  const isWaiting = arrived?.latest !== judgement.latest;
  const judgedTo = before?.judged ?? watch.after ?? judgement.latest.previous;
  const course = arrived && (!isWaiting || arrived.latest.id > judgedTo) ? follow(watch, before, arrived) : null;
  const waiting = isWaiting
    ? waitOf(judgement.read.freshness ?? [], before, new Date(run.now()).toISOString(), asked)
    : undefined;
  const memory = {
    holds: false,
    missing: false,
    ...(course?.latest.memory ?? { ...before, judged: judgedTo }),
    waiting,
  };

  const wasTold = before?.waiting?.told === true;
  const isWaitNews = isWaiting ? waiting?.told === true && !wasTold : wasTold;
  const isNew = course !== null && [...course.earlier, course.latest].some((turn) => turn.isNew);
  const news = isWaiting ? "waiting for data" : (course?.latest.news ?? "");
  if (!isNew && !isWaitNews && !asked) return { memory, panel: null, news };

  const { name, warnings } = judgement.read;
  const bare = { title, result: name, claims: [], saidInFull: true, chart: null, warnings, notes: [] };
  const panel: Panel = course ? await panelFor(course, judgement, watch, title, run) : bare;
  const claim = (text: string) => ({ text, evidence: [name] });
  const w = new Writer(run.language);
  const [say, period] = [w.from(ALERT_PHRASES), periodLabel(judgement.latest.period, w)];
  const claims = isWaiting
    ? [...panel.claims, claim(say.waiting(title, period))]
    : [...(wasTold ? [claim(say.arrived)] : []), ...panel.claims];
  return { memory, panel: { ...panel, claims }, news };
}

async function panelFor(
  { earlier, latest, hasGap }: Course,
  { read, result, limits }: Judgement,
  watch: Watch,
  title: string,
  run: RunWithSource,
): Promise<Panel> {
  const w = new Writer(run.language);
  const [say, { by, units }] = [w.from(ALERT_PHRASES), w.from(FINDING_PHRASES)];
  const turns = [...earlier.filter(({ isNew }) => isNew), latest];
  const told = turns.slice(-MOST_TURNS);
  const alert = told.findLast(({ news }) => news === "alert");
  const explained = alert ? await explain(watch, alert.verdict, run) : { claims: [], notes: [] };
  const claim = (text: string) => ({ text, evidence: [read.name] });
  const claimsOf = (turn: Turn) => [
    ...[say.leads[turn.news](title, MOVES[watch.test] ?? "change"), turn.verdict.sentence, turn.standing ?? []]
      .flat()
      .map(claim),
    ...(turn === alert ? explained.claims : []),
  ];
  const older = turns.slice(0, -MOST_TURNS).filter(({ news }) => news === "alert");
  const olderPeriods = older.map(({ verdict }) => periodLabel(verdict.period, w)).join("; ");
  const opening = older.length > 0 ? [claim(say.setOff(title, olderPeriods))] : [];
  const isRange = watch.test === "unusual";
  const shape = {
    type: isRange ? "line" : "bar",
    x: result.columns[0] ?? "",
    y: result.columns.slice(1),
    limits: { as: isRange ? "usual" : "threshold", rows: limits },
  } as const;
  return {
    title,
    result: read.name,
    claims: [...opening, ...told.flatMap(claimsOf)],
    chart: panelChart(shape, result, { caption: by(watch.label, units[watch.grain]), keys: [] }),
    warnings: [...read.warnings, ...(hasGap ? [GAP] : [])],
    notes: [...new Set([...read.notes, ...explained.notes])],
  };
}

/** Where the change from the period before happened. The alert goes out without it, if it must. */
async function explain({ spec, date, test, grain }: Watch, { period }: Verdict, run: RunWithSource) {
  const without = (why: string) => ({ claims: [] as Claim[], notes: [`The change is not broken down. ${why}`] });
  const measure = spec.projections?.[1]?.field;
  if (!measure) return without("That needs a defined measure, and this is a ratio of two.");
  const days = `${period.from.toISODate()}..${period.to.minus({ day: 1 }).toISODate()}`;
  // An unusual Monday is set against a Monday, since the step from Sunday is no news.
  const versus = test === "unusual" && grain === "day" ? period.from.minus({ week: 1 }).toISODate() : null;
  const input = { measure, period: days, ...(versus && { versus }), filters: spec.filters, date };
  const { model, context } = semanticsOf(run);
  const plan = orRefusal(() => planChange(model, input, context));
  if (!plan.ok) return without(plan.message);

  const isPublic = audienceFor(run.command, run.journal.state()) === "thread" && !run.command.place.direct;
  if (plan.value.covered && isPublic && !run.terms.cleared) return without("That would show restricted data here.");
  const fresh = await readWith(explainChangeTool, input, run);
  if (!fresh.ok) return without(fresh.message);
  const { name, notes } = fresh.value.read;
  // No sentence before it has said what an unusual period is compared with.
  const kinds = test === "unusual" ? (["change", "explanation"] as const) : (["explanation"] as const);
  const stated = await stateFacts(
    kinds.map((kind) => ({ kind, result: name })),
    new Writer(run.language),
    run,
  );
  return { claims: stated.flatMap((claim) => (claim.ok ? claim.value : [])), notes };
}
