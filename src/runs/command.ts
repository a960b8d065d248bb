import { randomBytes } from "node:crypto";
import type { Rights } from "../access/rights.ts";
import type { AgentCommand } from "../agent/command.ts";
import type { RunRow } from "../ledger/runs.ts";
import type { Attachment } from "./attachments/attachment.ts";
import type { Job } from "./job.ts";
import type { Person, Place } from "./place.ts";

/** Everything that was decided at admission. It is stored once and never changes. */
export interface Command extends AgentCommand {
  readonly version: 1;
  readonly job: Job;
  readonly place: Place;
  /** The message that asked, or null for a button press or a client's request. */
  readonly messageId: string | null;
  readonly asker: Person;
  readonly attachments?: readonly Attachment[];
  /** A cap: the run can lose rights, but never gain them. */
  readonly rights: Rights;
  /** What `rights` were cut down to, and so those of its hand-overs too. */
  readonly cap?: Rights;
  /** Null only for a run that was refused. */
  readonly source: string | null;
  /** The question began with “in SOURCE:”, and so is not about a file of its thread. */
  readonly namesSource?: true;
  /** The source's data is invented. */
  readonly madeUp: boolean;
  /** Whether the plain-question reader is tried before the model. */
  readonly plain: boolean;
  /** Verified answers are neither replayed nor shown as examples. */
  readonly withoutVerified?: boolean;
  /** The model was asked for, so no verified query is run in its place. */
  readonly forModel?: boolean;
  /** Whether a safe hand-over runs with no click. */
  readonly autoRun: boolean;
  /** The settings that it was admitted under, where they can change. */
  readonly versionTag?: VersionTag;
  /** A channel was set up for the data team, so a question that gets no answer can be passed on to it. */
  readonly dataTeam?: boolean;
  /** The asker has agreed that what only they may see is posted to this channel. */
  readonly consented?: boolean;
  /** Present when the process that admitted it was tracing. */
  readonly trace?: TraceContext;
}

/** Where a run's spans belong. It is kept in the command, so whichever process takes the run up finds it. */
export interface TraceContext {
  readonly traceId: string;
  /** The admission's span, which is the root. */
  readonly spanId: string;
  readonly traceFlags: number;
}

/** Tells a worker which files a run was admitted under. It is stored in the run's command. */
export interface VersionTag {
  /** The hash of the settings and model files. */
  readonly hash: string;
  /** When the admitting process began to use them, in milliseconds since 1970. */
  readonly since: number;
  /** False for the files that it started with. */
  readonly reloaded: boolean;
}

export type Run = RunRow<Command>;

export function newRunId(): string {
  return `run_${randomBytes(8).toString("hex")}`;
}

/** Milliseconds since 1970. */
export function admissionTime({ job, unattended, now }: Command): number {
  return Date.parse("at" in job ? job.at : (unattended?.at ?? now));
}
