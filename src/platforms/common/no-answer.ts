import type { SendFault } from "../../messages/platform.ts";
import { proxyRefusal } from "../../core/proxy/rules.ts";
import { refuse } from "../../core/refusal.ts";
import { messageOf } from "../../core/text.ts";

const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

/** The fault for a request that got no response. Only one that never connected is sure to have had no effect. */
export function noAnswer(service: string, thrown: unknown): SendFault {
  let cause = thrown;
  while (cause instanceof Error && cause.cause !== undefined) cause = cause.cause;
  const refusal = proxyRefusal(cause);
  if (refusal) return refuse("RETRY", `${service} was not reached: ${refusal}`);
  const unsent = cause instanceof Error && "code" in cause && NEVER_CONNECTED.test(String(cause.code));
  return refuse(unsent ? "RETRY" : "UNCERTAIN", `${service} did not answer: ${messageOf(cause)}`);
}
