import { inGroups } from "../../access/admittance.ts";
import { predatesPolicies } from "../../access/history.ts";
import { coversRights, intersectRights, rightsOf } from "../../access/rights.ts";
import type { Stop } from "../../agent/next-step.ts";
import { refuse } from "../../core/refusal.ts";
import { isBound } from "../../semantic/plan/policies.ts";
import { attachedTables } from "../attachments/attached-tables.ts";
import { businessNote } from "./business-note.ts";
import { sourcesIn } from "../admission/choose-source.ts";
import { dailyRoom } from "../daily-spending.ts";
import { restrictionsHash, warnOfExclusion } from "./exclusion-status.ts";
import { asHeldFile } from "./held-files.ts";
import { otherSourcesFor } from "./other-sources.ts";
import { openAccess } from "./source-access.ts";
import type { RunContext, RunWithSource } from "../context.ts";
import { loadState } from "../stored-run.ts";
import { threadHistory, type ThreadHistory } from "../thread-history.ts";
import { hasLapsed } from "../user-groups/members.ts";
import { workflowRefusal } from "../admission/workflow-access.ts";
import { mayUse, usableSkills } from "./usable-skills.ts";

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

/**
 * Checks a run's rights as they are now, and does `work` with its source opened under them. Otherwise it says why the
 * run may not go ahead. It is done at every start and resumption.
 */
export async function withSource<Result>(
  run: RunContext,
  work: (run: RunWithSource) => Promise<Result>,
): Promise<Result | Stop> {
  const { command, journal, session, services } = run;
  const configured = services.sources.get(command.source);
  if (!configured)
    return { reason: "source-error", message: `The source “${command.source}” is no longer in the settings.` };

  if (configured.model?.filters.length && hasLapsed(command.asker, services.settings)) return UNCONFIRMED;

  const { briefing } = journal.state();
  const present = intersectRights(command.rights, rightsOf(command.asker, services.settings.groups));
  const rights = briefing?.rights ?? present;
  const bound = configured.model !== null && isBound(configured.model, rights);
  const policies = restrictionsHash(configured);
  if (briefing && (!coversRights(present, rights) || predatesPolicies({ policies }, briefing))) return RIGHTS_CHANGED;
  if (!inGroups(rights, configured.settings.groups) || sourcesIn(command.place, [configured.settings]).length === 0)
    return RIGHTS_CHANGED;
  const exclusion = await configured.source.exclusion();
  if (!exclusion.ok) return { reason: "source-error", message: exclusion.message };
  if (exclusion.value) warnOfExclusion(configured, exclusion.value, services.log);
  const exposed = Boolean(exclusion.value?.exposed.length);
  const permissions = { admin: rights.admin, bound, sql: configured.settings.sql, exposed };
  const barred = workflowRefusal(command.workflow, permissions);
  if (barred) return { reason: "rights-changed", message: barred.message };

  const { ledger, settings, log } = services;
  const times = { now: new Date(command.now), timeZone: command.timeZone, clock: () => services.now() };
  const options = { ...settings, ...times, rights, ledger, log };
  const others = otherSourcesFor(run, options);
  const elsewhere = (source: string) => {
    const other = others.find(({ terms }) => terms.source === source);
    return other ? { bound: other.bound, policies: other.terms.policies } : null;
  };
  for (const use of journal.state().otherSources) {
    const now = elsewhere(use.source);
    if (!now || predatesPolicies(now, use)) return RIGHTS_CHANGED;
  }
  const [access, note] = await Promise.all([openAccess(configured, options), businessNote(run, configured.settings)]);
  if (!access.ok) return { reason: "source-error", message: access.message };

  let history: Promise<ThreadHistory> | undefined;
  const cleared = command.consented ?? configured.settings.cleared.includes(command.place.channel);
  const standing = { rights, bound, policies, cleared, elsewhere };
  return work({
    ...run,
    ...access.value,
    note,
    sourceSettings: configured.settings,
    skills: usableSkills(configured.settings.skills, {
      servers: settings.mcpServers.filter((server) => mayUse(server, rights, command.place)),
      sqlAllowed: access.value.sqlAllowed,
      modelled: access.value.semantics !== null,
    }),
    fiscalYear: settings.fiscalYear,
    language: settings.language,
    comments: settings.comments,
    terms: { rights, bound, policies, cleared },
    history: () => (history ??= threadHistory(session, run, { id: command.asker.id, ...standing })),
    others,
    files: async () =>
      (await attachedTables({ ...run, terms: standing })).map((table) => asHeldFile(table, command.now)),
    now: () => services.now(),
    dailyRoom: () => dailyRoom(session, run),
    inTurn: (signal, read) =>
      configured.gate.inTurn({ session, signal, longestMs: command.ceilings.statementMs }, read),
    refusalOf: (workflow) => (command.job.kind === "hand-over" ? ALREADY_READ : workflowRefusal(workflow, permissions)),
    async recall(name) {
      const holder = journal.state().briefing?.earlier[name];
      return holder ? ((await loadState(session, holder, "all")).results.get(name) ?? null) : null;
    },
  });
}
