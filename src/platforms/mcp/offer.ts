import { inGroups } from "../../access/admittance.ts";
import { isModelled, type Skill, type SourceSettings } from "../../config/settings.ts";
import { rightsOf } from "../../access/rights.ts";
import type { Person } from "../../runs/place.ts";
import { mayUse, usableSkills } from "../../runs/reading/usable-skills.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import type { Config } from "../../runs/services.ts";

/** The sources that an identity may ask, of which `only` may keep one. */
export function sourcesOf(asker: Person, { settings }: Config, only?: string): SourceSettings[] {
  const rights = rightsOf(asker, settings.groups);
  return Object.values(settings.sources).filter(
    ({ name, groups }) => name === (only ?? name) && inGroups(rights, groups),
  );
}

export function serversOf(asker: Person, { settings }: Config) {
  const rights = rightsOf(asker, settings.groups);
  return settings.mcpServers.filter((server) => mayUse(server, rights, { platform: "mcp", channel: "" }));
}

/** The skills that it could follow on any of its sources. */
export function skillsOf(asker: Person, config: Config, only?: string): Skill[] {
  const servers = serversOf(asker, config);
  const usable = sourcesOf(asker, config, only).flatMap((source) => {
    const { name, skills, sql } = source;
    const { bound } = viewerOf(asker, name, config);
    return usableSkills(skills, { servers, sqlAllowed: sql && !bound, modelled: isModelled(source) }) ?? [];
  });
  return [...new Set(usable)];
}
