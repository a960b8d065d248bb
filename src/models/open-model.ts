import { accept, refuse } from "../core/refusal.ts";
import { SetupError } from "../core/setup-error.ts";
import { countOf, listOf } from "../core/text.ts";
import type { Driver, DriverSettings } from "./driver.ts";
import { faultOf } from "./fault.ts";
import { openTransport } from "./transport.ts";
import { parseModelId, type Provider } from "./model-id.ts";
import type { Model, ModelFault } from "./model.ts";
import { usageWith } from "./tokens.ts";

interface Endpoint {
  readonly apiKey?: string | undefined;
  readonly baseUrl?: string | undefined;
}

export interface ModelOptions {
  /** How long the provider may stay silent, before its response or in the middle of it. */
  readonly timeoutSeconds: number;
  readonly effort?: string | undefined;
  readonly anthropic: Endpoint;
  /** Serves `compatible` too. */
  readonly openai: Endpoint;
}

interface ProviderFacts {
  readonly endpoint: "anthropic" | "openai";
  /** Absent where the user brings the server, which then needs an address and may need no key. */
  readonly hostedUrl?: string;
  readonly efforts?: readonly string[];
  /** Each SDK takes a while to import, and most commands need neither. */
  readonly load: (settings: DriverSettings) => Promise<Driver>;
}

const EFFORTS = ["low", "medium", "high", "xhigh", "max"];

const PROVIDERS: Record<Provider, ProviderFacts> = {
  anthropic: {
    endpoint: "anthropic",
    hostedUrl: "https://api.anthropic.com",
    efforts: EFFORTS,
    load: async (settings) => (await import("./anthropic/driver.ts")).anthropicDriver(settings),
  },
  openai: {
    endpoint: "openai",
    hostedUrl: "https://api.openai.com/v1",
    efforts: ["none", "minimal", ...EFFORTS],
    load: async (settings) => (await import("./openai/driver.ts")).openaiDriver(settings),
  },
  compatible: {
    endpoint: "openai",
    load: async (settings) => (await import("./compatible/driver.ts")).compatibleDriver(settings),
  },
};

/** Checks the settings at once, throwing a `SetupError`, and contacts nothing before the first call. */
export function openModel(id: string, options: ModelOptions): Model {
  const { provider, name } = parseModelId(id);
  const facts = PROVIDERS[provider];
  const { apiKey, baseUrl } = checkEndpoint(id, facts, options[facts.endpoint]);
  const { effort, timeoutSeconds } = options;
  if (effort && facts.efforts && !facts.efforts.includes(effort)) {
    throw new SetupError(`${id} has no effort "${effort}". Set its effort to ${listOf(facts.efforts, "or")}.`);
  }
  let driver: Promise<Driver> | undefined;

  return {
    id,
    async complete(request, signal) {
      const drive = await (driver ??= facts.load({ name, baseUrl, effort }));
      const transport = openTransport(apiKey, timeoutSeconds, signal);
      const explain = (error: unknown): ModelFault => {
        if (signal.aborted) return refuse("CANCELLED", "The call to the model was cancelled.");
        if (!transport.wentSilent()) return faultOf(error, { id, provider, apiKey });
        const silence = `${id} sent nothing for ${countOf(timeoutSeconds, "second")}.`;
        return refuse("MODEL_UNAVAILABLE", `${silence} Ask again; if the model is slow, raise model.timeoutSeconds.`);
      };
      try {
        return accept(await drive(request, transport));
      } catch (error) {
        const fault = explain(error);
        const brokeOff = transport.wasAccepted() && fault.code === "MODEL_UNAVAILABLE";
        const usage = transport.usage() ?? (brokeOff ? usageWith(request, 0) : undefined);
        return { ...fault, ...(usage && { usage }) };
      } finally {
        transport.close();
      }
    },
  };
}

function checkEndpoint(id: string, { endpoint, hostedUrl }: ProviderFacts, given: Endpoint) {
  const prefix = endpoint.toUpperCase();
  const apiKey = given.apiKey?.trim() || undefined;
  const baseUrl = given.baseUrl?.trim() || hostedUrl;
  if (hostedUrl && !apiKey) throw new SetupError(`${id} needs an API key. Set ${prefix}_API_KEY.`);
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw new SetupError(`${prefix}_API_KEY holds a character that no key has. Copy the key again.`);
  }
  if (!baseUrl) {
    throw new SetupError(
      `${id} needs the address of its server. Set ${prefix}_BASE_URL, such as http://localhost:11434/v1 for Ollama.`,
    );
  }
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new SetupError(`${prefix}_BASE_URL must start with http:// or https://, and hold no user name or password.`);
  }
  return { apiKey, baseUrl };
}
