// Every address that the adapter will call. A stand-in takes the place of them all, and never adds to them.
import type { TeamsSettings } from "../../config/settings.ts";

const ONEDRIVE_HOST = /^[a-z\d-]+\.sharepoint\.com$/;

export function tokenUrl({ standIn, tenantId }: TeamsSettings): string {
  return `${standIn ?? "https://login.microsoftonline.com"}/${tenantId}/oauth2/v2.0/token`;
}

export function keysUrl({ standIn }: TeamsSettings): string {
  return `${standIn ?? "https://login.botframework.com"}/v1/.well-known/openidconfiguration`;
}

/** Whether the bot's token may go to a service address, given that a signed token vouched for it. */
export function isServiceUrl(address: string, { standIn }: TeamsSettings): boolean {
  if (!URL.canParse(address)) return false;
  const { origin, protocol } = new URL(address);
  return standIn ? origin === standIn : protocol === "https:";
}

/** Teams signs the request that carries a file's address, but the address itself comes from the person's client. */
export function isUploadUrl(address: string, { standIn }: TeamsSettings): boolean {
  if (!URL.canParse(address)) return false;
  const { origin, protocol, host } = new URL(address);
  return standIn ? origin === standIn : protocol === "https:" && ONEDRIVE_HOST.test(host);
}
