import { inGroups } from "../../access/admittance.ts";
import type { Viewer } from "../../access/history.ts";
import { type Rights, rightsOf } from "../../access/rights.ts";
import { isBound } from "../../semantic/plan/policies.ts";
import type { ConfiguredSource } from "./configured-sources.ts";
import { restrictionsHash } from "./exclusion-status.ts";
import type { Person } from "../place.ts";
import type { Config } from "../services.ts";

/** A person with the rights that they have now, as one source's policies see them. */
export function viewerOf(person: Person, source: string | null, { settings, sources }: Config): Viewer {
  const rights = rightsOf(person, settings.groups);
  function elsewhere(name: string) {
    const other = sources.get(name);
    return other && inGroups(rights, other.settings.groups) ? standingOn(other, rights) : null;
  }
  const configured = sources.get(source);
  // The policies of a source that has left the settings are unknown, so they are taken to bind.
  const standing = configured ? standingOn(configured, rights) : { bound: !rights.admin, policies: "" };
  return { id: person.id, rights, ...standing, elsewhere };
}

export function standingOn(configured: ConfiguredSource, rights: Rights): Pick<Viewer, "bound" | "policies"> {
  const { model, settings } = configured;
  const bound = !inGroups(rights, settings.groups) || (model !== null && isBound(model, rights));
  return { bound, policies: restrictionsHash(configured) };
}
