import type { Variables } from "../config/environment.ts";
import type { Provider } from "../config/model-providers.ts";
import type { AssistantTurn, ModelRequest, Usage } from "./model.ts";

export interface Endpoint {
  /** Without its query. */
  readonly baseUrl: string;
  readonly query: Readonly<Record<string, string>>;
  readonly apiKey: string | undefined;
  /** The user's own, for a gateway or a workspace. */
  readonly headers: Readonly<Record<string, string>>;
}

export interface DriverSettings extends Endpoint {
  /** `provider:model`. */
  readonly id: string;
  readonly provider: Provider;
  /** The provider's name for the model. */
  readonly name: string;
  readonly effort: string | undefined;
  readonly variables: Variables;
}

/** What one call to a provider goes through. */
export interface Transport {
  /** Sets the headers, and watches for silence. */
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

export class ResponseTooLarge extends Error {}

export function endedEarly(): ProviderError {
  return new ProviderError({ message: "the response ended early" });
}

/** Options for every SDK. Each one that is left out would be read from the environment. */
export function clientOptions({ baseUrl, query, headers }: Endpoint) {
  return { baseURL: baseUrl, defaultQuery: query, defaultHeaders: headers, maxRetries: 0, logLevel: "off" } as const;
}

/** For an SDK whose own headers the transport replaces. */
export const NO_KEY = { apiKey: "set by the transport" };

/** Some gateways answer a streaming request with the whole response at once. */
export function isWhole(response: Response): boolean {
  return response.headers.get("content-type")?.includes("application/json") ?? false;
}
