import { AnthropicFoundry } from "@anthropic-ai/foundry-sdk";
import { anthropicDriver, claudeOptions } from "../anthropic/driver.ts";
import type { Driver, DriverSettings } from "../driver.ts";
import { entraTokens } from "./entra.ts";

export async function foundryDriver(settings: DriverSettings): Promise<Driver> {
  const { apiKey } = settings;
  const login = apiKey ? { apiKey } : { azureADTokenProvider: await entraTokens("https://ai.azure.com/.default") };
  const baseURL = settings.baseUrl.replace(/(\.azure\.com)\/?$/, "$1/anthropic");
  // The SDK refuses an address beside a resource, which it would read from the environment.
  const options = { ...claudeOptions(settings), ...login, baseURL, resource: "" };
  return anthropicDriver(settings, (fetch) => new AnthropicFoundry({ ...options, fetch }));
}
