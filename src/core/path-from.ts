import { homedir } from "node:os";
import { resolve } from "node:path";

/** An absolute path, reading a leading `~/` as a shell would. */
export function pathFrom(folder: string, path: string): string {
  return path.startsWith("~/") ? resolve(homedir(), path.slice(2)) : resolve(folder, path);
}
