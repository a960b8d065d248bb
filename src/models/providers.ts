import type { Variables } from "../config/environment.ts";
import type { Provider } from "../config/model-providers.ts";
import { SetupError } from "../core/setup-error.ts";
import type { Driver, DriverSettings } from "./driver.ts";

/** What to tell the user of a cloud, whose SDK finds credentials itself where no key is set. */
interface Remedies {
  readonly signIn: string;
  readonly grant: string;
  readonly naming: string;
}

interface ProviderFacts {
  /** The address when its variable is not set. Throws a `SetupError` if there is none. */
  readonly defaultUrl: (id: string, variables: Variables) => string;
  readonly needsKey?: true;
  /** Throws a `SetupError` for whatever else is missing. */
  readonly check?: (id: string, variables: Variables) => unknown;
  readonly cloud?: Remedies;
  readonly efforts?: readonly string[];
  /** Each SDK takes a while to import, and most commands need none. */
  readonly load: (settings: DriverSettings) => Promise<Driver>;
}

const CLAUDE_EFFORTS = ["low", "medium", "high", "xhigh", "max"];
const OPENAI_EFFORTS = ["none", "minimal", ...CLAUDE_EFFORTS];
const ENTRA =
  "or sign in to Entra: a managed identity, `az login`, or AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.";

const awsRegion = named(["AWS_REGION", "AWS_DEFAULT_REGION"], "a region, such as eu-central-1");
const googleRegion = named(["CLOUD_ML_REGION"], "a region, such as global or europe-west1");
const googleProject = named(
  ["ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"],
  "the id of a project",
  /^[\w.:-]+$/,
);
const foundryResource = named(["ANTHROPIC_FOUNDRY_RESOURCE"], "the name of a resource, which its address starts with");

const loadCompatible: ProviderFacts["load"] = async (settings) =>
  (await import("./compatible/driver.ts")).compatibleDriver(settings);

export const PROVIDERS: Readonly<Record<Provider, ProviderFacts>> = {
  anthropic: {
    defaultUrl: () => "https://api.anthropic.com",
    needsKey: true,
    efforts: CLAUDE_EFFORTS,
    load: async (settings) => (await import("./anthropic/driver.ts")).anthropicDriver(settings),
  },
  openai: {
    defaultUrl: () => "https://api.openai.com/v1",
    needsKey: true,
    efforts: OPENAI_EFFORTS,
    load: async (settings) => (await import("./openai/driver.ts")).openaiDriver(settings),
  },
  compatible: {
    defaultUrl: noDefault("its server. Set OPENAI_BASE_URL, such as http://localhost:11434/v1 for Ollama."),
    load: loadCompatible,
  },
  gemini: {
    defaultUrl: () => "https://generativelanguage.googleapis.com/v1beta/openai",
    needsKey: true,
    efforts: ["none", "minimal", "low", "medium", "high"],
    load: loadCompatible,
  },
  bedrock: {
    defaultUrl: (id, variables) => `https://bedrock-runtime.${awsRegion(id, variables)}.amazonaws.com`,
    // The SDK would send the company's data to us-east-1.
    check: awsRegion,
    cloud: {
      signIn:
        "Run with an IAM role, or set AWS_PROFILE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_BEARER_TOKEN_BEDROCK.",
      grant: "The role needs bedrock:InvokeModelWithResponseStream, and the account needs access to the model.",
      naming: "Give the id of an inference profile that AWS_REGION has, such as global.anthropic.claude-sonnet-5-6.",
    },
    efforts: CLAUDE_EFFORTS,
    load: async (settings) =>
      (await import("./clouds/bedrock.ts")).bedrockDriver(settings, awsRegion(settings.id, settings.variables)),
  },
  vertex: {
    defaultUrl: (id, variables) => `https://${vertexHost(googleRegion(id, variables))}.googleapis.com/v1`,
    check: vertexPlace,
    cloud: {
      signIn:
        "Run with a service account, set GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`.",
      grant: "The account needs roles/aiplatform.user in the project that ANTHROPIC_VERTEX_PROJECT_ID names.",
      naming: "Check its name, that it is enabled in Model Garden, and that CLOUD_ML_REGION offers it.",
    },
    efforts: CLAUDE_EFFORTS,
    load: async (settings) =>
      (await import("./clouds/vertex.ts")).vertexDriver(settings, vertexPlace(settings.id, settings.variables)),
  },
  foundry: {
    defaultUrl: (id, variables) => `https://${foundryResource(id, variables)}.services.ai.azure.com/anthropic`,
    cloud: {
      signIn: `Set ANTHROPIC_FOUNDRY_API_KEY, ${ENTRA}`,
      grant: "The identity needs the role Cognitive Services User on the resource.",
      naming: "Give the name of its deployment, and check ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL.",
    },
    efforts: CLAUDE_EFFORTS,
    load: async (settings) => (await import("./clouds/foundry.ts")).foundryDriver(settings),
  },
  azure: {
    defaultUrl: noDefault("its resource. Set AZURE_OPENAI_ENDPOINT, such as https://NAME.openai.azure.com."),
    cloud: {
      signIn: `Set AZURE_OPENAI_API_KEY, ${ENTRA}`,
      grant: "The identity needs the role Cognitive Services OpenAI User on the resource.",
      naming: "Give the name of its deployment, and check AZURE_OPENAI_ENDPOINT.",
    },
    efforts: OPENAI_EFFORTS,
    load: async (settings) => (await import("./clouds/azure.ts")).azureDriver(settings),
  },
};

/** Reads the first of these variables that is set. Its value becomes part of an address. */
function named(names: readonly [string, ...string[]], what: string, form = /^[a-z\d-]+$/i) {
  return (id: string, variables: Variables): string => {
    const name = names.find((it) => variables.has(it)) ?? names[0];
    const value = variables.get(name);
    if (value && form.test(value)) return value;
    throw new SetupError(`${id} needs ${name} to be ${what}. ${value ? "Correct" : "Set"} it.`);
  };
}

function noDefault(remedy: string) {
  return (id: string): never => {
    throw new SetupError(`${id} needs the address of ${remedy}`);
  };
}

function vertexPlace(id: string, variables: Variables) {
  return { region: googleRegion(id, variables), projectId: googleProject(id, variables) };
}

function vertexHost(region: string): string {
  if (region === "global") return "aiplatform";
  return region === "us" || region === "eu" ? `aiplatform.${region}.rep` : `${region}-aiplatform`;
}
