import { inGroups } from "../../access/admittance.ts";
import { visibilityOf } from "../../access/history.ts";
import { isAdmin, rightsOf } from "../../access/rights.ts";
import type { HandOverEvent } from "../../agent/hand-over-events.ts";
import { commandNow } from "../../agent/run-state.ts";
import { WORKFLOWS } from "../../agent/workflows.ts";
import type { Settings } from "../../config/settings.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { type Refusal, refuse } from "../../core/refusal.ts";
import { nameOf } from "../../messages/wording.ts";
import { sourcesIn } from "../../runs/admission/choose-source.ts";
import { answerOf } from "../../runs/answer.ts";
import { downloadOf, type Grant, grantOf } from "../../runs/grant-state.ts";
import type { Person } from "../../runs/place.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import type { Config, Services } from "../../runs/services.ts";
import { asPastRun, isShareable, type StoredRun } from "../../runs/stored-run.ts";
import { deciderOf } from "../adding-steps.ts";
import type { Amendment } from "./amend-run.ts";

/** What a person's press comes to, given the run as it stands and the rights as they are now. */
export type Decision = (person: Person, amendment: Amendment, services: Services) => HandOverEvent | Refusal;

const NO_OFFER = refuse("NO_OFFER", "There is nothing to run in full here.");
const NO_ROWS = refuse("NO_ROWS", "The rows of that answer are no longer stored. Ask the question again.");
const EXPIRED = refuse("EXPIRED", "This offer expired after a day. Ask the question again for a new one.");
const NO_ACCESS = refuse(
  "NO_ACCESS",
  "That answer was made with access that you do not have now. Ask the question yourself.",
);

export const approve: Decision = (person, { stored, handOver }, services) => {
  const grant = grantOf(stored.state);
  if (!grant) return NO_OFFER;
  const { asker, source } = stored.run.command;
  const settings = services.sources.get(source)?.settings;
  const keptToSpecs = viewerOf(asker, source, services).bound || !settings?.sql;
  const lostAccess = !mayUseSource(asker, stored, services) || (keptToSpecs && grant.offer.spec === undefined);
  return (
    whyNotApprover(person, stored, services) ??
    whyNotOpen(grant, services.now()) ??
    (lostAccess
      ? refuse("NO_ACCESS", "The person who asked no longer has the access that this needs, so it was not run.")
      : { type: "approved", by: deciderOf(person), handOver })
  );
};

export const dismiss: Decision = (person, { stored }, services) => {
  const grant = grantOf(stored.state);
  if (!grant) return NO_OFFER;
  if (!hasASay(person, stored, services))
    return refuse("NOT_ALLOWED", "Only the person who asked, or someone who may approve it, can dismiss this.");
  return whyNotOpen(grant, services.now()) ?? { type: "dismissed", by: deciderOf(person) };
};

export const restore: Decision = (person, { stored }, services) => {
  const grant = grantOf(stored.state);
  if (grant?.status.is !== "dismissed") return refuse("NOT_DISMISSED", "That is not dismissed.");
  const { by } = grant.status;
  if (by.id !== person.id) return refuse("NOT_ALLOWED", `Only ${nameOf(by)}, who dismissed it, can undo that.`);
  return services.now() > grant.expiresAt ? EXPIRED : { type: "restored", by };
};

export const download: Decision = (person, { stored, handOver, confidential, hasRows }, services) => {
  const { run, state } = stored;
  const viewer = viewerOf(person, run.command.source, services);
  if (WORKFLOWS[commandNow(run.command, state).workflow].openTo === "admins" && !viewer.rights.admin)
    return refuse("NOT_ALLOWED", "Only an admin can download the rows of a reading.");
  const visibility = visibilityOf(viewer, asPastRun(stored));
  const isOthers = confidential && person.id !== run.command.asker.id;
  if (visibility === "nothing" || visibility === "message" || isOthers || !mayUseSource(person, stored, services))
    return NO_ACCESS;
  if (!hasRows) return NO_ROWS;
  const earlier = downloadOf(state, abilitiesOf(run.command.place).filesToPeople ? person.id : undefined);
  if (earlier?.outcome?.done) return refuse("ALREADY_DONE", "The file has been sent already.");
  if (earlier && !earlier.outcome) return refuse("ALREADY_DONE", "The file is on its way.");
  return { type: "download-asked", by: deciderOf(person), handOver };
};

export const share: Decision = (person, { stored, hasRows }, services) => {
  const { run, state } = stored;
  if (person.id !== run.command.asker.id) return refuse("NOT_ALLOWED", "Only the person who asked can share this.");
  if (!isShareable(stored)) return refuse("ALREADY_DONE", "That answer is in its thread already.");
  if (!hasRows && answerOf(state).shown) return NO_ROWS;
  const visibility = visibilityOf(viewerOf(person, run.command.source, services), asPastRun(stored));
  return visibility === "all" && mayUseSource(person, stored, services)
    ? { type: "shared", by: deciderOf(person) }
    : NO_ACCESS;
};

/** Whether a person may look at an offer and dismiss it. */
export function hasASay(person: Person, stored: StoredRun, services: Config): boolean {
  return isAskerOrAdmin(person, stored, services.settings) || whyNotApprover(person, stored, services) === null;
}

export function isAskerOrAdmin(person: Person, { run }: StoredRun, settings: Settings): boolean {
  return person.id === run.command.asker.id || isAdmin(person, settings);
}

function whyNotApprover(person: Person, { run: { command } }: StoredRun, services: Config): Refusal | null {
  const rights = rightsOf(person, services.settings.groups);
  const isAsker = person.id === command.asker.id;
  const group = services.sources.get(command.source)?.settings.approvers;
  if (group === undefined) {
    return isAsker || rights.admin
      ? null
      : refuse("NOT_ALLOWED", "Only the person who asked, or an admin, can run this in full.");
  }
  const message = `On this source, a member of ${group} other than the person who asked must approve.`;
  return !isAsker && rights.groups.includes(group) ? null : refuse("NOT_ALLOWED", message);
}

function whyNotOpen({ status, expiresAt }: Grant, now: number): Refusal | null {
  if (status.is === "approved")
    return refuse(
      "ALREADY_DONE",
      `${status.by ? nameOf(status.by) : "Auto-run"} has approved this already, and it runs once.`,
    );
  if (status.is === "dismissed") return refuse("DISMISSED", `${nameOf(status.by)} dismissed this, and can undo that.`);
  return now > expiresAt ? EXPIRED : null;
}

function mayUseSource(person: Person, { run: { command }, state }: StoredRun, services: Config): boolean {
  return [command, ...state.otherSources].every(({ source }) => {
    const settings = services.sources.get(source)?.settings;
    return (
      settings !== undefined &&
      sourcesIn(command.place, [settings]).length > 0 &&
      inGroups(viewerOf(person, null, services).rights, settings.groups)
    );
  });
}
