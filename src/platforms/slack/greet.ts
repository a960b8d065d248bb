// What Footnote says unasked: a welcome to a channel, and questions to try in a person's agent view.
import { z } from "zod";
import type { Inbox, Outbox } from "../../messages/platform.ts";
import type { Place } from "../../runs/place.ts";
import type { Connection } from "./connection.ts";
import { LIMITS } from "./limits.ts";

const Arrival = z.object({
  is_ext_shared_channel: z.boolean().optional(),
  event: z.object({
    type: z.enum(["member_joined_channel", "app_home_opened"]),
    user: z.string(),
    channel: z.string(),
    tab: z.string().optional(),
  }),
});

const HELP = { title: "What can I ask?", message: "What can I ask?" };

/** Call it once the event is acknowledged: a greeting is not worth a resend, so a failure is only logged. */
export async function greet(body: unknown, connection: Connection, inbox: Inbox, outbox: Outbox): Promise<void> {
  const arrival = Arrival.safeParse(body).data;
  if (!arrival) return;
  const { api, self, directory, log } = connection;
  const { type, user, channel, tab } = arrival.event;
  const where = { platform: "slack", workspace: self.teamId, channel, thread: null } as const;

  if (type === "member_joined_channel" && user === self.userId) {
    const shared = await directory.isShared(channel, arrival.is_ext_shared_channel);
    const place: Place = { ...where, direct: false, shared };
    const welcome = await inbox.joined({ place, person: { id: user } });
    const sent = welcome && (await outbox.post(place, welcome, "welcome"));
    if (sent && !sent.ok) log.warn({ channel }, `The welcome was not delivered. ${sent.message}`);
  }

  if (type === "app_home_opened" && tab === "messages" && self.scopes.includes("assistant:write")) {
    const person = await directory.person(user, undefined);
    const place: Place = { ...where, direct: true, shared: person.outsider === "external" };
    const questions = await inbox.suggestions({ place, person });
    // They are set even where there is no question to offer, to replace those of rights that have since been lost.
    const prompts = [...questions.map((text) => ({ title: text, message: text })), HELP].slice(
      0,
      LIMITS.suggestedPrompts,
    );
    const set = await api.read("assistant.threads.setSuggestedPrompts", (client) =>
      client.assistant.threads.setSuggestedPrompts({ channel_id: channel, prompts }),
    );
    if (!set.ok) log.warn(`No questions were suggested. ${set.message}`);
  }
}
