import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from "pino";
import { messageOf } from "../core/text.ts";
import { createScrubber } from "../core/secrets.ts";

export type Log = Logger;

interface LogOptions {
  readonly level?: string;
  readonly secrets: readonly string[];
  /** Standard error unless given. */
  readonly stream?: DestinationStream;
}

const MOST_DEPTH = 6;
const MOST_FRAMES = 10;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

// Errors from drivers and SDKs carry rows, parameters, headers and request bodies, so only these fields are kept.
const ERROR_FIELDS = ["code", "status", "syscall", "constraint", "requestID"];

const learners = new WeakMap<Log, (secrets: readonly string[]) => void>();

/** Masks these too from now on, in a log from `createLog` and in its children. The earlier ones stay masked. */
export function addSecrets(log: Log, secrets: readonly string[]): void {
  learners.get(log)?.(secrets);
}

/** JSON lines with secrets masked. An error, under any key, is cut down to what cannot hold a row or a request. */
export function createLog({ level = "info", secrets, stream }: LogOptions): Log {
  let known = secrets;
  let scrub = createScrubber(known);
  const log = pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }), log: (fields) => withSafeErrors(fields, 0) },
      serializers: { err: (value: unknown) => safe(value, 0) },
      hooks: {
        logMethod(args, write) {
          // Without a message of its own, pino would copy the error's as it stands.
          const [first]: unknown[] = args;
          const error = isRecord(first) ? first["err"] : first;
          if (args.length === 1 && error instanceof Error) write.call(this, first, safeMessage(error));
          else write.apply(this, args);
        },
        streamWrite: (line) =>
          line.replaceAll(JSON_STRING, (token) => JSON.stringify(scrub(String(JSON.parse(token))))),
      },
    },
    stream ?? destination({ fd: 2, sync: true }),
  );
  learners.set(log, (more) => {
    known = [...new Set([...known, ...more])];
    scrub = createScrubber(known);
  });
  return log;
}

function withSafeErrors(fields: object, depth: number): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, safe(value, depth + 1)]));
}

function safe(value: unknown, depth: number): unknown {
  if (!(value instanceof Error || Array.isArray(value) || isRecord(value))) return value;
  if (depth > MOST_DEPTH) return "[too deep]";
  if (value instanceof Error) return describeError(value, depth);
  return Array.isArray(value) ? value.map((item) => safe(item, depth + 1)) : withSafeErrors(value, depth);
}

function describeError(error: Error, depth: number): Record<string, unknown> {
  const kept = Object.entries(error).filter(([key, value]) => ERROR_FIELDS.includes(key) && typeof value !== "object");
  const frames = (error.stack ?? "")
    .replace(error.message, "")
    .split("\n")
    .filter((line) => line.startsWith("    at "));
  return {
    type: error.constructor.name,
    message: safeMessage(error),
    ...Object.fromEntries(kept),
    stack: frames.slice(0, MOST_FRAMES).join("\n"),
    cause: error.cause instanceof Error ? safe(error.cause, depth + 1) : undefined,
  };
}

// Postgres quotes the offending value in a data exception (class 22), and a raised one (P0) may say anything.
function safeMessage(error: Error): string {
  const state = "severity" in error && "code" in error ? String(error.code) : "";
  if (state.startsWith("P0")) return "A database function raised an error.";
  return state.startsWith("22") ? error.message.replace(/["\d].*/s, "…") : messageOf(error);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
