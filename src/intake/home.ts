import { isWelcome } from "../access/admittance.ts";
import { isAdmin, type Rights, rightsOf } from "../access/rights.ts";
import { countOf, shorten } from "../core/text.ts";
import type { StoredSchedule } from "../kinds/schedule/schedule.ts";
import { scheduleParts } from "../kinds/schedule/schedule-list.ts";
import { schedulesIn } from "../ledger/schedules.ts";
import { LISTINGS } from "../messages/buttons.ts";
import type { Message, Part } from "../messages/message.ts";
import { heading, plainMessage } from "../messages/plain-message.ts";
import type { Visit } from "../messages/platform.ts";
import { adminParts } from "../oversight/admin-home.ts";
import { interestOf } from "../reader/suggest-questions.ts";
import { sourcesFor } from "../runs/admission/choose-source.ts";
import { type Person, type Place, workspaceKey } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import { shownName } from "../semantic/model/dbt-rules.ts";
import { formulaOf, leavesOf } from "../semantic/model/formula.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import { isMasked } from "../semantic/plan/policies.ts";
import { suggestionsFor } from "./help.ts";
import { usageLines } from "./usage.ts";

/** With the admins' part, these keep a home within what a Slack view holds. */
const MOST = { sources: 5, described: 8, named: 30, descriptionCharacters: 100, schedules: 5 };
/** Slack allows three seconds for taking a message. */
const BRIEF_WAIT_MS = 1_000;
const PATIENT_WAIT_MS = 25_000;

/** The reply to `home`. */
export async function homeMessage(place: Place, person: Person, services: Services): Promise<Message> {
  return (await homeOf({ place, person }, services)).message;
}

/** What a person can ask about and has set up, for their eyes alone. An admin's also has what needs seeing to. */
export async function homeOf(visit: Visit, services: Services, patient = false) {
  const { place, person } = visit;
  const { settings, surroundings } = services;
  if (!isWelcome(person, settings.allow))
    return { message: plainMessage("I answer only full members of this workspace."), checking: false };

  const admin = isAdmin(person, settings);
  const checking = admin ? surroundings?.checkUp(settings, patient ? PATIENT_WAIT_MS : BRIEF_WAIT_MS) : undefined;
  const [schedules, usage, forAdmins] = await Promise.all([
    schedulesParts(visit, services),
    usageLines(place, person, services),
    admin ? adminParts(visit, services, checking) : [],
  ]);
  const suggestions = suggestionsFor(place, person, services);
  const parts: Part[] = [
    heading("What you can ask"),
    ...sourceParts(visit, services),
    ...(suggestions.length > 0 ? [{ kind: "list", title: "Try", items: suggestions } as const] : []),
    heading("Your schedules and spend"),
    ...schedules,
    { kind: "list", title: "Your usage", items: usage },
    ...forAdmins,
  ];
  return { message: { summary: "Your home", parts }, checking: (await checking) === null };
}

function sourceParts({ place, person }: Visit, { settings, sources }: Services): Part[] {
  const here = sourcesFor(place, person, settings);
  if (here.length === 0)
    return [{ kind: "text", text: "No database is set up for you here. One may be kept to a channel or a group." }];
  const rights = rightsOf(person, settings.groups);
  const lists = here.slice(0, MOST.sources).map(({ name, description }): Part => {
    const model = sources.get(name)?.model;
    const metrics = model ? metricLines(model, rights, Math.ceil(MOST.described / here.length)) : [];
    const items = metrics.length > 0 ? metrics : ["It has no defined metrics for you to ask about."];
    return { kind: "list", title: `Metrics of ${name}${description ? `: ${description}` : ""}`, items };
  });
  const others = here.slice(MOST.sources).map(({ name }) => name);
  return others.length > 0 ? [...lists, { kind: "text", text: `Other sources: ${others.join(", ")}.` }] : lists;
}

function metricLines(model: SemanticModel, rights: Rights, mostDescribed: number): string[] {
  const metrics = [...model.fields.values()]
    .filter((field) => field.kind !== "dimension")
    .filter(
      (field) =>
        !field.hidden && ![field, ...leavesOf(formulaOf(field))].some((part) => isMasked({ model, rights }, part)),
    )
    .map((metric) => ({ metric, interest: interestOf(metric, model) }))
    .sort((a, b) => b.interest - a.interest)
    .map(({ metric }) => metric);
  const described = metrics.filter(({ description }) => description).slice(0, mostDescribed);
  const others = metrics.filter((metric) => !described.includes(metric)).map(shownName);
  const unnamed = others.length > MOST.named ? `, and ${others.length - MOST.named} more` : "";
  return [
    ...described.map(
      (metric) =>
        `${shownName(metric)}: ${shorten(metric.description?.replace(/\s+/g, " ") ?? "", MOST.descriptionCharacters)}`,
    ),
    ...(others.length > 0
      ? [`${described.length > 0 ? "Also " : ""}${others.slice(0, MOST.named).join(", ")}${unnamed}`]
      : []),
  ];
}

async function schedulesParts(visit: Visit, { ledger }: Services): Promise<Part[]> {
  const rows = await schedulesIn<StoredSchedule>(ledger, workspaceKey(visit.place), visit.person.id);
  if (rows.length === 0)
    return [{ kind: "text", text: "You have no schedules. Ask a question, and press “Schedule” on its answer." }];
  const left = rows.length - MOST.schedules;
  return [
    ...rows.slice(0, MOST.schedules).flatMap((row) => scheduleParts(row, visit, LISTINGS.home)),
    ...(left > 0
      ? [{ kind: "text", text: `You have ${countOf(left, "more schedule")}. Say “schedules” for all.` } as const]
      : []),
  ];
}
