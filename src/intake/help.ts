import { rightsOf } from "../access/rights.ts";
import { hasOtherReaders } from "../core/abilities.ts";
import { listOf } from "../core/text.ts";
import { takesNotes } from "../kinds/note/note-messages.ts";
import type { Message, Part } from "../messages/message.ts";
import { suggestQuestions } from "../reader/suggest-questions.ts";
import { sourcesFor } from "../runs/admission/choose-source.ts";
import type { Person, Place } from "../runs/place.ts";
import { isModelled, type Settings } from "../config/settings.ts";
import { isMasked } from "../semantic/plan/policies.ts";
import type { Services } from "../runs/services.ts";

const MOST_SUGGESTIONS = 6;
const INTRODUCTION =
  "Ask me about your data in plain words. Every figure that I give is computed from a query and footnoted.";

/** What can be asked here. */
export function helpMessage(place: Place, person: Person, services: Services): Message {
  const sources = sourcesFor(place, person, services.settings);
  const suggestions = suggestionsFor(place, person, services);
  const described = sources.map(({ name, description }) => (description ? `${name}: ${description}` : name));
  const parts: Part[] = [
    { kind: "text", text: INTRODUCTION },
    ...(suggestions.length > 0 ? [{ kind: "list", title: "Try", items: suggestions } as const] : []),
    sources.length > 0
      ? { kind: "list", title: "Data that I can read here", items: described }
      : { kind: "notice", tone: "warning", text: "No database is set up for this channel." },
    { kind: "list", title: "Good to know", items: askingTips(place, person, services) },
    { kind: "list", title: "Keep and repeat", items: keepingTips(place, person, services.settings) },
  ];
  return { summary: INTRODUCTION, parts };
}

function askingTips(
  place: Place,
  person: Person,
  services: Services<"settings" | "profiles" | "modelChoice">,
): string[] {
  const sources = sourcesFor(place, person, services.settings);
  const { admin } = rightsOf(person, services.settings.groups);
  const profiles = [...services.profiles.keys()].map((name) => `“with ${name}:”`);
  const workflows = ["investigate", "optimize", "assess", "plan", ...(admin ? ["ops"] : [])].map(
    (word) => `“${word}:”`,
  );
  return [
    `Follow up in the same thread${hasOtherReaders(place) ? ", mentioning me" : ""}: “now by month”.`,
    ...(sources.length > 1 ? [`Start with “in ${sources[0]?.name}:” to choose a source.`] : []),
    ...(services.modelChoice
      ? [
          "Start with “deep:” to have several things looked into side by side.",
          `For the database itself, start with ${listOf(workflows, "or")}.`,
        ]
      : ["No language model is set up, so I read only plain questions about defined metrics."]),
    ...(profiles.length > 1 ? [`Start with ${listOf(profiles, "or")} to choose the models for a thread.`] : []),
    "“Show work” gives the queries. If an answer looks wrong, press thumbs down and say why.",
    ...(admin ? ["“retract”, in a thread, takes back one of its answers."] : []),
    ...(services.modelChoice ? ["“usage” shows what you have spent."] : []),
  ];
}

/** Leaves out what would only be refused here. */
function keepingTips(place: Place, person: Person, settings: Settings): string[] {
  const sources = sourcesFor(place, person, settings);
  const { groups } = settings;
  const learns = takesNotes(sources, settings);
  return [
    "“home” shows the metrics that you can ask about, with your schedules and spend.",
    "“Download CSV” sends an answer's rows. “auto-run on” sends them every time, where that is safe.",
    "“Pin” keeps an answer on this channel's board. “board” posts it with fresh figures, and “tiles” changes it.",
    "“every weekday at 9am:” before a question makes a digest. “schedules” lists them.",
    ...(sources.some(isModelled)
      ? ["“alert me when” watches a metric: “alert me when weekly revenue drops more than 20%”."]
      : []),
    ...(learns
      ? ["“remember: sales means net of refunds” adds to the shared notes, once an admin confirms. “notes” lists them."]
      : []),
    ...(learns && rightsOf(person, groups).admin
      ? [
          "“Verify”, under an answer's “More”, has that question answered by the same query from then on. “verified” lists them.",
        ]
      : []),
  ];
}

/** Questions that are sure to be read here. Where there are several sources, each names its own. */
export function suggestionsFor(
  place: Place,
  person: Person,
  services: Services<"settings" | "sources" | "now">,
): string[] {
  const { settings } = services;
  const sources = sourcesFor(place, person, services.settings);
  const modelled = sources.filter(({ name }) => services.sources.get(name)?.model).slice(0, MOST_SUGGESTIONS);
  const { timeZone, weekStart, fiscalYear } = settings;
  return modelled.flatMap(({ name, madeUp }) => {
    const model = services.sources.get(name)?.model;
    if (!model) return [];
    // No values are read: help must come within the time that a platform allows, and when a database is down.
    const context = {
      model,
      values: new Map(),
      now: new Date(services.now()),
      timeZone,
      weekStart,
      fiscalYear,
      recent: madeUp,
    };
    const rights = rightsOf(person, settings.groups);
    const masked = [...model.fields.values()].filter((field) => isMasked({ model, rights }, field));
    const questions = suggestQuestions(context, Math.floor(MOST_SUGGESTIONS / modelled.length)).filter(
      (question) => !masked.some((field) => question.toLowerCase().includes(field.name.toLowerCase())),
    );
    return questions.map((question) => (sources.length > 1 ? `in ${name}: ${question}` : question));
  });
}
