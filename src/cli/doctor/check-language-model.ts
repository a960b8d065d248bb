import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import { definitionOf } from "../../agent/tools/tool.ts";
import { STANDARD_PROFILE } from "../../config/profile-schema.ts";
import type { ModelSettings, Settings } from "../../config/settings.ts";
import { distinctBy } from "../../core/group-by.ts";
import type { ModelRequest } from "../../models/model.ts";
import { openModel } from "../../models/open-model.ts";
import { type ModelChoice, modelsOf, profileNames, resolveProfile } from "../../models/profiles.ts";
import { type Finding, findingsOn, orFailure } from "./finding.ts";

/** It has the real tools too, since a provider may refuse their schemas. Nothing of the user's is in it. */
const GREETING: Omit<ModelRequest, "maxOutputTokens"> = {
  system: "This is a test of the connection.",
  tools: [
    ...distinctBy(AGENT_TOOLS, ({ name }) => name).map(definitionOf),
    {
      name: "confirm",
      description: "Confirms that the message arrived.",
      inputSchema: {
        type: "object",
        properties: { word: { type: "string" } },
        required: ["word"],
        additionalProperties: false,
      },
    },
  ],
  transcript: [{ role: "user", text: 'Call confirm with the word "ready".' }],
};

/** Other programs use these too, so none of them chooses a model by itself. */
const SIGNS = [
  ["AZURE_OPENAI_ENDPOINT", "azure:DEPLOYMENT"],
  ["ANTHROPIC_FOUNDRY_RESOURCE", "foundry:claude-sonnet-5-6"],
  ["ANTHROPIC_FOUNDRY_BASE_URL", "foundry:claude-sonnet-5-6"],
  ["ANTHROPIC_VERTEX_PROJECT_ID", "vertex:claude-sonnet-5-6"],
  ["AWS_BEARER_TOKEN_BEDROCK", "bedrock:global.anthropic.claude-sonnet-5-6"],
  ["GEMINI_API_KEY", "gemini:gemini-3.8-flash"],
  ["AWS_REGION", "bedrock:global.anthropic.claude-sonnet-5-6"],
] as const;

/** One call for each model and effort, however many profiles and stages use it. Where it must be `free`, none. */
export async function checkLanguageModel(settings: Settings, { free = false } = {}): Promise<Finding[]> {
  const names = profileNames(settings);
  if (names.length === 0) {
    const [variable, id] = SIGNS.find(([name]) => settings.model.variables.has(name)) ?? [];
    const hint = variable ? ` ${variable} is set, so you may want FOOTNOTE_MODEL=${id}.` : "";
    const remedy = `For other questions, set ANTHROPIC_API_KEY, OPENAI_API_KEY or FOOTNOTE_MODEL.${hint}`;
    return [findingsOn("model").skipped(`None is set, so only plain questions are answered. ${remedy}`)];
  }
  const calls = new Map<string, Promise<Finding[]>>();
  function callOnce(choice: ModelChoice): Promise<Finding[]> {
    const pending = calls.get(keyOf(choice)) ?? orFailure("model", async () => [await call(choice, settings.model)]);
    calls.set(keyOf(choice), pending);
    return pending;
  }
  const checks = names.map((name) => {
    const subject = name === STANDARD_PROFILE ? "model" : `profile ${name}`;
    return orFailure(subject, async () => {
      const models = modelsOf(await resolveProfile(name, settings));
      const answers = free ? [] : await Promise.all(distinctBy(models, keyOf).map(callOnce));
      const prices = distinctBy(models, ({ id }) => id).map((choice) => checkPrice(choice, subject));
      return [
        ...distinctBy(answers.flat(), ({ message }) => message).map((found) => ({ ...found, name: subject })),
        ...prices,
      ];
    });
  });
  return (await Promise.all(checks)).flat();
}

function keyOf({ id, effort }: ModelChoice): string {
  return `${id} ${effort}`;
}

async function call({ id, effort, maxOutputTokens }: ModelChoice, settings: ModelSettings): Promise<Finding> {
  const about = findingsOn("model");
  const deadline = AbortSignal.timeout(2 * settings.timeoutSeconds * 1_000);
  const reply = await openModel(id, { ...settings, effort }).complete({ ...GREETING, maxOutputTokens }, deadline);
  if (!reply.ok) {
    return about.failed(deadline.aborted ? `${id} did not finish a one-word reply. Try another model.` : reply.message);
  }
  if (reply.value.turn.calls.length > 0) return about.ok(`${id} answers, and calls tools.`);
  return about.warning(
    `${id} answers, but did not call the tool that it was asked to. Footnote needs a model that can.`,
  );
}

function checkPrice({ id, prices }: ModelChoice, subject: string): Finding {
  const about = findingsOn(`${subject} price`);
  const [of, key] = subject === "model" ? ["", "model.prices"] : [`${id}: `, "prices"];
  if (prices)
    return about.ok(`${of}$${prices.input} for a million tokens in, and $${prices.output} for a million out.`);
  return about.warning(
    `None is known for ${id}, so budgets in dollars cannot limit it. Set ${key}: { input: …, output: … }, in dollars for a million tokens.`,
  );
}
