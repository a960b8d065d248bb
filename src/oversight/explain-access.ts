import { inGroups } from "../access/admittance.ts";
import { type Rights, rightsOf, rightsOfGroups } from "../access/rights.ts";
import type { Settings, SourceSettings } from "../config/settings.ts";
import { listOf } from "../core/text.ts";
import type { Person } from "../runs/place.ts";
import type { Config } from "../runs/services.ts";
import { hasLapsed } from "../runs/user-groups/members.ts";
import type { SemanticModel } from "../semantic/model/model.ts";
import { isBound, isMasked } from "../semantic/plan/policies.ts";

export interface Access {
  readonly admin: boolean;
  readonly groups: readonly string[];
  /** Sentences, as are a source's. */
  readonly reasons: readonly string[];
  readonly sources: readonly { readonly name: string; readonly mayAsk: boolean; readonly reasons: readonly string[] }[];
}

/** What a person may see, and which setting says so. It asks the same rules that a question meets. */
export function explainAccess(person: Person, { settings, sources }: Config): Access {
  const rights = rightsOf(person, settings.groups);
  const membership = rights.groups.map((name) => {
    const { admin, slackGroup } = settings.groups[name] ?? {};
    const how = slackGroup
      ? `which lists them or has them from the Slack user group ${slackGroup}`
      : "which lists them";
    return `In ${name}, ${how}.${admin ? " That makes them an admin." : ""}`;
  });
  const lapsed = "Slack has not confirmed all their groups lately, so those grant nothing. Start “footnote serve”.";
  return {
    admin: rights.admin,
    groups: rights.groups,
    reasons: [
      ...(membership.length > 0 ? membership : ["In no group."]),
      ...(hasLapsed(person, settings) ? [lapsed] : []),
    ],
    sources: Object.values(settings.sources).map((source) => {
      const mayAsk = inGroups(rights, source.groups);
      const model = sources.get(source.name)?.model ?? null;
      const reasons = [whoMayAsk(source, rights), ...(mayAsk ? limitsOn(source, model, rights, settings) : [])];
      return { name: source.name, mayAsk, reasons };
    }),
  };
}

function whoMayAsk({ groups }: SourceSettings, rights: Rights): string {
  if (!groups) return "They may ask, because it is kept to no group.";
  const own = groups.filter((group) => rights.groups.includes(group));
  if (own.length > 0) return `They may ask, as a member of ${listOf(own)}.`;
  return rights.admin
    ? "They may ask, as an admin."
    : `They may not ask, because it is kept to ${listOf([...new Set(["admins", ...groups])])}.`;
}

function limitsOn(source: SourceSettings, model: SemanticModel | null, rights: Rights, settings: Settings): string[] {
  const { channels, exclude, cleared, approvers } = source;
  const policies = model ? policiesOf(model, rights, settings) : [];
  const isAlone = source.private
    ? "It is private, so answers go"
    : policies.length > 0 && "An answer that a policy covers goes";
  const sql = !source.sql
    ? "Defined metrics only, because it has “sql: false”."
    : model && isBound(model, rights)
      ? "Defined metrics only, because a policy binds them."
      : "The model may also write SQL for them, on any table that the database's role can read.";
  return [
    channels && `In chat, only in ${listOf(channels, "or")}.`,
    ...policies,
    sql,
    exclude?.length && `Hidden from everyone: ${listOf(exclude)}.`,
    isAlone && `${isAlone} to them alone${cleared.length > 0 ? `, except in ${listOf(cleared)}` : ""}.`,
    approvers && `A full export needs another member of ${approvers} to approve it.`,
  ].filter((line) => typeof line === "string");
}

function policiesOf(model: SemanticModel, rights: Rights, { groups }: Settings): string[] {
  if (rights.admin && model.filters.length + model.masks.length > 0)
    return ["Every row and field, because admins bypass its policies."];
  const valuesIn = ({ values }: Rights, key: string) => (Object.hasOwn(values, key) ? values[key] : null) ?? [];
  const rows = model.filters.map(({ dimension, by }) => {
    const granting = rights.groups.filter((group) => valuesIn(rightsOfGroups([group], groups), by).length > 0);
    return granting.length > 0
      ? `Of tables that reach ${dimension.name}, only rows where it is ${listOf(valuesIn(rights, by), "or")}, from “values.${by}” of ${listOf(granting)}.`
      : `No rows of tables that reach ${dimension.name}, because none of their groups has “values.${by}”.`;
  });
  const fields = model.masks.map(({ field, unless }) =>
    isMasked({ model, rights }, field)
      ? `${field.name} is masked, as it is for all but ${listOf(["admins", ...unless])}.`
      : `${field.name} is not masked, because they are in ${listOf(unless.filter((group) => rights.groups.includes(group)))}.`,
  );
  return [...rows, ...fields];
}
