import type { Variables } from "../config/environment.ts";
import { accept, refuse } from "../core/refusal.ts";
import { SetupError } from "../core/setup-error.ts";
import { countOf, listOf } from "../core/text.ts";
import type { Driver } from "./driver.ts";
import { keyedHeaders, readEndpoint } from "./endpoint.ts";
import { faultOf } from "./fault.ts";
import { openTransport } from "./transport.ts";
import { parseModelId } from "./model-id.ts";
import type { Model, ModelFault } from "./model.ts";
import { PROVIDERS } from "./providers.ts";
import { usageWith } from "./tokens.ts";

export interface ModelOptions {
  /** How long the provider may stay silent, before its response or in the middle of it. */
  readonly timeoutSeconds: number;
  readonly effort?: string | undefined;
  readonly variables: Variables;
}

/** Checks the settings at once, throwing a `SetupError`, and contacts nothing before the first call. */
export function openModel(id: string, { effort, timeoutSeconds, variables }: ModelOptions): Model {
  const { provider, name } = parseModelId(id);
  const facts = PROVIDERS[provider];
  const settings = { id, provider, name, effort, variables, ...readEndpoint(id, variables) };
  if (effort && facts.efforts && !facts.efforts.includes(effort)) {
    throw new SetupError(`${id} has no effort "${effort}". Set its effort to ${listOf(facts.efforts, "or")}.`);
  }
  let driver: Promise<Driver> | undefined;

  return {
    id,
    async complete(request, signal) {
      const drive = await (driver ??= facts.load(settings));
      const transport = openTransport(facts.cloud ? null : keyedHeaders(settings), timeoutSeconds, signal);
      const explain = (error: unknown): ModelFault => {
        if (signal.aborted) return refuse("CANCELLED", "The call to the model was cancelled.");
        const signIn = transport.wasSent() ? undefined : facts.cloud?.signIn;
        if (!transport.wentSilent()) return faultOf(error, settings, signIn !== undefined);
        if (signIn) return refuse("MODEL_UNAVAILABLE", `No credentials for ${id} arrived in time. ${signIn}`);
        const silence = `${id} sent nothing for ${countOf(timeoutSeconds, "second")}.`;
        return refuse("MODEL_UNAVAILABLE", `${silence} Ask again; if the model is slow, raise model.timeoutSeconds.`);
      };
      try {
        return accept(await Promise.race([drive(request, transport), transport.abandoned]));
      } catch (error) {
        const fault = explain(error);
        const brokeOff = transport.wasAccepted() && fault.code === "MODEL_UNAVAILABLE";
        const usage = transport.usage() ?? (brokeOff ? usageWith(request, 0) : undefined);
        return { ...fault, ...(usage && { usage }) };
      } finally {
        transport.close();
      }
    },
  };
}
