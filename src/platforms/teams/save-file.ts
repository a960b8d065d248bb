import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { findFile, type StoredFile } from "../../ledger/files.ts";
import { claimMemo, dropMemo, findMemo, keepMemo } from "../../ledger/teams-memos.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Sent } from "../../messages/platform.ts";
import type { Person, Place } from "../../runs/place.ts";
import { noAnswer } from "../common/no-answer.ts";
import { tryAgain, tryTwice } from "../common/try-again.ts";
import { isUploadUrl } from "./addresses.ts";
import type { Connection } from "./connection.ts";
import { LIMITS } from "./limits.ts";
import type { Consent } from "./parse-activity.ts";
import { activityOf, render } from "./render.ts";
import { postActivity } from "./send.ts";
import { isSigned } from "./signature.ts";

const WAITS_MS = [500, 2_000];
/** How long a process that died in mid-upload keeps the others from trying. */
const CLAIM_SECONDS = 300;

export interface Acceptance {
  readonly place: Place;
  readonly person: Person;
  readonly consent: Consent;
  /** The consent card's message. */
  readonly cardId?: string | null;
}

/** Uploads a file that someone has accepted, and shows it. The card stays until then, so they can always try again. */
export async function saveFile(connection: Connection, acceptance: Acceptance): Promise<void> {
  const { api, ledger, log } = connection;
  const { place, person, consent, cardId } = acceptance;
  if (!place.direct) return;
  const offer = JSON.stringify([consent.context.file, consent.context.tag, person.id]);

  /** Null for a second press, which may have reached another process, while the first is in hand. */
  async function saveAlone(): Promise<Outcome<null> | null> {
    const claim = `saving ${offer}`;
    if (!(await claimMemo(ledger, claim, CLAIM_SECONDS))) return null;
    return saveOnce(connection, acceptance, `saved ${offer}`).finally(() => dropMemo(ledger, claim));
  }

  const saved = await saveAlone().catch((err: unknown) => {
    log.error({ err }, "An accepted file could not be read from the ledger");
    return refuse("UNREAD", "I could not read the file just now. Press Allow again in a moment.");
  });
  if (!saved) return;
  if (!saved.ok) await tryTwice(() => postActivity(connection, place, render(plainMessage(saved.message), "rich")));
  else if (cardId) await api.write(place, (connector, conversation) => connector.remove(conversation, cardId));
}

async function saveOnce(
  connection: Connection,
  { place, person, consent }: Acceptance,
  key: string,
): Promise<Outcome<null>> {
  const { ledger, settings, log } = connection;
  const { context, uploadInfo } = consent;
  if (!isSigned(settings, ["consent", context.file, context.tag, person.id], context.signature)) {
    return refuse("NOT_OFFERED", "That offer is no longer valid. Ask for the file again.");
  }
  if (!isUploadUrl(uploadInfo.uploadUrl, settings)) {
    return refuse("NOT_ONEDRIVE", "I upload files only to OneDrive, and Teams named another address.");
  }
  if (await findMemo(ledger, key)) return accept(null);
  const file = await findFile(ledger, context.file);
  if (!file) return refuse("FILE_GONE", "That file is no longer stored. Ask for it again.");

  const uploaded = await uploadFile(uploadInfo.uploadUrl, file);
  if (!uploaded.ok)
    return refuse("NOT_UPLOADED", `The file was not saved. ${uploaded.message} Press Allow to try again.`);
  const { name, contentUrl, uniqueId, fileType } = uploadInfo;
  await keepMemo(ledger, key, "saved");
  const card = {
    contentType: "application/vnd.microsoft.teams.card.file.info",
    name,
    contentUrl,
    content: { uniqueId, fileType },
  };
  const shown = await tryTwice(() => postActivity(connection, place, activityOf(name, card)));
  if (shown.ok) return accept(null);
  log.warn(`A saved file was not shown. ${shown.message}`);
  return refuse("NOT_SHOWN", `I saved ${name} in your OneDrive, but Teams would not show it here.`);
}

/** Fills a OneDrive upload session, in bounded memory. Its address is its own credential, so no token is sent. */
async function uploadFile(uploadUrl: string, file: StoredFile): Promise<Sent<null>> {
  let start = 0;
  for await (const fragment of fragmentsOf(file)) {
    const range = `bytes ${start}-${start + fragment.length - 1}/${file.bytes}`;
    const sent = await tryAgain(
      WAITS_MS,
      () => put(uploadUrl, range, fragment),
      (tried) => !tried.ok && tried.code !== "REFUSED",
    );
    if (!sent.ok) return sent;
    start += fragment.length;
  }
  return start > 0 ? accept(null) : refuse("REFUSED", "OneDrive takes no empty file.");
}

async function* fragmentsOf(file: StoredFile): AsyncIterable<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of file.read()) {
    held = Buffer.concat([held, chunk]);
    while (held.length >= LIMITS.fragmentBytes) {
      yield held.subarray(0, LIMITS.fragmentBytes);
      held = held.subarray(LIMITS.fragmentBytes);
    }
  }
  if (held.length > 0) yield held;
}

async function put(url: string, range: string, body: Buffer): Promise<Sent<null>> {
  try {
    const response = await fetch(url, {
      method: "PUT",
      headers: { "content-range": range, "content-type": "application/octet-stream" },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(LIMITS.fragmentTimeoutMs),
    });
    await response.body?.cancel();
    if (response.ok) return accept(null);
    const isPassing = response.status === 429 || (response.status >= 500 && response.status !== 507);
    return refuse(isPassing ? "RETRY" : "REFUSED", `OneDrive answered with HTTP status ${response.status}.`);
  } catch (thrown) {
    return noAnswer("OneDrive", thrown);
  }
}
