import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { stringify } from "yaml";
import type { Skill } from "../../config/settings.ts";
import { shorten } from "../../core/text.ts";

const RESOURCE_NOT_FOUND = -32002;

/** Offers each skill as a prompt, and its files as resources. `skills` is asked afresh for every request. */
export function offerSkills(server: McpServer["server"], skills: () => Promise<readonly Skill[]>): void {
  server.registerCapabilities({ prompts: {}, resources: {} });
  const files = async () => (await skills()).flatMap(filesOf);

  server.setRequestHandler(mcp.ListPromptsRequestSchema, async () => ({
    prompts: (await skills()).map(({ name, description }) => ({
      name,
      description,
      arguments: [{ name: "question", description: "What to apply it to" }],
    })),
  }));
  server.setRequestHandler(mcp.GetPromptRequestSchema, async ({ params }) => {
    const skill = (await skills()).find(({ name }) => name === params.name);
    if (!skill)
      throw new mcp.McpError(mcp.ErrorCode.InvalidParams, `There is no prompt “${shorten(params.name, 64)}”.`);
    const references = filesOf(skill)
      .slice(1)
      .map(({ uri }) => uri);
    const text = [
      skill.steps,
      ...(references.length > 0 ? [`Its references are these resources:\n${references.join("\n")}`] : []),
      ...(params.arguments?.question ? [`The question: ${params.arguments.question}`] : []),
    ].join("\n\n");
    return { description: skill.description, messages: [{ role: "user", content: { type: "text", text } }] };
  });
  server.setRequestHandler(mcp.ListResourcesRequestSchema, async () => ({
    resources: (await files()).map(({ text: _text, ...listing }) => listing),
  }));
  server.setRequestHandler(mcp.ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(mcp.ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const file = (await files()).find((each) => each.uri === uri);
    if (!file) throw new mcp.McpError(RESOURCE_NOT_FOUND, `There is no resource “${shorten(uri, 200)}”.`);
    return { contents: [{ uri, mimeType: file.mimeType, text: file.text }] };
  });
}

function filesOf({ name, description, steps, references }: Skill) {
  const texts = { "SKILL.md": `---\n${stringify({ name, description })}---\n\n${steps}\n`, ...references };
  return Object.entries(texts).map(([path, text]) => ({
    uri: `skill://${encodeURIComponent(name)}/${encodeURI(path)}`,
    name: `${name}/${path}`,
    ...(path === "SKILL.md" && { description }),
    mimeType: path.endsWith(".md") ? "text/markdown" : "text/plain",
    text,
  }));
}
