import { z } from "zod";
import { parseJson } from "../core/json.ts";
import { messageOf } from "../core/text.ts";

/** An error from either SDK, from inside a stream or from the network, in one shape. */
export interface Failure {
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;
  readonly message: string;
  /** The message with the error's type and codes. */
  readonly signs: string;
}

const lenientText = z.coerce.string().nullish();
const errorBody = z.object({
  error: z.unknown().optional(),
  message: z.string().optional().catch(undefined),
  detail: z.string().optional().catch(undefined),
  type: lenientText,
  code: lenientText,
  details: z.object({ error_code: lenientText }).optional().catch(undefined),
});
const thrown = z.object({
  status: z.number().optional(),
  headers: z.instanceof(Headers).optional(),
  error: z.unknown().optional(),
});

export function readFailure(error: unknown): Failure {
  const { status, headers, error: body } = thrown.safeParse(error).data ?? {};
  const words = body || status ? readBody(body) : { message: rootCause(error), signs: rootCause(error) };
  return { status, retryAfterMs: headers && waitOf(headers), ...words };
}

function readBody(body: unknown): Pick<Failure, "message" | "signs"> {
  const fields = errorBody.safeParse(typeof body === "string" ? parseJson(body) : body).data;
  if (!fields) return typeof body === "string" ? { message: body, signs: body } : { message: "", signs: "" };
  if (fields.error && !fields.message) return readBody(fields.error);
  const message = fields.message ?? fields.detail ?? "";
  return { message, signs: [message, fields.type, fields.code, fields.details?.error_code].join(" ") };
}

// A network error's code says as much as its message, without putting an internal address in a chat thread.
function rootCause(error: unknown): string {
  if (error instanceof SyntaxError) return "the response was not valid JSON";
  if (error instanceof z.ZodError) return "the response was not in the expected form";
  if (!(error instanceof Error)) return messageOf(error);
  if (error.cause) return rootCause(error.cause);
  return "code" in error && typeof error.code === "string" ? `connection failed: ${error.code}` : messageOf(error);
}

function waitOf(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
