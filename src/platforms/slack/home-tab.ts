import { z } from "zod";
import type { Message } from "../../messages/message.ts";
import type { Inbox, Visit } from "../../messages/platform.ts";
import type { Connection } from "./connection.ts";
import { render } from "./render.ts";

/** `channel` is the person's direct chat, which is where the tab's buttons count as pressed. */
interface Reader {
  readonly user: string;
  readonly channel: string;
}

const Opening = z.object({
  event: z.object({
    type: z.literal("app_home_opened"),
    tab: z.literal("home"),
    user: z.string(),
    channel: z.string(),
  }),
});

/** Fills the Home tab if the event says that it was opened, and again once an admin's checks are in. */
export async function fillHomeTab(body: unknown, connection: Connection, inbox: Inbox): Promise<void> {
  const reader = Opening.safeParse(body).data?.event;
  if (!reader) return;
  const person = await connection.directory.person(reader.user, undefined);
  const where = {
    platform: "slack",
    workspace: connection.self.teamId,
    channel: reader.channel,
    thread: null,
  } as const;
  const visit: Visit = { person, place: { ...where, direct: true, shared: person.outsider === "external" } };
  const { message, checking } = await inbox.home(visit);
  await publishHome(connection, reader, message);
  if (checking) await publishHome(connection, reader, (await inbox.home(visit, true)).message);
}

export async function publishHome(
  { api, log }: Connection,
  { user, channel }: Reader,
  message: Message,
): Promise<void> {
  // A press in a view names no channel, but hands this back.
  const view = { type: "home", blocks: render(message, "home").blocks, private_metadata: channel } as const;
  const published = await api.read("views.publish", (client) => client.views.publish({ user_id: user, view }));
  if (!published.ok) log.warn(`The Home tab was not filled. ${published.message}`);
}
