import { inGroups } from "../../access/admittance.ts";
import type { Viewer } from "../../access/history.ts";
import { rightsOf } from "../../access/rights.ts";
import { isBound } from "../../semantic/plan/policies.ts";
import { restrictionsHash } from "./exclusion-status.ts";
import type { Person } from "../place.ts";
import type { Config } from "../services.ts";

/** A person with the rights that they have now, as one source's policies see them. */
export function viewerOf(person: Person, source: string | null, { settings, sources }: Config): Viewer {
  const rights = rightsOf(person, settings.groups);
  const configured = sources.get(source);
  // The policies of a source that has left the settings are unknown, so they are taken to bind.
  if (!configured) return { id: person.id, rights, bound: !rights.admin, policies: "" };
  const {
    model,
    settings: { groups },
  } = configured;
  const bound = !inGroups(rights, groups) || (model !== null && isBound(model, rights));
  return { id: person.id, rights, bound, policies: restrictionsHash(configured) };
}
