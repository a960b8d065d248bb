import { inGroups } from "../../access/admittance.ts";
import type { Skill, SourceSettings } from "../../config/settings.ts";
import { rightsOf } from "../../access/rights.ts";
import type { Person } from "../../runs/place.ts";
import { mayUse, usableSkills } from "../../runs/reading/usable-skills.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import type { Config } from "../../runs/services.ts";

/** The sources that an identity may ask, of which `only` may keep one. */
export function sourcesOf(asker: Person, { settings }: Config, only?: string): SourceSettings[] {
  const rights = rightsOf(asker, settings.groups);
  return Object.values(settings.sources).filter(({ name, groups }) => name === (only ?? name) && inGroups(rights, groups));
}

/** The skills that it could follow on any of those. */
export function skillsOf(asker: Person, config: Config, only?: string): Skill[] {
  const usable = sourcesOf(asker, config, only).flatMap(({ name, skills, sql, semantic }) => {
    const { rights, bound } = viewerOf(asker, name, config);
    const servers = config.settings.mcpServers.filter((server) => mayUse(server, rights, { platform: "mcp", channel: "" }));
    return usableSkills(skills, { servers, sqlAllowed: sql && !bound, modelled: semantic !== undefined }) ?? [];
  });
  return [...new Set(usable)];
}
