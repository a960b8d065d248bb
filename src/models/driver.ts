import type { AssistantTurn, ModelRequest, Usage } from "./model.ts";

export interface DriverSettings {
  /** The provider's name for the model. */
  readonly name: string;
  readonly baseUrl: string;
  readonly effort: string | undefined;
}

/** What one call to a provider goes through. */
export interface Transport {
  /** Adds the key, and watches for silence. */
  readonly fetch: typeof fetch;
  readonly signal: AbortSignal;
  /** Notes what has been used so far, in case the response breaks off. */
  readonly noteUsage: (usage: Usage) => void;
}

interface Completion {
  readonly turn: AssistantTurn;
  readonly usage: Usage;
}

/** Speaks one wire protocol. Throws its SDK's errors or a `ProviderError`, and `faultOf` translates them. */
export type Driver = (request: ModelRequest, transport: Transport) => Promise<Completion>;

/** A failure that the SDK does not raise itself. It holds the provider's error object as the SDKs' errors do. */
export class ProviderError extends Error {
  readonly error: unknown;

  constructor(error: unknown) {
    super("The provider reported a failure.");
    this.error = error;
  }
}

export function endedEarly(): ProviderError {
  return new ProviderError({ message: "the response ended early" });
}

/** Options for both SDKs. Each one that is left out would be read from the environment. */
export function clientOptions(settings: DriverSettings, transport: Transport) {
  return {
    apiKey: "set by the transport",
    baseURL: settings.baseUrl,
    fetch: transport.fetch,
    maxRetries: 0,
    logLevel: "off",
  } as const;
}

/** Some gateways answer a streaming request with the whole response at once. */
export function isWhole(response: Response): boolean {
  return response.headers.get("content-type")?.includes("application/json") ?? false;
}
