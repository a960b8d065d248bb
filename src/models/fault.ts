import type { Variables } from "../config/environment.ts";
import { modelSecrets, type Provider, PROVIDER_VARIABLES } from "../config/model-providers.ts";
import { refuse } from "../core/refusal.ts";
import { shorten } from "../core/text.ts";
import { ResponseTooLarge } from "./driver.ts";
import { readFailure, type Failure } from "./failure.ts";
import type { ModelFault, ModelFaultCode } from "./model.ts";
import { PROVIDERS } from "./providers.ts";

export interface FaultContext {
  readonly id: string;
  readonly provider: Provider;
  readonly apiKey: string | undefined;
  readonly variables: Variables;
}

type Cause =
  | "spend"
  | "overflow"
  | "no-tools"
  | "sign-in"
  | "key"
  | "workspace"
  | "permission"
  | "missing"
  | "rate"
  | "request"
  | "unavailable";

/** Words are tried before statuses: servers send one cause under several, and an error inside a stream has none. */
const TELLING_WORDS: readonly (readonly [Cause, RegExp])[] = [
  [
    "spend",
    /insufficient_quota|billing_error|billing_hard_limit|spend(ing)?[ _](limit|cap)|API usage limits|credit balance/i,
  ],
  [
    "overflow",
    /prompt is too long|context[ _](length|window|size)|request_too_large|maximum model length|input is too long|input token count.*exceeds/i,
  ],
  ["workspace", /anthropic-workspace-id/],
  // Gemini answers a wrong key with 400, and AWS with 403.
  ["key", /API key (not valid|expired)|valid API key|invalid API key format|security token|request signature/i],
  ["missing", /model identifier is invalid|on-demand throughput/i],
  [
    "no-tools",
    /enable-auto-tool-choice|tool-call-parser|--jinja|does not support tools|function tools .*not supported/i,
  ],
  ["request", /items are not persisted/i],
];

const STATUSES: Readonly<Record<number, Cause>> = {
  401: "key",
  402: "spend",
  403: "permission",
  404: "missing",
  408: "unavailable",
  409: "unavailable",
  413: "overflow",
  429: "rate",
};

const STREAM_WORDS: readonly (readonly [Cause, RegExp])[] = [
  ["rate", /rate_limit|throttlingException/],
  ["key", /authentication_error|invalid_api_key/],
  ["permission", /permission_error/],
  ["missing", /not_found/],
  ["request", /invalid_request_error|invalid_prompt|BadRequestError|validationException/],
];

/** Failures to fetch credentials that may pass, unlike credentials that are missing or refused. */
const PASSING = /connection failed|network[ _](error|unreachable)|timed? ?out/i;

/** Translates whatever a driver threw. */
export function faultOf(error: unknown, context: FaultContext, wasSigningIn: boolean): ModelFault {
  const failure = readFailure(error);
  const said = quote(failure, modelSecrets(context.variables));
  const [usual, message] = explanations(context, said)[wasSigningIn ? "sign-in" : causeOf(failure)];
  const code =
    wasSigningIn && (PASSING.test(failure.signs) || (failure.status ?? 0) >= 500) ? "MODEL_UNAVAILABLE" : usual;
  const { retryAfterMs } = failure;
  return { ...refuse(code, message), ...(retryAfterMs !== undefined && { retryAfterMs }) };
}

function causeOf({ status, signs, root }: Failure): Cause {
  // Asked again, a server that writes without end would do the same.
  if (root instanceof ResponseTooLarge) return "request";
  const match = (table: typeof TELLING_WORDS) => table.find(([, words]) => words.test(signs))?.[0];
  if (status === undefined) return match(TELLING_WORDS) ?? match(STREAM_WORDS) ?? "unavailable";
  return match(TELLING_WORDS) ?? STATUSES[status] ?? (status < 500 ? "request" : "unavailable");
}

function explanations({ id, provider, apiKey }: FaultContext, said: string): Record<Cause, [ModelFaultCode, string]> {
  const { key, url, headers } = PROVIDER_VARIABLES[provider];
  const { cloud } = PROVIDERS[provider];
  const login = apiKey ? undefined : cloud;
  const local = provider === "compatible";
  const room = local
    ? "Give the model a context of 32,000 tokens or more: OLLAMA_CONTEXT_LENGTH for Ollama, whose default can be " +
      "as low as 4k, --max-model-len for vLLM, --ctx-size for llama.cpp."
    : "Ask a narrower question in a new thread, or choose a model with a larger context.";
  return {
    "sign-in": ["MODEL_BAD_KEY", `No credentials for ${id} could be fetched${said}. ${cloud?.signIn}`],
    key: [
      "MODEL_BAD_KEY",
      login
        ? `The credentials for ${id} were rejected${said}. ${login.signIn} ${login.grant}`
        : `The API key for ${id} was rejected. Set ${key} to a valid key.`,
    ],
    workspace: [
      "MODEL_BAD_KEY",
      `${id} needs to be told which workspace to use${said}. Set ${headers} to "anthropic-workspace-id: ID".`,
    ],
    permission: [
      "MODEL_BAD_KEY",
      login
        ? `The credentials may not use ${id}${said}. ${login.grant}`
        : `The API key may not use ${id}${said}. Check the permissions of ${key}.`,
    ],
    missing: [
      "MODEL_NOT_FOUND",
      `The model ${id} was not found${said}. ${cloud?.naming ?? `Check its name, and ${url}${local ? ", which usually ends in /v1" : " if set"}.`}`,
    ],
    spend: [
      "MODEL_SPEND_CAP",
      `The account behind ${id} is out of credit or at its spending limit${said}. Add credit or raise the limit with the provider.`,
    ],
    rate: [
      "MODEL_RATE_LIMITED",
      `${id} is rate limited${said}. Ask again in a minute; if it lasts, check the account's rate and spending limits.`,
    ],
    overflow: ["MODEL_CONTEXT_OVERFLOW", `The conversation does not fit the context of ${id}${said}. ${room}`],
    "no-tools": [
      "MODEL_BAD_REQUEST",
      `${id} cannot call tools as it is served${said}. Choose a model that can. Start vLLM with ` +
        "--enable-auto-tool-choice and --tool-call-parser, and llama.cpp with --jinja. Name OpenAI's own models as openai:ID.",
    ],
    request: ["MODEL_BAD_REQUEST", `${id} refused the request${said}. Check the model's settings.`],
    unavailable: [
      "MODEL_UNAVAILABLE",
      `${id} is unavailable${said}. Ask again shortly; if it lasts, check ${local ? "the server" : "the provider's status"} and ${url}.`,
    ],
  };
}

function quote({ status, message }: Failure, secrets: readonly string[]): string {
  // Local servers are given stand-in keys such as "ollama", which are ordinary words in their messages.
  const keyless = secrets.reduce(
    (text, secret) => (secret.length >= 8 ? text.replaceAll(secret, "[key]") : text),
    message,
  );
  const words = keyless
    .replace(/\bsk-[\w*-]+/g, "[key]")
    // AWS goes on to quote a request whose signature is wrong, with its session token.
    .replace(/The Canonical String.*/s, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");
  const parts = [status && `HTTP ${status}`, shorten(words, 240)].filter(Boolean);
  return parts.length > 0 ? ` (${parts.join(": ")})` : "";
}
