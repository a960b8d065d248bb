import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import type { Middleware } from "@anthropic-ai/sdk";
import { anthropicDriver, claudeOptions } from "../anthropic/driver.ts";
import type { Driver, DriverSettings } from "../driver.ts";
import { withoutLoneSurrogates } from "../transport.ts";

/** The signature covers the body, so the transport must find nothing in it to mend. */
const mendBeforeSigning: Middleware = (request, next) =>
  next(typeof request.body === "string" ? { ...request, body: withoutLoneSurrogates(request.body) } : request);

export function bedrockDriver(settings: DriverSettings, awsRegion: string): Driver {
  const client = new AnthropicBedrock({
    ...claudeOptions(settings),
    awsRegion,
    apiKey: settings.apiKey,
    middleware: [mendBeforeSigning],
  });
  // The copies share one cache of temporary credentials.
  return anthropicDriver(settings, (fetch) => client.withOptions({ fetch }));
}
