import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { pathFrom } from "../core/path-from.ts";
import { SetupError } from "../core/setup-error.ts";
import { messageOf } from "../core/text.ts";
import { splitConventions } from "../files/conventions.ts";
import { formatOf } from "../files/formats.ts";
import { MOST_FILE_BYTES } from "../files/limits.ts";
import type { GivenAttachment } from "../runs/attachments/attachment.ts";

/** What `--file` names. The run refuses a file of the wrong kind or size, in the words that it would use in chat. */
export async function attachFile(given: string): Promise<GivenAttachment> {
  const split = splitConventions(given);
  if (!split.ok) throw new SetupError(split.message);
  const path = pathFrom(process.cwd(), split.value.path);
  const name = basename(path);
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error(`${path} is not a file. For a folder, pass --db.`);
    const data = formatOf(name) && stats.size <= MOST_FILE_BYTES ? await readFile(path) : undefined;
    return { name, bytes: stats.size, conventions: split.value.conventions, data };
  } catch (error) {
    throw new SetupError(`--file must be a file that can be read: ${messageOf(error)}`);
  }
}
