import type { ConversationsInfoResponse, UsersInfoResponse } from "@slack/web-api";
import type { Logger } from "pino";
import { accept } from "../../core/refusal.ts";
import type { Person, Place, Membership } from "../../runs/place.ts";
import type { Api, Called } from "./api.ts";
import { createCache } from "../common/cache.ts";
import type { Identity } from "./identify.ts";
import { LIMITS } from "./limits.ts";

/**
 * Who people are and who can read a channel. Rights depend on both, so while Slack cannot say for the moment,
 * `person` and `isShared` reject. Where it will never say, they go by what events tell.
 */
export interface Directory {
  person(id: string, teamInEvent: string | undefined): Promise<Person>;
  isShared(channel: string, sharedInEvent: boolean | undefined): Promise<boolean>;
  /** Never from the cache, and never rejects. */
  membership(place: Place, person: Person): Promise<Called<Membership>>;
  /** The names that can be had quickly. Never rejects. */
  names(ids: readonly string[]): Promise<ReadonlyMap<string, string>>;
}

type User = NonNullable<UsersInfoResponse["user"]>;

const NOT_OURS = new Set(["user_not_found", "user_not_visible"]);

export function createDirectory(api: Api, self: Identity, log: Logger): Directory {
  const loadUser = (user: string) => api.read("users.info", (client) => client.users.info({ user }));
  const loadChannel = (channel: string) =>
    api.read("conversations.info", (client) => client.conversations.info({ channel }));
  const [userInfo, channelInfo] = [cached(loadUser), cached(loadChannel)];
  const sharedInEvents = new Set<string>();
  const isOtherTeam = (team: string | undefined): boolean => team !== undefined && team !== self.teamId;

  function outsiderOf(user: User): Person["outsider"] {
    const sameOrganisation = Boolean(self.enterpriseId) && user.enterprise_user?.enterprise_id === self.enterpriseId;
    if (user.is_stranger || (isOtherTeam(user.team_id) && !sameOrganisation)) return "external";
    return user.is_restricted || user.is_ultra_restricted ? "guest" : undefined;
  }

  function personOf(id: string, user: User): Person {
    const [name, email, outsider, timeZone] = [nameOf(user), user.profile?.email, outsiderOf(user), user.tz];
    return {
      id,
      ...(name && { name }),
      ...(email && { email }),
      ...(outsider && { outsider }),
      ...(timeZone && { timeZone }),
    };
  }

  return {
    async membership({ channel, direct, shared }, { id }) {
      const [user, info] = await Promise.all([loadUser(id), direct ? null : loadChannel(channel)]);
      if (info && !info.ok && info.code === "RETRY") return info;
      if (!user.ok && !NOT_OURS.has(user.error ?? "")) return user;
      const found = user.ok && !user.value.user?.deleted ? user.value.user : undefined;
      return accept({ person: found ? personOf(id, found) : null, shared: info?.ok ? isExternal(info.value) : shared });
    },

    async person(id, teamInEvent) {
      const called = await userInfo(id);
      if (called.ok && called.value.user) {
        return personOf(id, called.value.user);
      }
      if (!called.ok) {
        if (called.code === "RETRY") throw new Error(`Cannot tell who is asking. ${called.message}`);
        if (NOT_OURS.has(called.error ?? "")) return { id, outsider: "external" };
        log.warn(`Guests cannot be told from members, nor people matched by e-mail address. ${called.message}`);
      }
      return isOtherTeam(teamInEvent) ? { id, outsider: "external" } : { id };
    },

    async isShared(channel, sharedInEvent) {
      if (sharedInEvent === false) sharedInEvents.delete(channel);
      if (sharedInEvent) sharedInEvents.add(channel);
      if (sharedInEvents.has(channel)) return true;

      // Only the look-up knows of an invitation that is pending, whose guests will be able to read back.
      const called = await channelInfo(channel);
      if (called.ok) return isExternal(called.value);
      if (sharedInEvent === undefined) {
        const problem = `Cannot tell whether the channel is shared with another organisation. ${called.message}`;
        if (called.code === "RETRY") throw new Error(problem);
        log.warn(problem);
      }
      return false;
    },

    async names(ids) {
      const names = new Map<string, string>();
      const lookUps = [...new Set(ids)].slice(0, LIMITS.namesInText).map(async (id) => {
        const called = await userInfo(id);
        const name = called.ok && called.value.user && nameOf(called.value.user);
        if (name) names.set(id, name);
      });
      await Promise.all(lookUps);
      return names;
    },
  };
}

function isExternal({ channel }: ConversationsInfoResponse): boolean {
  return Boolean(channel?.is_ext_shared || channel?.is_pending_ext_shared);
}

function nameOf(user: User): string | undefined {
  return user.profile?.display_name || user.profile?.real_name || user.real_name || user.name;
}

/** Callers at the same moment share one request, and a passing fault is not remembered. */
function cached<Value>(load: (key: string) => Promise<Called<Value>>): (key: string) => Promise<Called<Value>> {
  const cache = createCache<Promise<Called<Value>>>();
  return async (key) => {
    const known = cache.get(key);
    if (known) return known;
    const loading = load(key);
    cache.set(key, loading);
    const called = await loading;
    if (!called.ok && called.code === "RETRY") cache.delete(key);
    return called;
  };
}
