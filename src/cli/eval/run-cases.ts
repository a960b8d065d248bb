import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { rightsOf } from "../../access/rights.ts";
import { SetupError } from "../../core/setup-error.ts";
import { messageOf } from "../../core/text.ts";
import type { Case } from "../../eval/cases.ts";
import { INTERRUPTED, type Scored, scoreCase } from "../../eval/score-case.ts";
import { findProfile } from "../../runs/admission/choose-profile.ts";
import type { Place } from "../../runs/place.ts";
import type { Services } from "../../runs/services.ts";
import type { startLocalAsker } from "../local-asker.ts";
import type { SourceOptions } from "../pick-source.ts";
import { sourceOf } from "./read-cases.ts";
import { caseReport, type CaseReport, type Report, reportOf } from "./report.ts";

/** A workspace of its own keeps its spending apart from that of `ask`. */
const PLACE: Place = { platform: "cli", workspace: "eval", channel: "cli", thread: null, direct: false, shared: false };

export interface RunOptions extends SourceOptions {
  readonly as?: string;
  readonly profile?: string;
  readonly parallel: number;
  readonly tolerance?: number;
  readonly minAccuracy?: number;
  readonly verified?: boolean;
}

interface Runner {
  readonly services: Services<"ledger" | "settings" | "sources" | "profiles" | "now">;
  readonly askAndWait: ReturnType<typeof startLocalAsker>;
  readonly signal: AbortSignal;
  onScored(scored: CaseReport): void;
}

export async function runCases(cases: readonly Case[], options: RunOptions, runner: Runner): Promise<Report> {
  const { services, signal } = runner;
  const { settings } = services;
  const { profile, tolerance = null, minAccuracy = null, verified = false } = options;
  const found = profile === undefined ? null : findProfile(profile, services.profiles);
  if (found?.ok === false) throw new SetupError(found.message);
  const placed = cases.map((each) => ({ ...each, source: sourceOf(each, settings, options, PLACE) }));
  // No group can list an empty id.
  const asker = { id: options.as ?? "" };
  const rights = rightsOf(asker, settings.groups);
  const startedAt = services.now();
  setMaxListeners(0, signal);

  async function score(each: (typeof placed)[number]): Promise<Scored> {
    const { text, source } = each;
    const configured = services.sources.get(source);
    if (!configured) throw new Error(`The source ${source} is not open.`);
    // In a thread of its own, no case sees another's answer.
    const place = { ...PLACE, thread: randomUUID() };
    const question = { text, source, place, profile, asker, withoutVerified: !verified };
    const ask = () => runner.askAndWait(question, { signal, onProgress() {} });
    return scoreCase(each, { services, configured, rights, tolerance, signal, ask });
  }

  // Any more would be refused at admission, or would use up their time in the queue.
  const limit = pLimit(Math.min(options.parallel, settings.budget.waitingQuestions, settings.worker.concurrency));
  let halt: Scored | null = null;
  const reports = await limit.map(placed, async (each) => {
    if (halt || signal.aborted) return caseReport(each, halt ?? INTERRUPTED);
    // The cases that are done have been paid for, so one fault must not lose their report.
    const scored = await score(each).catch((error: unknown): Scored => ({
      outcome: "failed",
      message: messageOf(error),
    }));
    if (scored.outcome === "cut-short") halt ??= { outcome: scored.outcome, message: scored.message };
    const report = caseReport(each, scored);
    runner.onScored(report);
    return report;
  });
  return reportOf(reports, { tolerance, verified, minAccuracy, ms: services.now() - startedAt });
}
