import { inGroups } from "../../access/admittance.ts";
import { isConfidential } from "../../access/audience.ts";
import type { OtherSource } from "../../agent/context.ts";
import { accept } from "../../core/refusal.ts";
import { sourcesIn } from "../admission/choose-source.ts";
import type { RunContext } from "../context.ts";
import { hasLapsed } from "../user-groups/members.ts";
import { businessNote } from "./business-note.ts";
import type { ConfiguredSource } from "./configured-sources.ts";
import { type AccessOptions, openAccess } from "./source-access.ts";
import { standingOn } from "./viewer.ts";

/** The sources besides its own that a run may read. None is connected to until it is opened. */
export function otherSourcesFor(run: RunContext, options: AccessOptions): OtherSource[] {
  const { command, services } = run;
  return sourcesIn(command.place, Object.values(services.settings.sources)).flatMap(({ name }) => {
    const configured = name === command.source ? null : services.sources.get(name);
    return configured && mayJoin(configured, run, options) ? describe(configured, run, options) : [];
  });
}

function mayJoin({ settings, model }: ConfiguredSource, { command, services }: RunContext, { rights }: AccessOptions) {
  if (!inGroups(rights, settings.groups) || settings.madeUp || command.madeUp) return false;
  if (model?.filters.length && hasLapsed(command.asker, services.settings)) return false;
  // A source may have its own profile for the sake of where its data goes.
  if (settings.profile && command.profile && settings.profile !== command.profile.name) return false;
  // Even its name is not for another organisation to read.
  return !command.place.shared || command.confidential || settings.cleared.includes(command.place.channel);
}

function describe(configured: ConfiguredSource, run: RunContext, options: AccessOptions): OtherSource {
  const { settings, model, gate } = configured;
  const { session, command } = run;
  const { bound, policies } = standingOn(configured, options.rights);
  const isAgreed =
    command.consented &&
    command.job.kind === "slot" &&
    command.job.schedule.consent?.others?.some(
      (agreed) =>
        agreed.source === settings.name && agreed.policies === policies && agreed.private === settings.private,
    );
  const cleared = isAgreed === true || settings.cleared.includes(command.place.channel);
  return {
    terms: {
      source: settings.name,
      policies,
      cleared,
      confidential: !cleared && isConfidential(settings, command.place),
    },
    description: settings.description,
    bound,
    hasSemantics: model !== null,
    sqlAllowed: settings.sql && !bound,
    async open() {
      const [access, note] = await Promise.all([openAccess(configured, options), businessNote(run, settings)]);
      if (!access.ok) return access;
      const longestMs = settings.statementSeconds * 1_000;
      return accept({
        ...access.value,
        note,
        sourceSettings: settings,
        inTurn: (signal, read) => gate.inTurn({ session, signal, longestMs }, read),
      });
    },
  };
}
