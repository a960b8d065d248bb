import { z } from "zod";
import { parseJson } from "../core/json.ts";
import { proxyRefusal } from "../core/proxy/rules.ts";
import { messageOf } from "../core/text.ts";

/** An error from either SDK, from inside a stream or from the network, in one shape. */
export interface Failure {
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;
  readonly message: string;
  /** The message with the error's type and codes. */
  readonly signs: string;
  /** The end of the chain of causes. */
  readonly root: unknown;
}

const lenientText = z.coerce.string().nullish();
const errorBody = z.object({
  error: z.unknown().optional(),
  message: z.string().optional().catch(undefined),
  Message: z.string().optional().catch(undefined),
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
  const root = rootOf(error);
  const words = body || status ? readBody(body) : { message: describe(root), signs: describe(root) };
  return { status, retryAfterMs: headers && waitOf(headers), root, ...words };
}

function readBody(body: unknown): Pick<Failure, "message" | "signs"> {
  // Google sends its error as a list of one.
  const [parsed] = [typeof body === "string" ? parseJson(body) : body].flat();
  const fields = errorBody.safeParse(parsed).data;
  if (!fields) return typeof body === "string" ? { message: body, signs: body } : { message: "", signs: "" };
  if (fields.error && !fields.message) return readBody(fields.error);
  const message = fields.message ?? fields.Message ?? fields.detail ?? "";
  return { message, signs: [message, fields.type, fields.code, fields.details?.error_code].join(" ") };
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}

// A network error's code says as much as its message, without putting an internal address in a chat thread.
function describe(error: unknown): string {
  if (error instanceof SyntaxError) return "the response was not valid JSON";
  if (error instanceof z.ZodError) return "the response was not in the expected form";
  if (!(error instanceof Error)) return messageOf(error);
  const refusal = proxyRefusal(error);
  if (refusal) return `connection failed: ${refusal}`;
  const code = "code" in error && typeof error.code === "string" ? error.code : undefined;
  return code && code !== "ENOENT" ? `connection failed: ${code}` : messageOf(error);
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
