import { inGroups } from "../../access/admittance.ts";
import type { Rights } from "../../access/rights.ts";
import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import { waysOn } from "../../agent/tools/tool.ts";
import { type McpServerSettings, toolName } from "../../config/mcp-servers.ts";
import type { Skill } from "../../config/settings.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import type { Place } from "../place.ts";

/** What one asker has on one source. */
export interface Means {
  readonly sqlAllowed: boolean;
  readonly modelled: boolean;
  readonly servers: readonly McpServerSettings[];
}

/** As with a source, `channels` binds only chat. */
export function mayUse(
  { groups, channels }: McpServerSettings,
  rights: Rights,
  place: Pick<Place, "platform" | "channel">,
): boolean {
  return inGroups(rights, groups) && (!abilitiesOf(place).channels || !channels || channels.includes(place.channel));
}

/** `mcp__tracker` and `mcp__tracker__*` stand for any tool of that server. */
export function meets(tool: string, need: string): boolean {
  const [, server = "", ...rest] = need.split("__");
  const name = rest.join("__");
  return name === "" || name === "*" ? tool.startsWith(toolName(server, "")) : tool === toolName(server, name);
}

/** Those of a skill's `allowed-tools` that are not among an asker's means. */
export function unmetNeeds({ needs = [] }: Skill, means: Means): string[] {
  const ways = waysOn({ sqlAllowed: means.sqlAllowed, semantics: means.modelled });
  const own = [
    "ask",
    "load_skill",
    ...AGENT_TOOLS.filter((tool) => !tool.needs || ways[tool.needs]).map(({ name }) => name),
  ];
  const tools = [{ name: "footnote", tools: own }, ...means.servers].flatMap((server) =>
    server.tools.map((tool) => toolName(server.name, tool)),
  );
  return needs.filter((need) => !tools.some((tool) => meets(tool, need)));
}

/** A skill grants nothing, so one that an asker could not follow is hidden from them. */
export function usableSkills(skills: readonly Skill[] | undefined, means: Means): Skill[] | undefined {
  return skills?.filter((skill) => unmetNeeds(skill, means).length === 0);
}
