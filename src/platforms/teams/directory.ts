import { z } from "zod";
import type { Sent } from "../../messages/platform.ts";
import { accept, refuse } from "../../core/refusal.ts";
import type { Person, Place, Membership } from "../../runs/place.ts";
import { createCache } from "../common/cache.ts";
import type { Connection } from "./connection.ts";
import { LIMITS } from "./limits.ts";
import type { Activity } from "./parse-activity.ts";

/** Rights depend on these, so the first two reject while Teams cannot say for the moment. */
export interface Directory {
  person(place: Place, from: Activity["from"]): Promise<Person>;
  /** Whether someone from another organisation is in a group chat or a channel. True where Teams will not say. */
  hasExternals(place: Place): Promise<boolean>;
  /** All of them, because someone who joins a team joins channels that the event does not name. */
  forgetRosters(): void;
  /** Never from the cache, and never rejects. Someone who is no longer in the chat or the team has left. */
  membership(place: Place, person: Person): Promise<Sent<Membership>>;
}

const TEXT = z.string().nullish();
const MEMBER = z.object({
  id: z.string(),
  name: TEXT,
  email: TEXT,
  userPrincipalName: TEXT,
  tenantId: TEXT,
  userRole: TEXT,
});
const ROSTER = z.object({ members: z.array(MEMBER), continuationToken: TEXT });

export function createDirectory({ api, settings, log }: Connection): Directory {
  const people = createCache<Person>();
  let chats = createCache<boolean>();
  const isForeign = (tenantId: string | null | undefined) =>
    (tenantId?.toLowerCase() ?? settings.tenantId) !== settings.tenantId;

  function outsiderOf({ tenantId, userRole, userPrincipalName }: z.infer<typeof MEMBER>): Person["outsider"] {
    const role = userRole?.toLowerCase();
    if (role === "guest" || userPrincipalName?.toUpperCase().includes("#EXT#")) return "guest";
    return isForeign(tenantId) || role === "anonymous" || role === "federated" ? "external" : undefined;
  }

  function personOf(known: Pick<Person, "id" | "name">, member: z.infer<typeof MEMBER>): Person {
    const [email, outsider] = [member.email || member.userPrincipalName, outsiderOf(member)];
    return {
      ...known,
      ...(member.name && { name: member.name }),
      ...(email && { email }),
      ...(outsider && { outsider }),
    };
  }

  async function askExternals(place: Place): Promise<Sent<boolean | null>> {
    let token: string | undefined;
    for (let page = 0; page < LIMITS.rosterPages; page++) {
      const called = await api.read(place, (connector) => connector.roster(place.channel, token));
      if (!called.ok && called.code === "RETRY") return called;
      const roster = called.ok ? ROSTER.safeParse(called.value).data : undefined;
      if (!roster) break;
      if (roster.members.some((member) => outsiderOf(member) === "external")) return accept(true);
      if (!roster.continuationToken) return accept(false);
      token = roster.continuationToken;
    }
    return accept(null);
  }

  return {
    async membership(place, { id, name }) {
      const called = await api.read(place, (connector) => connector.member(place.channel, id));
      if (!called.ok && called.status !== 404) return called;
      const member = called.ok ? MEMBER.safeParse(called.value).data : null;
      if (member === undefined) return refuse("REFUSED", "Teams' answer could not be read.");
      const isSettled = place.direct || (place.shared && place.thread !== null);
      const externals = isSettled ? accept(place.shared) : await askExternals(place);
      return externals.ok
        ? accept({ person: member && personOf({ id, name }, member), shared: externals.value ?? true })
        : externals;
    },

    async person(place, from) {
      const unknown = { id: personIdOf(from), ...(from.name && { name: from.name }) };
      if (!from.aadObjectId || isForeign(from.tenantId)) return { ...unknown, outsider: "external" };
      const known = people.get(from.id);
      if (known) return known;

      const called = await api.read(place, (connector) => connector.member(place.channel, from.id));
      const member = called.ok ? MEMBER.safeParse(called.value).data : undefined;
      if (!member) {
        const reason = called.ok ? "Teams' answer could not be read." : called.message;
        const isSettled = !called.ok && (called.status === 403 || called.status === 404);
        if (!isSettled) throw new Error(`Cannot tell who is asking. ${reason}`);
        log.warn(`Someone whom Teams would not identify is treated as external. ${reason}`);
        return { ...unknown, outsider: "external" };
      }
      const person = personOf(unknown, member);
      people.set(from.id, person);
      return person;
    },

    async hasExternals(place) {
      // An answer that was on its way when someone joined goes to the cache that was dropped.
      const cache = chats;
      const known = cache.get(place.channel);
      if (known !== undefined) return known;
      const asked = await askExternals(place);
      if (!asked.ok) throw new Error(`Cannot tell who is in the chat. ${asked.message}`);
      if (asked.value !== null) cache.set(place.channel, asked.value);
      return asked.value ?? true;
    },

    forgetRosters() {
      chats = createCache();
    },
  };
}

export function personIdOf(from: Activity["from"]): string {
  return from.aadObjectId ?? from.id;
}

export async function nameIn({ api }: Connection, place: Place, personId: string): Promise<string | null> {
  const found = await api.read(place, (connector) => connector.member(place.channel, personId));
  return (found.ok && MEMBER.safeParse(found.value).data?.name) || null;
}

/** The personal chat with someone, by their Entra object id. Teams refuses unless the app is installed within their reach. */
export async function openPersonalChat({ api }: Connection, place: Place, personId: string): Promise<Sent<Place>> {
  // The id that Teams keeps for this bot also reaches a person who has the app only through a team.
  const found = await api.read(place, (connector) => connector.member(place.channel, personId));
  if (!found.ok && found.code === "RETRY") return found;
  const memberId = (found.ok && MEMBER.safeParse(found.value).data?.id) || personId;
  const opened = await api.read(place, (connector) => connector.openChat(memberId));
  if (!opened.ok) return opened;
  if (!opened.value.id) return refuse("REFUSED", "Teams opened no personal chat with that person.");
  return accept({ ...place, channel: opened.value.id, thread: null, direct: true, shared: false });
}
