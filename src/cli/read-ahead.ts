import { sourceFromUrl } from "../config/source-url.ts";
import { copyOf } from "../files/copy.ts";
import { isFileLocation } from "../files/location.ts";

/** Starts reading the files that `--db` names, while the command loads. The command reports whatever is wrong with them. */
export async function readAhead(db: string): Promise<void> {
  const { location } = sourceFromUrl("database", db, process.cwd());
  if (isFileLocation(location)) await copyOf(location).update();
}
