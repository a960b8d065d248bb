import type { MatchLogic, ModelInfo, ModelPrice } from "@pydantic/genai-prices";
import type { Variables } from "../config/environment.ts";
import { makersId, parseModelId } from "./model-id.ts";
import type { Usage } from "./model.ts";

export { estimateInputTokens } from "./tokens.ts";

/** US dollars for a million tokens. */
interface Rates {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

/** Plain JSON, so that a run can keep the prices it started with. */
export interface Prices extends Rates {
  /** In rising order. The last one that a call's input exceeds prices the whole call. */
  readonly tiers?: readonly (Rates & { readonly aboveInputTokens: number })[];
}

export type PriceOverride = Pick<Rates, "input" | "output"> & Partial<Rates>;

/** Models released after the price library's data. The library wins once it knows them. */
const RECENT: Readonly<Record<string, Prices>> = {
  "anthropic:claude-sonnet-5-6": { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 },
  "anthropic:claude-opus-5-6": { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 },
  "openai:gpt-6.2-sol": {
    input: 2,
    output: 10,
    cacheRead: 0.1,
    cacheWrite: 2.5,
    tiers: [{ aboveInputTokens: 272_000, input: 4, output: 15, cacheRead: 0.2, cacheWrite: 5 }],
  },
};

const CACHE_WRITE_FACTOR = 1.25;

/** From Claude 4.5 on, Bedrock and Vertex charge a tenth more for a call that is kept within a region. */
const REGIONAL_FACTOR = 1.1;
const ONE_PRICE_EVERYWHERE = /claude-(3|\w+-4(-[01])?([-@]\d{8}|$))/;

/** Null when the price is unknown. A `compatible` model's name says nothing about who hosts it, or at what price. */
export async function priceOf(id: string, override?: PriceOverride, variables?: Variables): Promise<Prices | null> {
  if (override) {
    const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_FACTOR } = override;
    return { input, output, cacheRead, cacheWrite };
  }
  const { provider, name } = parseModelId(id);
  const prices = await listPriceOf(makersId(id));
  const isRegional =
    (provider === "bedrock" && !/(^|\/)global\./.test(name)) ||
    (provider === "vertex" && variables?.get("CLOUD_ML_REGION") !== "global");
  if (!prices || !isRegional || ONE_PRICE_EVERYWHERE.test(name)) return prices;
  const tiers = prices.tiers?.map((tier) => ({ ...tier, ...regional(tier) }));
  return { ...regional(prices), ...(tiers && { tiers }) };
}

function regional({ input, output, cacheRead, cacheWrite }: Rates): Rates {
  const raise = (rate: number) => Number((rate * REGIONAL_FACTOR).toFixed(6));
  return { input: raise(input), output: raise(output), cacheRead: raise(cacheRead), cacheWrite: raise(cacheWrite) };
}

async function listPriceOf(id: string): Promise<Prices | null> {
  const { provider, name } = parseModelId(id);
  if (provider === "compatible") return null;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const listed = calcPrice({}, name, { providerId: provider === "gemini" ? "google" : provider });
  if (listed && isSameModel(name, listed.model)) return readPrices(listed.model_price);
  return RECENT[`${provider}:${family(name)}`] ?? null;
}

/** The cost of one call in US dollars. Tiers go by a call's own input, so add up costs rather than usage. */
export function costOf(usage: Usage, prices: Prices): number {
  const rates = prices.tiers?.findLast((tier) => usage.inputTokens > tier.aboveInputTokens) ?? prices;
  const freshTokens = Math.max(0, usage.inputTokens - usage.cachedTokens - usage.cacheWriteTokens);
  const microDollars =
    freshTokens * rates.input +
    usage.cachedTokens * rates.cacheRead +
    usage.cacheWriteTokens * rates.cacheWrite +
    usage.outputTokens * rates.output;
  return microDollars / 1e6;
}

// The library also matches by prefix, which would give a new model the price of an old one.
function isSameModel(name: string, model: ModelInfo): boolean {
  return [model.id, ...aliases(model.match)].some((known) => family(known) === family(name));
}

function aliases(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(aliases);
  if ("starts_with" in match) return [match.starts_with];
  return "equals" in match ? [match.equals] : [];
}

function family(name: string): string {
  return name.replace(/-(\d{8}|\d{4}-\d\d-\d\d|latest)$/, "");
}

function readPrices(listed: ModelPrice): Prices | null {
  const { input_mtok: input, output_mtok: output } = listed;
  if (input === undefined || output === undefined) return null;
  const { cache_read_mtok: cacheRead = input, cache_write_mtok: cacheWrite = input } = listed;

  const ratesAbove = (tokens: number): Rates => {
    const rate = (price: typeof input) =>
      typeof price === "number" ? price : (price.tiers.findLast((tier) => tier.start <= tokens)?.price ?? price.base);
    return { input: rate(input), output: rate(output), cacheRead: rate(cacheRead), cacheWrite: rate(cacheWrite) };
  };
  const starts = [input, output, cacheRead, cacheWrite].flatMap((price) =>
    typeof price === "number" ? [] : price.tiers.map((tier) => tier.start),
  );
  const tiers = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((aboveInputTokens) => ({ aboveInputTokens, ...ratesAbove(aboveInputTokens) }));
  return { ...ratesAbove(0), ...(tiers.length > 0 && { tiers }) };
}
