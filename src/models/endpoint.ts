import type { Variables } from "../config/environment.ts";
import { PROVIDER_VARIABLES, readHeaders } from "../config/model-providers.ts";
import { SetupError } from "../core/setup-error.ts";
import type { Endpoint } from "./driver.ts";
import { parseModelId } from "./model-id.ts";
import { PROVIDERS } from "./providers.ts";

/** Consoles show the address of the call itself, to which the SDK would add the same path again. */
const CALL_PATH = /\/(v1\/messages|responses|chat\/completions)\/?$/;

/** Where a model is, and what its requests carry. Throws a `SetupError` that names the variable at fault. */
export function readEndpoint(id: string, variables: Variables): Endpoint {
  const { provider } = parseModelId(id);
  const [names, facts] = [PROVIDER_VARIABLES[provider], PROVIDERS[provider]];
  const apiKey = names.key && variables.get(names.key);
  if (facts.needsKey && !apiKey) throw new SetupError(`${id} needs an API key. Set ${names.key}.`);
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw new SetupError(`${names.key} holds a character that no key has. Copy the key again.`);
  }
  facts.check?.(id, variables);

  const address = variables.get(names.url) ?? facts.defaultUrl(id, variables);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new SetupError(`${names.url} must start with http:// or https://, and hold no user name or password.`);
  }
  const headers = readHeaders(variables, names.headers);
  if (!headers.ok) throw new SetupError(headers.message);
  const baseUrl = url.origin + url.pathname.replace(CALL_PATH, "");
  return { baseUrl, query: Object.fromEntries(url.searchParams), apiKey, headers: headers.value };
}

/** The key and the user's own headers, for a provider that is not a cloud. */
export function keyedHeaders({ apiKey, query, headers }: Endpoint): Record<string, string> {
  return {
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    // An address with a version is Azure's, whose older routes look for the key here.
    ...(apiKey && query["api-version"] && { "api-key": apiKey }),
    ...headers,
  };
}
