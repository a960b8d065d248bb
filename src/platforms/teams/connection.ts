import type { Logger } from "pino";
import type { TeamsSettings } from "../../config/settings.ts";
import type { Session } from "../../ledger/session.ts";
import type { Api } from "./api.ts";
import type { Signer } from "./signature.ts";

/** What sending and receiving share. */
export interface Connection {
  readonly api: Api;
  readonly settings: TeamsSettings & Signer;
  readonly ledger: Session;
  readonly log: Logger;
  /** Footnote's address from outside. Without it there are no download links. */
  readonly publicUrl?: string;
}
