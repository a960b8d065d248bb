import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import type { Inbox, Pressed, Said, Visit } from "../../messages/platform.ts";
import { createCache } from "../common/cache.ts";
import { clip } from "../common/clip.ts";
import { attachmentsOf } from "./attachments.ts";
import { atOrigin } from "./button-origin.ts";
import type { Connection } from "./connection.ts";
import { createDirectory, personIdOf } from "./directory.ts";
import { asPress } from "./feedback.ts";
import { inertOutsideCard } from "./inert.ts";
import { LIMITS } from "./limits.ts";
import { type Activity, deedOf, needsRoster } from "./parse-activity.ts";
import { createPlaceOf } from "./place-of.ts";
import { render } from "./render.ts";
import { replyPrivately } from "./reply-privately.ts";
import { saveFile } from "./save-file.ts";
import { postActivity } from "./send.ts";

export type Respond = (status: number, body?: object) => void;

/** Takes a verified activity. Rejects without responding unless the inbox took it, and may work on after responding. */
export type Dispatch = (activity: Activity, respond: Respond) => Promise<void>;

const DONE = "Got it.";
const SENT = "I replied in our personal chat.";
const SENDING = "I am replying in our personal chat.";
const NOT_SENT = "I could not reply privately. Add Footnote for yourself under Apps, then try again.";

export function createDispatch(connection: Connection, inbox: Inbox): Dispatch {
  const { appId } = connection.settings;
  const directory = createDirectory(connection);
  const placeOf = createPlaceOf(connection);
  const replied = createCache<true>();

  async function whoAndWhere(activity: Activity) {
    const place = await placeOf(activity);
    const [person, hasExternals] = await Promise.all([
      directory.person(place, activity.from),
      needsRoster(activity) && directory.hasExternals(place),
    ]);
    const timeZone = activity.localTimezone;
    return {
      person: timeZone ? { ...person, timeZone } : person,
      place: { ...place, shared: place.shared || hasExternals || person.outsider === "external" },
    };
  }

  async function said(message: Said, respond: Respond): Promise<void> {
    const { place, person, messageId } = message;
    const reply = await inbox.said(message);
    respond(200);
    const key = `${place.channel} ${messageId}`;
    if (!reply || replied.get(key)) return;
    replied.set(key, true);
    const reached = await replyPrivately(connection, place, person, reply);
    if (!place.direct) await postActivity(connection, place, render(plainMessage(reached ? SENT : NOT_SENT), "rich"));
  }

  /** The answer is always a line of text, which only the presser sees. */
  async function pressed(press: Pressed, cardId: string | null | undefined, respond: Respond): Promise<void> {
    const patience = sleep(LIMITS.pressPatienceMs, SENDING, { ref: false });
    const toast = (text: string) =>
      respond(200, {
        statusCode: 200,
        type: "application/vnd.microsoft.activity.message",
        value: inertOutsideCard(text),
      });
    const meant = atOrigin(press, connection.settings);
    const reply = await inbox.pressed(meant);
    const replacing = reply?.replaces && press.place.direct && cardId ? { place: press.place, id: cardId } : undefined;
    const line = reply ? (replacing ? null : onlyLineOf(reply)) : DONE;
    if (!reply || line !== null) return toast(line ?? DONE);

    const outcome = replyPrivately(connection, meant.place, meant.person, reply, replacing).then((reached) => {
      if (!reached) return NOT_SENT;
      if (replacing) return clip(reply.summary, LIMITS.toast);
      return press.place.direct ? "I replied below." : SENT;
    });
    toast(await Promise.race([outcome, patience]));
    await outcome;
  }

  /** No worker stands behind a welcome, so a failure is only logged. */
  async function joined({ place: where, person }: Visit, respond: Respond): Promise<void> {
    const place = { ...where, thread: null };
    const welcome = await inbox.joined({ place, person });
    respond(200);
    const sent = welcome && (await postActivity(connection, place, render(welcome, "rich")));
    if (sent && !sent.ok) connection.log.warn(`The welcome was not delivered. ${sent.message}`);
  }

  return async (activity, respond) => {
    if (activity.membersAdded?.length) directory.forgetRosters();
    const deed = deedOf(activity, appId);
    if (deed.kind === "ignored") return respond(200);
    if (deed.kind === "unsupported") return respond(501);
    if (deed.kind === "deleted") {
      await inbox.deleted({ place: await placeOf(activity), messageId: deed.messageId });
      return respond(200);
    }
    const attachments = attachmentsOf(activity.attachments ?? []);
    const files = attachments.length > 0 && { attachments };
    if (deed.kind === "overheard") {
      const read = async () => ({
        ...(await whoAndWhere(activity)),
        messageId: deed.messageId,
        text: deed.text,
        ...files,
      });
      await inbox.overheard({ place: await placeOf(activity), authorId: personIdOf(activity.from), read });
      return respond(200);
    }
    const context = await whoAndWhere(activity);
    if (deed.kind === "joined") return joined(context, respond);
    if (deed.kind === "said")
      return said({ ...context, messageId: deed.messageId, text: deed.text, ...files }, respond);
    if (deed.kind === "pressed")
      return pressed(
        { ...context, buttonId: deed.buttonId, text: deed.text, values: deed.values },
        activity.replyToId,
        respond,
      );
    if (deed.kind === "voted") {
      const press = await asPress(connection, context.place, deed.feedback);
      // Teams has asked what was wrong and thanks the voter itself. It shows an error for any body in the answer.
      if (press) await inbox.pressed({ ...context, ...press });
      return respond(200);
    }
    respond(200);
    await saveFile(connection, { ...context, consent: deed.consent, cardId: activity.replyToId });
  };
}

function onlyLineOf({ parts: [part, ...others] }: Message): string | null {
  return part?.kind === "text" && others.length === 0 && part.text.length <= LIMITS.toast ? part.text : null;
}
