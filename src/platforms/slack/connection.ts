import type { Logger } from "pino";
import type { Api } from "./api.ts";
import type { Directory } from "./directory.ts";
import type { Identity } from "./identify.ts";

/** What sending and receiving share. */
export interface Connection {
  readonly api: Api;
  readonly self: Identity;
  readonly directory: Directory;
  /** Until when messages are made of the older blocks alone. */
  readonly newBlocks: { refusedUntil: number };
  readonly log: Logger;
}
