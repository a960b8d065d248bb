import type { IncomingMessage, ServerResponse } from "node:http";
import type { z } from "zod";
import { readRequest } from "../common/read-request.ts";
import { LIMITS } from "./limits.ts";

export interface Exchange {
  readonly request: IncomingMessage;
  readonly query: URLSearchParams;
  readonly response: ServerResponse;
}

/** Ends a request with this status, and a message that the page shows as it is. */
export class Rejected extends Error {
  override readonly name = "Rejected";
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function replyJson(response: ServerResponse, body: object, status = 200): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export function readQuery<Value>({ query }: Exchange, schema: z.ZodType<Value>): Value {
  return checked(Object.fromEntries(query), schema);
}

export async function readBody<Value>(
  { request }: Exchange,
  schema: z.ZodType<Value>,
  mostBytes: number = LIMITS.requestBytes,
): Promise<Value> {
  // Another site's form can send any type but this one without the browser asking first.
  if (!/^application\/json\s*(?:;|$)/i.test(request.headers["content-type"] ?? "")) {
    throw new Rejected(415, "Send the request as application/json.");
  }
  const text = await readRequest(request, mostBytes);
  if (text === null) {
    throw new Rejected(413, `That is over the limit of ${mostBytes / 1_024} KiB. Send something shorter.`);
  }
  return checked(parseJson(text), schema);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Rejected(400, "The request is not valid JSON.");
  }
}

function checked<Value>(input: unknown, schema: z.ZodType<Value>): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join(".") || "request"}: ${message}`);
  throw new Rejected(400, problems.join("; "));
}
