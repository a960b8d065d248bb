import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { startModelServer } from "../model-server/index.ts";
import { API_KEY, demand, type Json, Rejection } from "../model-server/protocol.ts";
import { frame, isSigned } from "./aws.ts";
import { asGemini, checkGemini } from "./gemini.ts";
import { identityServer } from "./identity.ts";

export const CLOUD_KEY = "cloud-key-0123456789";
export const AWS_KEYS = { AWS_ACCESS_KEY_ID: "AKIASTANDIN", AWS_SECRET_ACCESS_KEY: "stand-in/secret+key" };

interface Call {
  readonly request: IncomingMessage;
  readonly json: string;
  readonly body: Json;
  readonly bearer: string | undefined;
  /** What the route's pattern captured. */
  readonly parts: string[];
}

/**
 * Strict stand-ins for Bedrock, Vertex, Foundry, Azure OpenAI and Gemini. Each checks its own address, credentials and
 * shape, and leaves the conversation to the stand-in for the maker's API.
 */
export async function startClouds() {
  const [model, identity] = await Promise.all([startModelServer(), identityServer()]);
  const requests: { url: string; headers: IncomingMessage["headers"] }[] = [];
  const holds = (token: string, audience: string) => identity.holderOf(token, audience) !== undefined;

  async function maker(path: string, body: Json): Promise<Response> {
    const headers = {
      "content-type": "application/json",
      authorization: `Bearer ${API_KEY}`,
      "anthropic-version": "1",
    };
    return fetch(`${model.url}/v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  }

  function claudeBody({ anthropic_version, ...body }: Json, name: string): Json {
    demand(anthropic_version, "anthropic_version: Field required");
    demand(!body.model, "model: Extra inputs are not permitted");
    demand(!body.tools?.some((tool) => "strict" in tool), "tools.0.custom.strict: Extra inputs are not permitted");
    return { ...body, model: name };
  }

  async function bedrock({ request, json, body, bearer, parts: [id] }: Call) {
    const session = String(request.headers["x-amz-security-token"]);
    const temporary = holds(session, "aws") && `secret-of-${session}`;
    const secretOf = (key: string) =>
      key === AWS_KEYS.AWS_ACCESS_KEY_ID ? AWS_KEYS.AWS_SECRET_ACCESS_KEY : temporary || "";
    if (bearer !== CLOUD_KEY && !isSigned(request, json, "eu-central-1", secretOf)) {
      const message = "The request signature we calculated does not match the signature you provided.";
      return Response.json(
        { message: `${message}\n\nThe Canonical String was ${request.rawHeaders.join()}` },
        { status: 403 },
      );
    }
    const [, name] = /(?:^|\/)(?:eu|global)\.anthropic\.(.+)$/.exec(decodeURIComponent(id)) ?? [];
    demand(name, "Invocation of this model ID with on-demand throughput isn’t supported.");
    demand(!("stream" in body), "stream: Extra inputs are not permitted");
    const reply = await maker("messages", { ...claudeBody(body, name), stream: true });
    if (!reply.ok) return reply;
    const frames = [...(await reply.text()).matchAll(/^data: (.*)$/gm)].map(([, event]) =>
      JSON.parse(event).type === "error"
        ? frame({ ":message-type": "exception", ":exception-type": "throttlingException" }, { message: "Too many." })
        : frame({ ":message-type": "event", ":event-type": "chunk" }, { bytes: Buffer.from(event).toString("base64") }),
    );
    return new Response(Buffer.concat(frames), { headers: { "content-type": "application/vnd.amazon.eventstream" } });
  }

  function vertex({ body, bearer, parts: [name] }: Call) {
    demand(holds(bearer, "https://www.googleapis.com/auth/cloud-platform"), "Invalid credentials.", "bad-key");
    return maker("messages", claudeBody(body, name));
  }

  function foundry({ request: { headers }, body, bearer }: Call) {
    demand(headers["x-api-key"] === CLOUD_KEY || holds(bearer, "https://ai.azure.com"), "Access denied.", "bad-key");
    demand(headers["anthropic-version"], "anthropic-version: header is required");
    return maker("messages", body);
  }

  function azure({ request: { headers }, body, bearer, parts: [version] }: Call) {
    const key = version ? headers["api-key"] : (headers["api-key"] ?? bearer);
    demand(key === CLOUD_KEY || holds(bearer, "https://cognitiveservices.azure.com"), "Access denied.", "bad-key");
    demand(!version || version >= "2025-03-01", "The Responses API is enabled only for 2025-03-01-preview and later.");
    const name = body.model === "analyst" ? "gpt-4.1" : body.model;
    demand(name !== "gpt-4.1" || !body.include, "Encrypted content is not supported with this model.");
    return maker("responses", { ...body, model: name });
  }

  function azureChat({ request: { headers }, body }: Call) {
    demand(headers["api-key"] === CLOUD_KEY, "Access denied.", "bad-key");
    return maker("chat/completions", body);
  }

  async function gemini({ body, bearer }: Call) {
    demand(bearer === CLOUD_KEY, "API key not valid. Please pass a valid API key.");
    checkGemini(body);
    const reply = await maker("chat/completions", { ...body, stream: false, stream_options: undefined });
    if (!reply.ok) return reply;
    const events = asGemini(await reply.json()).map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`);
    return new Response(`${events.join("")}data: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } });
  }

  const routes: [RegExp, (call: Call) => Promise<Response>][] = [
    [/^\/model\/([^/]+)\/invoke-with-response-stream$/, bedrock],
    [
      /^\/v1\/projects\/acme\/locations\/europe-west1\/publishers\/anthropic\/models\/([^/]+):streamRawPredict$/,
      vertex,
    ],
    [/^\/anthropic\/v1\/messages$/, foundry],
    [/^\/openai\/(?:v1\/responses|responses\?api-version=([\w-]+))$/, azure],
    [/^\/openai\/deployments\/\w+\/chat\/completions\?api-version=[\w-]+$/, azureChat],
    [/^\/v1beta\/openai\/chat\/completions$/, gemini],
  ];

  async function answer(request: IncomingMessage): Promise<Response> {
    const { url, headers } = request;
    requests.push({ url, headers });
    const json = await text(request);
    const [pattern, serve] = routes.find(([it]) => it.test(url)) ?? [];
    if (!serve) return Response.json({ error: { message: "Resource not found" } }, { status: 404 });
    try {
      const bearer = /^Bearer (.+)/.exec(headers.authorization ?? "")?.[1];
      return await serve({ request, json, body: JSON.parse(json), bearer, parts: pattern.exec(url).slice(1) });
    } catch (error) {
      const status = error instanceof Rejection && error.kind === "bad-key" ? 401 : 400;
      const body = { error: { code: status, message: error.message } };
      return Response.json(serve === gemini || serve === vertex ? [body] : body, { status });
    }
  }

  const server = createServer((request, response) => {
    void answer(request).then(async (reply) =>
      response
        .writeHead(reply.status, { "content-type": reply.headers.get("content-type"), connection: "close" })
        .end(Buffer.from(await reply.arrayBuffer())),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    model,
    identity,
    requests,
    /** Every cloud's address, and no credentials. */
    env: {
      AWS_REGION: "eu-central-1",
      ANTHROPIC_BEDROCK_BASE_URL: url,
      CLOUD_ML_REGION: "europe-west1",
      ANTHROPIC_VERTEX_PROJECT_ID: "acme",
      ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
      ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic/`,
      AZURE_OPENAI_ENDPOINT: `${url}/`,
      GEMINI_BASE_URL: `${url}/v1beta/openai/`,
    },
    /** The text of a file for GOOGLE_APPLICATION_CREDENTIALS, which exchanges the token in another file. */
    googleCredentials: (file: string) =>
      JSON.stringify({
        type: "external_account",
        audience: "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/pool/providers/own",
        subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
        token_url: `${identity.origin}/google`,
        credential_source: { file },
      }),
    async close() {
      server.closeAllConnections();
      server.close();
      await model.close();
    },
  };
}
