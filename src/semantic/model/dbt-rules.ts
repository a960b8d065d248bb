import type { DateGrain, Field, LeftOut, MetricFilter, SemanticModel } from "./model.ts";

/** Shortest first. */
export const DATE_GRAINS = ["day", "week", "month", "quarter", "year"] as const satisfies DateGrain[];

export const isFiner = (a: DateGrain, b: DateGrain) => DATE_GRAINS.indexOf(a) < DATE_GRAINS.indexOf(b);

export const termsOf = (filters: readonly MetricFilter[]) =>
  filters.flatMap(({ pieces }) => pieces.filter((piece) => typeof piece !== "string"));

export const leftOutInWords = ({ kind, name, reason }: LeftOut) => `The dbt ${kind} ${name} is left out. ${reason}`;

/** What readers call a field: its dbt label, or else its name in words, without an entity that it repeats. */
export function shownName({ name, dbt }: Pick<Field, "name" | "dbt">): string {
  if (!dbt) return name;
  const words = name.replace(/^(.+)__\1(?=_)/, "$1").replace(/_+/g, " ");
  return dbt.label ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** The same for a name, which may be an alias and no field's. */
export const shownNameIn = (model: SemanticModel | null, name: string) =>
  shownName(model?.fields.get(name) ?? { name });
