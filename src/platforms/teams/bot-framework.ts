// The only file that imports botbuilder.
import { type Activity, ConfigurationBotFrameworkAuthentication, type ConversationParameters } from "botbuilder";
import { z } from "zod";
import type { TeamsSettings } from "../../config/settings.ts";
import { parseJson } from "../../core/json.ts";
import { accept } from "../../core/refusal.ts";
import { within } from "../../queue/within.ts";
import { noAnswer } from "../common/no-answer.ts";
import { keysUrl } from "./addresses.ts";
import type { Connector, Sdk, Verdict } from "./connector.ts";
import { type Called, faultOf, type TeamsFault } from "./faults.ts";
import { LIMITS } from "./limits.ts";
import type { Login } from "./login.ts";

type Setup = Required<ConstructorParameters<typeof ConfigurationBotFrameworkAuthentication>>;
type HttpClient = NonNullable<Setup[4]["httpClient"]>;
type Factory = ReturnType<ConfigurationBotFrameworkAuthentication["createConnectorFactory"]>;
type Conversations = Awaited<ReturnType<Factory["create"]>>["conversations"];
type Identity = Parameters<ConfigurationBotFrameworkAuthentication["createConnectorFactory"]>[0];

const ISSUER = "https://api.botframework.com";
const SENT = z.object({ id: z.string() });

/** The SDK retries on a response or on an error of its own, and has no setting against it. This is neither. */
class Failed extends Error {
  readonly fault: TeamsFault;

  constructor(fault: TeamsFault) {
    super(fault.message);
    this.fault = fault;
  }
}

export function openSdk(settings: TeamsSettings, login: Login): Sdk {
  const { appId, tenantId } = settings;
  // The SDK's own credentials would turn authentication off for an empty app id. These cannot.
  const credentials: Setup[1] = {
    isAuthenticationDisabled: async () => false,
    isValidAppId: async (audience) => audience !== "" && audience === appId,
    createCredentials: async () => ({ signRequest: async (request) => request }),
  };
  const options = {
    ToBotFromChannelTokenIssuer: ISSUER,
    ToBotFromChannelOpenIdMetadataUrl: keysUrl(settings),
    // The emulator's tokens vouch for no service address, so the keys that sign them are never fetched.
    ToBotFromEmulatorOpenIdMetadataUrl: keysUrl(settings),
  };
  const authentication = (httpClient?: HttpClient) =>
    new ConfigurationBotFrameworkAuthentication(options, credentials, undefined, undefined, { httpClient });
  const inbound = authentication();

  async function check(authorization: string, serviceUrl: string): Promise<Verdict> {
    try {
      const activity = { channelId: "msteams", serviceUrl } as Activity;
      const { claimsIdentity: claims } = await inbound.authenticateRequest(activity, authorization);
      const vouches = claims.getClaimValue("iss") === ISSUER && claims.getClaimValue("serviceurl") === serviceUrl;
      return vouches ? "genuine" : "forged";
    } catch (error) {
      const isOutage =
        error instanceof Error && (error.name === "FetchError" || error.message.startsWith("Failed to load"));
      return isOutage ? "keys-unavailable" : "forged";
    }
  }

  function connector(serviceUrl: string, timeoutMs: number): Connector {
    async function call<Value>(request: (conversations: Conversations) => Promise<Value>): Promise<Called<Value>> {
      try {
        const self = { getClaimValue: (_claim: string) => appId } as Identity;
        const factory = authentication(transport(login, timeoutMs)).createConnectorFactory(self);
        return accept(await request((await factory.create(serviceUrl, ISSUER)).conversations));
      } catch (thrown) {
        return thrown instanceof Failed ? thrown.fault : noAnswer("Teams", thrown);
      }
    }
    const chatWith = (id: string) =>
      ({
        isGroup: false,
        bot: { id: `28:${appId}` },
        members: [{ id }],
        tenantId,
        channelData: { tenant: { id: tenantId } },
      }) as ConversationParameters;
    const pageAt = (continuationToken?: string) =>
      ({ pageSize: LIMITS.rosterPage, continuationToken }) as { pageSize: number; continuationToken: string };
    // The SDK strips the AI label's entity as it writes an activity, and has no route for reply chains.
    const write = (method: "POST" | "PUT", path: readonly string[], activity: object) =>
      call(async () => {
        const url = `${serviceUrl.replace(/\/$/, "")}/v3/conversations/${path.map(encodeURIComponent).join("/")}`;
        const answer = await fetchText({ url, method, body: JSON.stringify(activity) }, login, timeoutMs);
        return SENT.safeParse(parseJson(answer)).data ?? {};
      });
    return {
      send: (conversation, activity) => write("POST", [conversation, "activities"], activity),
      sendInChain: (chat, root, activity) => write("POST", [chat, "replyChains", root], activity),
      update: (conversation, id, activity) => write("PUT", [conversation, "activities", id], { ...activity, id }),
      remove: (conversation, id) => call((api) => api.deleteActivity(conversation, id)),
      typing: (conversation) => call((api) => api.sendToConversation(conversation, { type: "typing" })),
      openChat: (memberId) => call((api) => api.createConversation(chatWith(memberId))),
      member: (conversation, memberId) => call((api) => api.getConversationMember(conversation, memberId)),
      roster: (conversation, token) => call((api) => api.getConversationPagedMembers(conversation, pageAt(token))),
    };
  }

  return {
    verify: (authorization, serviceUrl) =>
      within(LIMITS.lookUpTimeoutMs, check(authorization, serviceUrl)).catch(() => "keys-unavailable"),
    connector,
  };
}

function transport(login: Login, timeoutMs: number): HttpClient {
  return {
    async sendRequest(request) {
      const bodyAsText = await fetchText(request, login, timeoutMs);
      // The SDK has no public class for a response's headers, and reads only the type of content from them.
      const headers = request.headers.clone();
      headers.set("content-type", "application/json");
      return { request, headers, status: 200, bodyAsText };
    },
  };
}

async function fetchText(request: { url: string; method: string; body?: unknown }, login: Login, timeoutMs: number) {
  const token = await login.token();
  if (!token.ok) throw new Failed(token);
  const response = await fetch(request.url, {
    method: request.method,
    headers: { authorization: `Bearer ${token.value}`, "content-type": "application/json; charset=utf-8" },
    body: request.body as string | undefined,
    redirect: "manual",
    signal: AbortSignal.timeout(timeoutMs),
  });
  const text = await response.text();
  if (response.status === 401) login.forget();
  if (!response.ok) throw new Failed(faultOf(response, text));
  return text;
}
