import type { McpServerSettings } from "../../config/mcp-servers.ts";
import type { PluginPackage, Settings } from "../../config/settings.ts";
import { countOf, listOf } from "../../core/text.ts";
import { consentReason } from "../../external/consent-rule.ts";
import { unmetNeeds } from "../../runs/reading/usable-skills.ts";
import { type Finding, findingsOn } from "./finding.ts";

/** Each server is asked for its list of tools, and none is called. */
export async function checkTools(settings: Settings): Promise<Finding[]> {
  const servers = await Promise.all(settings.mcpServers.map(checkServer));
  return [...servers, ...settings.packages.map((each) => checkPackage(each, settings)), ...checkSkills(settings)];
}

async function checkServer(server: McpServerSettings): Promise<Finding> {
  const about = findingsOn(`mcp server ${server.name}`);
  const { connect } = await import("../../external/connect.ts");
  const connection = await connect(server, { identity: "footnote-doctor", canAnswer: true });
  if (!connection.ok) {
    const isForAskers =
      connection.code === "SERVER_FORBIDDEN" && "url" in server.address && server.address.identityHeader;
    return isForAskers
      ? about.warning("It refuses the identity footnote-doctor, so its tools were not checked.")
      : about.failed(connection.message);
  }
  const { tools } = connection.value;
  await connection.value.close();
  const missing = server.tools.filter((name) => !tools.has(name));
  if (missing.length > 0)
    return about.failed(`It does not offer ${listOf(missing)}, or not in a form that can be used. Correct its tools.`);
  const kinds = [
    ["Always asks first", (rows: boolean[]) => rows[0]],
    ["Asks once the model has seen rows", (rows: boolean[]) => !rows[0] && rows[1]],
    ["Never asks", (rows: boolean[]) => !rows[1]],
  ] as const;
  const lines = kinds.flatMap(([title, test]) => {
    const names = [...tools.values()].filter((tool) =>
      test([false, true].map((seen) => consentReason(server, tool, seen) !== null)),
    );
    return names.length > 0 ? `${title}: ${listOf(names.map(({ name }) => name))}.` : [];
  });
  return about.ok(lines.join("\n"));
}

function checkPackage({ name, servers, skills, problems }: PluginPackage, { mcpServers }: Settings): Finding {
  const about = findingsOn(`plugin ${name}`);
  const unbound = servers
    .filter((wanted) => !mcpServers.some((server) => server.name === wanted))
    .map((wanted) => `Its mcp.json names the server ${wanted}. To use it, add it under mcpServers with that name.`);
  const faults = [...problems, ...unbound];
  return faults.length > 0 ? about.warning(faults.join("\n")) : about.ok(`It has ${countOf(skills.length, "skill")}.`);
}

function checkSkills({ allSkills, disabledSkills, mcpServers: servers }: Settings): Finding[] {
  const about = findingsOn("skills");
  const everything = [true, false].map((modelled) => ({ servers, sqlAllowed: true, modelled }));
  const hidden = allSkills
    .filter(({ name }) => !disabledSkills.includes(name))
    .flatMap((skill) => {
      const [unmet = []] = everything.map((means) => unmetNeeds(skill, means)).sort((a, b) => a.length - b.length);
      return unmet.length > 0
        ? `${skill.name} is hidden from everyone, because no listed tool is ${listOf(unmet, "or")}.`
        : [];
    });
  const strays = disabledSkills
    .filter((name) => !allSkills.some((skill) => skill.name === name))
    .map((name) => `disabledSkills names ${name}, and there is no such skill.`);
  return [...hidden, ...strays].map(about.warning);
}
