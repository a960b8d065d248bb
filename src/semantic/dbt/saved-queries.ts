import { shownName } from "../model/dbt-rules.ts";
import type { Field } from "../model/model.ts";
import { parseCall } from "./filter-template.ts";
import type { SemanticManifest } from "./semantic-manifest.ts";

const MOST_QUERIES = 50;

/** Each saved query that has no filter, in the words that a person would ask for it: in full, and for its first metric. */
export function savedQuestions(
  queries: SemanticManifest["saved_queries"],
  fields: ReadonlyMap<string, Field>,
): string[][] {
  const wordsFor = (name: string) => {
    const field = fields.get(name);
    return field && shownName(field);
  };
  const grouping = (written: string) => {
    const { name = "", grain } = parseCall(written) ?? {};
    const [, time, suffix] = /^(metric_time)(?:__(\w+))?$/.exec(name) ?? [];
    return time ? (grain ?? suffix ?? "day") : wordsFor(name);
  };
  return queries.slice(0, MOST_QUERIES).flatMap(({ query_params: { metrics, group_by: groupBy, where } }) => {
    const [measures, groups] = [metrics.map(wordsFor), groupBy.map(grouping)];
    if (where.length > 0 || measures.length === 0 || [...measures, ...groups].includes(undefined)) return [];
    const by = groups.length > 0 ? ` by ${groups.join(" and ")}` : "";
    return [[measures.join(" and ") + by, `${measures[0]}${by}`]];
  });
}
