import { refuse } from "../core/refusal.ts";
import { shorten } from "../core/text.ts";
import { readFailure, type Failure } from "./failure.ts";
import type { Provider } from "./model-id.ts";
import type { ModelFault, ModelFaultCode } from "./model.ts";

export interface FaultContext {
  readonly id: string;
  readonly provider: Provider;
  readonly apiKey: string | undefined;
}

type Cause = "spend" | "overflow" | "no-tools" | "key" | "permission" | "missing" | "rate" | "request" | "unavailable";

/** Words are tried before statuses: servers send one cause under several, and an error inside a stream has none. */
const TELLING_WORDS: readonly (readonly [Cause, RegExp])[] = [
  [
    "spend",
    /insufficient_quota|billing_error|billing_hard_limit|spend(ing)?[ _](limit|cap)|API usage limits|credit balance/i,
  ],
  ["overflow", /prompt is too long|context[ _](length|window|size)|request_too_large|maximum model length/i],
  [
    "no-tools",
    /enable-auto-tool-choice|tool-call-parser|--jinja|does not support tools|function tools .*not supported/i,
  ],
  // Asked again, a server that writes without end would do the same.
  ["request", /items are not persisted|response is larger than/i],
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
  ["rate", /rate_limit/],
  ["key", /authentication_error|invalid_api_key/],
  ["permission", /permission_error/],
  ["missing", /not_found/],
  ["request", /invalid_request_error|invalid_prompt|BadRequestError/],
];

/** Translates whatever a driver threw. */
export function faultOf(error: unknown, context: FaultContext): ModelFault {
  const failure = readFailure(error);
  const [code, message] = explanations(context, quote(failure, context.apiKey))[causeOf(failure)];
  const { retryAfterMs } = failure;
  return { ...refuse(code, message), ...(retryAfterMs !== undefined && { retryAfterMs }) };
}

function causeOf({ status, signs }: Failure): Cause {
  const match = (table: typeof TELLING_WORDS) => table.find(([, words]) => words.test(signs))?.[0];
  if (status === undefined) return match(TELLING_WORDS) ?? match(STREAM_WORDS) ?? "unavailable";
  return match(TELLING_WORDS) ?? STATUSES[status] ?? (status < 500 ? "request" : "unavailable");
}

function explanations({ id, provider }: FaultContext, said: string): Record<Cause, [ModelFaultCode, string]> {
  const prefix = provider === "anthropic" ? "ANTHROPIC" : "OPENAI";
  const [key, url] = [`${prefix}_API_KEY`, `${prefix}_BASE_URL`];
  const local = provider === "compatible";
  const room = local
    ? "Give the model a context of 32,000 tokens or more: OLLAMA_CONTEXT_LENGTH for Ollama, whose default can be " +
      "as low as 4k, --max-model-len for vLLM, --ctx-size for llama.cpp."
    : "Ask a narrower question in a new thread, or choose a model with a larger context.";
  return {
    key: ["MODEL_BAD_KEY", `The API key for ${id} was rejected. Set ${key} to a valid key.`],
    permission: ["MODEL_BAD_KEY", `The API key may not use ${id}${said}. Check the permissions of ${key}.`],
    missing: [
      "MODEL_NOT_FOUND",
      `The model ${id} was not found${said}. Check its name, and ${url}${local ? ", which usually ends in /v1" : " if set"}.`,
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

function quote({ status, message }: Failure, apiKey: string | undefined): string {
  // Local servers are given stand-in keys such as "ollama", which are ordinary words in their messages.
  const keyless = apiKey && apiKey.length >= 8 ? message.replaceAll(apiKey, "[key]") : message;
  const words = keyless
    .replace(/\bsk-[\w*-]+/g, "[key]")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");
  const parts = [status && `HTTP ${status}`, shorten(words, 240)].filter(Boolean);
  return parts.length > 0 ? ` (${parts.join(": ")})` : "";
}
