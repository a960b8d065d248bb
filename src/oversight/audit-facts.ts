// Each of these lists what stays, never what goes, so that a field or an event added later is erased by default.
import { withoutItem } from "../agent/deep/map-rows.ts";
import type { Read, RunEvent } from "../agent/events.ts";
import type { StoredCommand } from "../runs/stored-command.ts";

const KEPT_OF_COMMAND = [
  "version",
  "place",
  "messageId",
  "rights",
  "source",
  "madeUp",
  "plain",
  "autoRun",
  "handOver",
  "consented",
  "confidential",
  "unattended",
  "workflow",
  "model",
  "ceilings",
  "timeZone",
  "now",
] as const satisfies readonly (keyof StoredCommand)[];

/** Who asked, where, when and under which rights, but not what. */
export function commandFacts(command: StoredCommand): object {
  const kept = KEPT_OF_COMMAND.map((key) => [key, command[key]] as const);
  const step = command.step && { ...command.step, id: withoutItem(command.step.id) };
  return { ...Object.fromEntries(kept), step, question: "(erased)", asker: { id: command.asker.id } };
}

/** What an event says of cost, of who decided what and of which tables were read. */
export function eventFacts(event: RunEvent): RunEvent {
  const { at } = event;
  switch (event.type) {
    case "started":
    case "handed-back":
    case "reservation-withdrawn":
    case "billed":
    case "parked":
    case "erased":
    case "blanked":
      return event;
    case "model-called":
      return { type: event.type, at, reserved: event.reserved };
    case "model-replied":
      return { type: event.type, at, usage: event.usage, charge: event.charge, stop: event.stop, calls: [] };
    case "model-failed":
      return { type: event.type, at, code: event.code, charge: event.charge, message: "(erased)" };
    case "approved":
      return { type: event.type, at, by: event.by && { id: event.by.id }, handOver: event.handOver };
    case "download-asked":
      return { type: event.type, at, by: { id: event.by.id }, handOver: event.handOver };
    case "dismissed":
    case "restored":
    case "shared":
    case "retracted":
      return { type: event.type, at, by: { id: event.by.id } };
    case "ended": {
      const { type, status, stopReason, audience, verdict, shortfalls, limit, by } = event;
      return { type, at, status, stopReason, audience, verdict, shortfalls, limit, by };
    }
    case "step-granted":
      return { type: event.type, at, step: withoutItem(event.step), runId: event.runId, grant: event.grant };
    case "step-settled": {
      const { type, step, outcome, attempts, covered, nextResult, used } = event;
      const blank = { claims: [], assumptions: [], missing: null, objection: null, evidence: [] };
      return { type, at, step: withoutItem(step), outcome, attempts, covered, nextResult, used, ...blank };
    }
    case "decided":
      return {
        type: event.type,
        at,
        number: event.number,
        decision: event.decision,
        by: event.by && { id: event.by.id },
      };
    case "call-started": {
      const { server, tool, approvedBy } = event.call;
      const call = { server, tool, arguments: "(erased)", approvedBy: approvedBy && { id: approvedBy.id } };
      return { type: event.type, at, call, readOnly: event.readOnly };
    }
    case "read-started":
      return { type: "blanked", at, was: event.type, tables: event.tables };
    case "errand-step":
      return { type: "blanked", at, was: event.type, kind: event.step.kind };
    default:
      return { type: "blanked", at, was: event.type };
  }
}

interface SentIds {
  readonly version?: number;
  readonly doubted?: object;
  readonly heard?: boolean;
  readonly posts?: object;
  readonly file?: object;
  readonly pictures?: Readonly<Record<string, { readonly image: string } | null>>;
}

/** The platform's ids for what was sent, by which it can still be retracted. */
export function deliveryFacts({ version, posts, doubted, heard, file, pictures = {} }: SentIds): SentIds {
  const handles = Object.entries(pictures).map(
    ([name, picture], index) =>
      [name.includes("-") ? `${withoutItem(name)}-${index}` : name, picture && { image: picture.image }] as const,
  );
  return { version, posts, doubted, heard, file, pictures: Object.fromEntries(handles) };
}

/** An event of someone else's run, less its prompt and whatever it copied from the results named in `erased`. */
export function withoutQuotes(event: RunEvent, erased: ReadonlySet<string>): RunEvent {
  if (event.type === "briefed" || event.type === "model-replied") return { ...event, content: undefined };
  if (event.type === "tool-replied" && event.effect?.kind === "read")
    return { ...event, effect: { kind: "read", read: withoutErasedInputs(event.effect.read, erased) } };
  if (event.type === "gathered") return { ...event, read: withoutErasedInputs(event.read, erased) };
  if (event.type !== "recalled") return event;
  return erased.has(event.read.name)
    ? { type: event.type, at: event.at, read: blanked(event.read) }
    : { ...event, read: withoutErasedInputs(event.read, erased) };
}

/** A combined result repeats what its inputs say of themselves. */
function withoutErasedInputs(read: Read, erased: ReadonlySet<string>): Read {
  if (!read.inputs?.some(({ name }) => erased.has(name))) return read;
  const { sql, columns, types, uses } = read;
  return { ...blanked(read), sql, columns, types, uses, inputs: read.inputs.map(blanked) };
}

function blanked({ name, kind, dialect, source, tables, rowCount, ms, at, covered }: Read): Read {
  const blank = { sql: "(erased)", columns: [], types: [], reading: [], warnings: [], notes: [] };
  return { name, kind, dialect, source, tables, rowCount, ms, at, covered, ...blank };
}
