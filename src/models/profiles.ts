import type { Variables } from "../config/environment.ts";
import { type ModelPick, type ProfileSettings, STANDARD_PROFILE } from "../config/profile-schema.ts";
import type { Settings } from "../config/settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { makersId, parseModelId } from "./model-id.ts";
import { priceOf, type Prices } from "./prices.ts";

/** `answer` is the whole of an ordinary run. The others are the parts of a deep one. */
const STAGES = ["answer", "plan", "step", "verify", "report"] as const;

const OUTPUT_TOKENS = 32_000;

/** Older models refuse a limit above their own. The first match counts, by the maker's id. */
const LOWER_LIMITS: readonly (readonly [RegExp, number])[] = [
  // vLLM refuses a request whose input and output limit together pass the context, which is often 32k.
  [/^compatible:/, 8192],
  [/^anthropic:claude-3-5/, 8192],
  [/^anthropic:claude-3-(haiku|opus)/, 4096],
  [/^openai:gpt-4o/, 16_384],
  [/^openai:gpt-(3|4$|4-)/, 4096],
];

export type Stage = (typeof STAGES)[number];

/** The share of a run's budget past which its economy model takes over. */
export const ECONOMY_SHARE = 0.75;

export interface ModelChoice {
  readonly id: string;
  readonly prices: Prices | null;
  readonly maxOutputTokens: number;
  readonly effort?: string;
}

/** Plain JSON, frozen in a run's command. Either all of its models have a price or none has, so a run has one unit. */
export interface Profile {
  readonly name: string;
  readonly base: ModelChoice;
  readonly stages: Partial<Record<Stage, ModelChoice>>;
  readonly economy?: ModelChoice;
}

/** By name. Empty where there is no model. */
export type Profiles = ReadonlyMap<string, Profile>;

type ModelsInSettings = Pick<Settings, "model" | "profiles">;

export async function resolveProfiles(settings: ModelsInSettings): Promise<Profiles> {
  const resolved = await Promise.all(profileNames(settings).map((name) => resolveProfile(name, settings)));
  return new Map(resolved.map((profile) => [profile.name, profile]));
}

export function profileNames({ model, profiles }: ModelsInSettings): string[] {
  return [...(model.id ? [STANDARD_PROFILE] : []), ...Object.keys(profiles)];
}

/** Throws a SetupError for a profile that no run could use. */
export async function resolveProfile(name: string, { model, profiles }: ModelsInSettings): Promise<Profile> {
  const { stages: overrides, economy, ...own }: ProfileSettings = profiles[name] ?? {};
  const { id, effort, maxOutputTokens, prices, variables } = model;
  const base = over({ model: id ?? undefined, effort, maxOutputTokens, prices }, own);
  const stages: Profile["stages"] = {};
  for (const stage of STAGES) {
    const override = overrides?.[stage];
    if (override) stages[stage] = await choiceOf(name, over(base, override), variables);
  }
  const profile = {
    name,
    base: await choiceOf(name, base, variables),
    stages,
    ...(economy && { economy: await choiceOf(name, over(base, economy), variables) }),
  };
  const models = modelsOf(profile);
  const unpriced = models.find((choice) => !choice.prices);
  if (!unpriced || models.every((choice) => !choice.prices)) return profile;
  throw new SetupError(
    `In the profile ${name}, ${unpriced.id} has no known price, so one budget cannot cover it and the other models. ` +
      "Set prices: { input: …, output: … } beside it, in dollars for a million tokens. For a server of your own, 0 will do.",
  );
}

export function modelsOf({ base, stages, economy }: Profile): ModelChoice[] {
  return [base, ...Object.values(stages), ...(economy ? [economy] : [])];
}

/** Prices and limits belong to one model, and efforts to one provider, so they are inherited no further. */
function over(under: ModelPick, pick: ModelPick): ModelPick {
  const model = pick.model ?? under.model;
  if (model === under.model) return { ...under, ...pick, model };
  const sameProvider = model && under.model && parseModelId(model).provider === parseModelId(under.model).provider;
  return { ...pick, effort: pick.effort ?? (sameProvider ? under.effort : undefined) };
}

async function choiceOf(
  profile: string,
  { model: id, effort, prices, maxOutputTokens }: ModelPick,
  variables: Variables,
): Promise<ModelChoice> {
  if (!id) {
    throw new SetupError(`The profile ${profile} has no model. Set profiles.${profile}.model, model.id or an API key.`);
  }
  return {
    id,
    prices: await priceOf(id, prices, variables),
    maxOutputTokens: maxOutputTokens ?? defaultOutputTokens(id),
    ...(effort && { effort }),
  };
}

/** Thinking counts against the limit, so it is far above what an answer needs. Only what is used is billed. */
export function defaultOutputTokens(id: string): number {
  return LOWER_LIMITS.find(([models]) => models.test(makersId(id)))?.[1] ?? OUTPUT_TOKENS;
}
