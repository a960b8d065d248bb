/** A group from the settings. Members are platform user ids or e-mail addresses. */
export interface Group {
  readonly admin?: boolean;
  readonly members: readonly string[];
  readonly values?: Readonly<Record<string, readonly (string | number)[]>>;
}

export interface Identity {
  readonly id: string;
  readonly email?: string;
  readonly outsider?: "guest" | "external";
}

/** What a person may see. Lists are sorted, so equal rights are equal as JSON. */
export interface Rights {
  /** Admins bypass policies. */
  readonly admin: boolean;
  readonly groups: readonly string[];
  /** For each key that a filter policy names in `by`, the values granted by any of the person's groups. */
  readonly values: Readonly<Record<string, readonly string[]>>;
}

export const NO_RIGHTS: Rights = { admin: false, groups: [], values: {} };

/** For the server's own checks and plans, whose rows no asker is shown. */
export const ALL_RIGHTS: Rights = { ...NO_RIGHTS, admin: true };

/** Someone external matches by id alone, because their own organisation can give them any address. */
export function rightsOf(person: Identity, groups: Readonly<Record<string, Group>>): Rights {
  const addresses = person.outsider === "external" ? [] : [person.email?.toLowerCase(), person.id.toLowerCase()];
  const isPerson = (member: string) =>
    member === person.id || (member.includes("@") && addresses.includes(member.toLowerCase()));
  return rightsOfGroups(
    Object.keys(groups).filter((name) => groups[name]?.members.some(isPerson)),
    groups,
  );
}

export function isAdmin(person: Identity, { groups }: { readonly groups: Readonly<Record<string, Group>> }): boolean {
  return rightsOf(person, groups).admin;
}

/** Those of someone who is in exactly these groups. A name that is no group grants nothing. */
export function rightsOfGroups(names: readonly string[], groups: Readonly<Record<string, Group>>): Rights {
  const own = Object.entries(groups).filter(([name]) => names.includes(name));
  const granted = own.flatMap(([, group]) => Object.entries(group.values ?? {}));
  const valuesFor = (key: string) => granted.flatMap(([name, values]) => (name === key ? values.map(String) : []));
  return {
    admin: own.some(([, group]) => group.admin === true),
    groups: sorted(own.map(([name]) => name)),
    values: Object.fromEntries(sorted(granted.map(([key]) => key)).map((key) => [key, sorted(valuesFor(key))])),
  };
}

/** What both allow. An admin is allowed everything, so the other side decides. */
export function intersectRights(a: Rights, b: Rights): Rights {
  if (a.admin) return b;
  if (b.admin) return a;
  const shared = (left: readonly string[], right: readonly string[] = []) =>
    left.filter((item) => right.includes(item));
  return {
    admin: false,
    groups: shared(a.groups, b.groups),
    values: Object.fromEntries(Object.entries(a.values).map(([key, values]) => [key, shared(values, b.values[key])])),
  };
}

export function cappedBy(cap: Rights | undefined, rights: Rights): Rights {
  return cap ? intersectRights(rights, cap) : rights;
}

/** Whether `held` allows everything that `needed` does. */
export function coversRights(held: Rights, needed: Rights): boolean {
  if (held.admin || needed.admin) return held.admin;
  return (
    needed.groups.every((group) => held.groups.includes(group)) &&
    Object.entries(needed.values).every(([key, values]) => values.every((value) => held.values[key]?.includes(value)))
  );
}

export function sameRights(a: Rights, b: Rights): boolean {
  return coversRights(a, b) && coversRights(b, a);
}

function sorted(items: readonly string[]): string[] {
  return [...new Set(items)].sort();
}
