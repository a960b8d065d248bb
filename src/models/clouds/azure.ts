import { AzureOpenAI, OpenAI } from "openai";
import { clientOptions, type Driver, type DriverSettings } from "../driver.ts";
import { openaiDriver } from "../openai/driver.ts";
import { entraTokens } from "./entra.ts";

/** Earlier versions have no Responses API, and every resource also serves the undated `v1`. */
const FIRST_VERSION = "2025-03-01";

/** The endpoint may be the resource's, or any of the longer addresses that the portal shows for a deployment. */
export async function azureDriver(settings: DriverSettings): Promise<Driver> {
  const { origin, pathname } = new URL(settings.baseUrl);
  const root = `${origin}${pathname.replace(/(\/openai(\/v1|\/deployments\/[^/]+)?)?\/?$/, "")}/openai`;
  const { "api-version": apiVersion = settings.variables.get("OPENAI_API_VERSION") ?? "", ...query } = settings.query;
  const isDated = /^\d{4}-/.test(apiVersion) && apiVersion >= FIRST_VERSION && !/\/v1\/?$/.test(pathname);

  const key = settings.apiKey ?? (await entraTokens("https://cognitiveservices.azure.com/.default"));
  // API Management, which many put in front, looks for the key in this header alone.
  const headers = { ...(settings.apiKey && { "api-key": settings.apiKey }), ...settings.headers };
  const options = { ...clientOptions({ ...settings, query, headers }), organization: null, project: null };
  const login = typeof key === "string" ? { apiKey: key } : { azureADTokenProvider: key };
  return openaiDriver(settings, (fetch) =>
    isDated
      ? new AzureOpenAI({ ...options, ...login, baseURL: root, apiVersion, fetch })
      : new OpenAI({ ...options, apiKey: key, baseURL: `${root}/v1`, fetch }),
  );
}
