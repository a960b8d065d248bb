import { type Provider, PROVIDER_NAMES } from "../config/model-providers.ts";
import { SetupError } from "../core/setup-error.ts";
import { listOf, shorten } from "../core/text.ts";

/** Splits at the first colon only: a local model's name may hold more (`compatible:qwen3:32b`). */
export function parseModelId(id: string): { readonly provider: Provider; readonly name: string } {
  const provider = PROVIDER_NAMES.find((candidate) => id.startsWith(`${candidate}:`));
  const name = id.slice(id.indexOf(":") + 1).trim();
  if (provider && name) return { provider, name };
  const forms = PROVIDER_NAMES.map((known) => `${known}:ID`);
  throw new SetupError(
    `${JSON.stringify(shorten(id, 80))} does not name a provider and a model. ` +
      `Write ${listOf(forms, "or")}, such as anthropic:claude-sonnet-5-6.`,
  );
}

/**
 * The id under which a model's maker sells it, by which its price and limits are known. On Azure a deployment can have
 * any name, which is its model's unless someone changed it.
 */
export function makersId(id: string): string {
  const { provider, name } = parseModelId(id);
  if (provider === "bedrock") return `anthropic:${name.replace(/^.*anthropic\./, "").replace(/-v\d+(:\w+)*$/, "")}`;
  if (provider === "vertex") return `anthropic:${name.replace(/(-v\d+)?@/, "-")}`;
  if (provider === "foundry") return `anthropic:${name}`;
  return provider === "azure" ? `openai:${name}` : `${provider}:${name.replace(/^models\//, "")}`;
}
