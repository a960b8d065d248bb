import { inGroups } from "../access/admittance.ts";
import { predatesPolicies } from "../access/history.ts";
import { coversRights, intersectRights, rightsOf } from "../access/rights.ts";
import type { Stop } from "../agent/next-step.ts";
import { taskNow } from "../agent/run-state.ts";
import { toolsFor } from "../agent/tools/index.ts";
import type { Subject, Workbench } from "../agent/context.ts";
import { DEFAULT_WORKFLOW, WORKFLOWS } from "../agent/workflows.ts";
import { refuse } from "../core/refusal.ts";
import { isBound } from "../semantic/plan/policies.ts";
import { businessNote } from "./business-note.ts";
import { sourcesIn } from "./choose-source.ts";
import { dailyRoom } from "./daily-spending.ts";
import { restrictionsPrint, warnOfExclusion } from "./exclusion-standing.ts";
import { openSubject } from "./source-access.ts";
import type { Services } from "./services.ts";
import type { Shelved } from "./shelf.ts";
import type { Brief, Sitting } from "./context.ts";
import { loadState } from "./stored-run.ts";
import { threadHistory, type ThreadHistory } from "./thread-history.ts";
import { hasLapsed } from "./user-groups/roster.ts";
import { type Standing, workflowRefusal } from "./workflow-access.ts";

const ALREADY_READ = refuse("SWITCH_TOO_LATE", "The rows have been read for this question, so the workflow stays.");

export const RIGHTS_CHANGED: Stop = {
  reason: "rights-changed",
  message: "Your access changed while I was working, so I stopped. Ask again.",
};

const UNCONFIRMED: Stop = {
  reason: "rights-changed",
  message:
    "Slack has not told me for a while which groups you are in, so the figures would lack rows that you may see. " +
    "Ask again later. An admin can find the cause with “footnote doctor”.",
};

/** Does `work` if the run may still go ahead, and otherwise says why it may not. */
export async function withBrief(
  sitting: Sitting,
  services: Services,
  work: (brief: Brief) => Promise<Stop>,
): Promise<Stop> {
  const brief = await openBrief(sitting, services);
  return "reason" in brief ? brief : work(brief);
}

/** Checks a run's rights as they are now, and opens its source under them. It is done at every start and resumption. */
async function openBrief(sitting: Sitting, services: Services): Promise<Brief | Stop> {
  const { run, journal, session } = sitting;
  const { command } = run;
  const shelved = services.shelf.get(command.source);
  if (!shelved)
    return { reason: "source-error", message: `The source “${command.source}” is no longer in the settings.` };

  if (shelved.model?.filters.length && hasLapsed(command.asker, services.settings)) return UNCONFIRMED;

  const { briefing } = journal.state();
  const present = intersectRights(command.rights, rightsOf(command.asker, services.settings.groups));
  const rights = briefing?.rights ?? present;
  const bound = shelved.model !== null && isBound(shelved.model, rights);
  const policies = restrictionsPrint(shelved);
  if (briefing && (!coversRights(present, rights) || predatesPolicies({ policies }, briefing))) return RIGHTS_CHANGED;
  if (!inGroups(rights, shelved.settings.groups) || sourcesIn(command.place, [shelved.settings]).length === 0)
    return RIGHTS_CHANGED;
  const exclusion = await shelved.source.exclusion();
  if (!exclusion.ok) return { reason: "source-error", message: exclusion.message };
  if (exclusion.value) warnOfExclusion(shelved, exclusion.value, services.log);
  const exposed = Boolean(exclusion.value?.exposed.length);
  const standing = { admin: rights.admin, bound, sql: shelved.settings.sql, exposed };
  const barred = workflowRefusal(taskNow(command, journal.state()).workflow, standing);
  if (barred) return { reason: "rights-changed", message: barred.message };

  const { ledger, settings } = services;
  const standpoint = {
    rights,
    now: new Date(command.now),
    timeZone: command.timeZone,
    weekStart: settings.weekStart,
    fiscalYear: settings.fiscalYear,
    clock: () => services.now(),
    ledger,
  };
  const [subject, note] = await Promise.all([
    openSubject(shelved, standpoint),
    businessNote(sitting, shelved.settings),
  ]);
  if (!subject.ok) return { reason: "source-error", message: subject.message };

  let history: Promise<ThreadHistory> | undefined;
  const bench = benchFor(sitting, { ...shelved, subject: { ...subject.value, note }, standing }, services);
  return {
    sitting,
    bench,
    get tools() {
      const { workflow } = bench.task;
      const more = workflow === DEFAULT_WORKFLOW ? (sitting.moreTools ?? []) : [];
      return [...toolsFor(WORKFLOWS[workflow], bench.subject), ...more];
    },
    terms: {
      rights,
      bound,
      policies,
      cleared: command.consented ?? shelved.settings.cleared.includes(command.place.channel),
    },
    history: () => (history ??= threadHistory(session, run, { id: command.asker.id, rights, bound, policies })),
  };
}

function benchFor(
  { run, journal, session, signal }: Sitting,
  { gate, subject, standing }: Pick<Shelved, "gate"> & { subject: Subject; standing: Standing },
  services: Services,
): Workbench {
  return {
    runId: run.id,
    get task() {
      return taskNow(run.command, journal.state());
    },
    subject,
    journal,
    signal,
    now: () => services.now(),
    dailyRoom: () => dailyRoom(session, run),
    inTurn: (waiting, read) =>
      gate.inTurn({ session, signal: waiting, longestMs: run.command.ceilings.statementMs }, read),
    refusalOf: (workflow) => (run.command.handOver ? ALREADY_READ : workflowRefusal(workflow, standing)),
    async recall(name) {
      const holder = journal.state().briefing?.earlier[name];
      const stored = holder ? (await loadState(session, holder, "all")).results.get(name) : undefined;
      return stored?.result ? { read: stored.read, result: stored.result } : null;
    },
  };
}
