import { inGroups } from "../../access/admittance.ts";
import { rightsOf } from "../../access/rights.ts";
import type { Choice } from "../../agent/events.ts";
import type { Settings, SourceSettings } from "../../config/settings.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { nearest } from "../../core/nearest.ts";
import { accept, type Accepted, type Refusal, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import type { Person, Place } from "../place.ts";

const MOST_CHOICES = 20;
const NAMED_SOURCE = /^in\s+([\p{L}\p{N}_.-]+)\s*:\s*/iu;

export interface SourceRequest {
  readonly text: string;
  readonly place: Place;
  /** Whether the asker's groups reach a source. */
  readonly mayAsk: (source: SourceSettings) => boolean;
  /** Named outside the text, by a flag or a button. */
  readonly named: string | null;
  /** The source of the thread's latest run. */
  readonly inThread: string | null;
}

export type SourceRefusal = Refusal<"NO_SOURCE" | "SOURCE_UNKNOWN" | "SOURCE_UNCLEAR"> & {
  readonly choices?: Choice[];
};

/** The source named in the question, else the thread's, else the channel's only or default one. */
export function chooseSource(
  sources: readonly SourceSettings[],
  { text, place, mayAsk, named, inThread }: SourceRequest,
): Accepted<{ source: SourceSettings; question: string }> | SourceRefusal {
  const here = sourcesIn(place, sources).filter(mayAsk);
  if (here.length === 0) {
    const remedy =
      sources.length === 0 ? "Add one under sources in footnote.yml." : "An admin can add it to a source's channels.";
    return refuse("NO_SOURCE", `No database is set up for this channel. ${remedy}`);
  }

  const [prefix = "", word = ""] = NAMED_SOURCE.exec(text) ?? [];
  // "In Germany: what sold best?" names no source, but "in shpo:" was surely meant to.
  const meantAsSource =
    word !== "" &&
    nearest(
      word,
      sources.map(({ name }) => name),
    ).length > 0;
  const question = meantAsSource ? text.slice(prefix.length) : text;
  const choices = here.slice(0, MOST_CHOICES).map(({ name }) => ({ label: name, question, source: name }));
  const names = listOf(
    choices.map(({ label }) => label),
    "or",
  );

  const wanted = named ?? (meantAsSource ? word : null);
  if (wanted !== null) {
    const source =
      here.find(({ name }) => name === wanted) ?? here.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    if (source) return accept({ source, question });
    return {
      ...refuse("SOURCE_UNKNOWN", `There is no source called “${shorten(wanted, 60)}” here. Choose ${names}.`),
      choices,
    };
  }

  const own = here.filter(({ channels }) => channels?.includes(place.channel));
  const source =
    here.find(({ name }) => name === inThread) ??
    [here, own, own.filter(isDefault), own.length > 0 ? [] : here.filter(isDefault)].find(
      ({ length }) => length === 1,
    )?.[0];
  if (source) return accept({ source, question });
  return {
    ...refuse("SOURCE_UNCLEAR", `Which source should I use: ${names}? You can also start with “in ${here[0]?.name}:”.`),
    choices,
  };
}

/** Whoever runs the command line holds the settings file, so channel lists bind only chat. */
export function sourcesIn(place: Place, sources: readonly SourceSettings[]): SourceSettings[] {
  const inChat = abilitiesOf(place).channels;
  return sources.filter(({ channels }) => !inChat || !channels || channels.includes(place.channel));
}

function isDefault(source: SourceSettings): boolean {
  return source.default;
}

export function sourcesFor(place: Place, person: Person, settings: Settings) {
  const rights = rightsOf(person, settings.groups);
  return sourcesIn(place, Object.values(settings.sources)).filter(({ groups }) => inGroups(rights, groups));
}
