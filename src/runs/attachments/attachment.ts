import type { Outcome } from "../../core/refusal.ts";
import type { Conventions } from "../../files/conventions.ts";
import { formatOf } from "../../files/formats.ts";
import { type StoredFile, writeFile } from "../../ledger/files.ts";
import type { Session } from "../../ledger/session.ts";

/** A file that came with a question. Commands hold it, so this is a released format. */
export interface Attachment {
  readonly name: string;
  /** Its size, where that is known beforehand. */
  readonly bytes?: number;
  /** What its platform fetches it by. Absent where the bytes came with the question. */
  readonly handle?: string;
  /** Why it cannot be had at all. */
  readonly cause?: string;
  readonly conventions?: Conventions;
  /** The run that it first came with, where a button has asked the question again. */
  readonly firstRun?: string;
}

/** As a platform hands it over. */
export type GivenAttachment = Attachment & { readonly data?: Uint8Array };

/** A refusal's message is the cause, for the reader. */
export type Download = Outcome<Uint8Array>;

export const attachmentFileId = (runId: string, index: number) => `${runId} attachment ${index}`;

export const hasDataFile = (attachments: readonly Attachment[] = []) => attachments.some(({ name }) => formatOf(name));

export async function storeBytes(
  session: Session,
  file: Parameters<typeof writeFile>[1],
  data: Uint8Array,
): Promise<StoredFile> {
  const writer = await writeFile(session, file);
  await writer.write(data);
  return writer.finish();
}
