import { listOf } from "../../core/text.ts";
import type { DraftJoin, Entry, Layout, Link, Subject } from "./draft.ts";
import { phraseOf, qualify, startsWith, type Words } from "./words.ts";

/** A table that more keys than this point to, such as that of tenants, is not worth an entry for each. */
const MOST_ROLES = 6;
const MOST_CHAINED = 3;

interface Role {
  readonly link: Link;
  readonly why: string;
  /** Whether it takes along the tables behind it, as an address does its city and country. */
  readonly chains: boolean;
}

/**
 * Turns foreign keys into joins that have no cycle and leave no doubt about a route. A key that would spoil that
 * points to an entry of its own, a role, instead.
 */
export function layOut(subjects: readonly Subject[], links: readonly Link[]): Layout {
  const { direct, roles, tangled } = sortLinks(subjects, links);
  const replaced = replacedSubjects(direct, roles, links);
  const own = new Map(
    subjects.map((subject): [Subject, Entry] => {
      const standing = replaced.has(subject) ? "replaced" : "own";
      const notes = [
        ...(replaced.has(subject)
          ? ["Other tables reach this one through entries of their own, which hold its dimensions."]
          : []),
        ...(tangled.has(subject)
          ? [
              "DECIDE: some tables reach this one by two equally short routes, and such a question is refused. Remove a join, or give a route its own entry.",
            ]
          : []),
      ];
      return [subject, { subject, words: subject.words, standing, notes, isTangled: tangled.has(subject) }];
    }),
  );
  const entries = [...own.values()];
  const joins: DraftJoin[] = [];
  const join = (from: Entry | undefined, to: Entry | undefined, link: Link) =>
    from && to && joins.push({ from, to, link });
  for (const link of direct) join(own.get(link.from), own.get(link.to), link);

  const isNameShared = (role: Words) =>
    [...subjects.map(({ words }) => words), ...roles.map(({ link }) => link.role ?? [])].filter(
      (words) => phraseOf(words) === phraseOf(role),
    ).length > 1;
  for (const { link, why, chains } of roles) {
    const words = roleWords(link, isNameShared);
    const owner = startsWith(words.toReversed(), link.to.words.toReversed())
      ? words.slice(0, -link.to.words.length)
      : words;
    let from = own.get(link.from);
    for (const step of chains ? chainFrom(link, links) : [link]) {
      const to: Entry =
        step === link
          ? { subject: step.to, words, standing: "role", notes: [why] }
          : { subject: step.to, words: qualify(owner, step.to.words), standing: "role", notes: [] };
      entries.push(to);
      join(from, to, step);
      from = to;
    }
  }
  return { entries, joins };
}

function sortLinks(subjects: readonly Subject[], links: readonly Link[]) {
  const roles: Role[] = [];
  const parents = new Map(subjects.map((subject): [Subject, Link[]] => [subject, []]));
  const describe = ({ from, to, fromColumns }: Link) =>
    `${to.table.name} as ${from.table.name}.${listOf(fromColumns.map(({ name }) => name))} means it`;

  // Plainly named keys go first, so that where two compete it is the other that becomes a role.
  for (const link of links.toSorted((a, b) => Number(a.role !== null) - Number(b.role !== null))) {
    const twins = links.filter(({ from, to }) => from === link.from && to === link.to);
    const isTaken = parents.get(link.from)?.some(({ to }) => to === link.to);
    if (climb(link.to, parents).reached.has(link.from)) {
      roles.push({ link, chains: false, why: `${describe(link)}. It has its own entry because joins cannot loop.` });
    } else if (twins.length > 1 && (link.role || isTaken)) {
      roles.push({ link, chains: true, why: `${describe(link)}, since several of its keys point there.` });
    } else parents.get(link.from)?.push(link);
  }

  const tangled = new Set<Subject>();
  for (const subject of subjects) {
    const nextTie = () => climb(subject, parents).tied.find((tied) => !tangled.has(tied));
    for (let tied = nextTie(); tied; tied = nextTie()) {
      const all = [...parents.values()].flat().filter(({ to }) => to === tied);
      // Keys with a name of their own give way first, which may be enough.
      const incoming = all.some(({ role }) => role) ? all.filter(({ role }) => role) : all;
      if (incoming.length > MOST_ROLES) tangled.add(tied);
      for (const link of tangled.has(tied) ? [] : incoming) {
        parents.set(link.from, parents.get(link.from)?.filter((other) => other !== link) ?? []);
        roles.push({
          link,
          chains: true,
          why: `${describe(link)}. A shared entry would be reached by two equally short routes.`,
        });
      }
    }
  }
  return { direct: [...parents.values()].flat(), roles, tangled };
}

/** The tables that `start` reaches many to one, and those of them, nearest first, that two shortest routes lead to. */
function climb(start: Subject, parents: ReadonlyMap<Subject, readonly Link[]>) {
  const reached = new Map([[start, 0]]);
  const tied: Subject[] = [];
  for (const [subject, steps] of reached) {
    for (const { to } of parents.get(subject) ?? []) {
      if (reached.get(to) === steps + 1) tied.push(to);
      if (!reached.has(to)) reached.set(to, steps + 1);
    }
  }
  return { reached, tied };
}

function roleWords({ from, to, role }: Link, isNameShared: (role: Words) => boolean): Words {
  if (!role) return from === to ? ["parent", ...to.words] : qualify(from.words, to.words);
  if (phraseOf(role) === "parent") return ["parent", ...to.words];
  return isNameShared(role) ? qualify(from.words, role) : role;
}

/** The link, and then each table's only key for as long as there is just one. */
function chainFrom(first: Link, links: readonly Link[]): Link[] {
  const chain = [first];
  for (const { to } of chain) {
    const [next, other] = links.filter(({ from }) => from === to);
    const isNew = next && chain.every((step) => step.from !== next.to && step.to !== next.to);
    if (isNew && !other && !to.holdsPeople && chain.length < MOST_CHAINED) chain.push(next);
  }
  return chain;
}

/** Lookup tables that nothing but their roles leads to any more. Their names are better spent on those roles. */
function replacedSubjects(direct: readonly Link[], roles: readonly Role[], links: readonly Link[]): Set<Subject> {
  const replaced = new Set<Subject>();
  const isLookup = ({ holdsPeople, columns }: Subject) =>
    !holdsPeople && columns.every(({ type, identifies, omission }) => type === "string" || identifies || omission);
  for (const { to } of roles.flatMap(({ link, chains }) => (chains ? chainFrom(link, links) : []))) {
    if (isLookup(to) && direct.every((link) => link.to !== to || replaced.has(link.from))) replaced.add(to);
  }
  return replaced;
}
