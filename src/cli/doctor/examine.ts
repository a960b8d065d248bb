import { NO_RIGHTS } from "../../access/rights.ts";
import { isRejection } from "../../agent/tools/run-statement.ts";
import type { Settings, SourceSettings } from "../../config/settings.ts";
import { SetupError } from "../../core/setup-error.ts";
import { breakageOf } from "../../kinds/verified/breakage.ts";
import { openAccess } from "../../runs/reading/source-access.ts";
import { openSources, type ConfiguredSources, type ConfiguredSource } from "../../runs/reading/configured-sources.ts";
import type { SavedQuery } from "../../kinds/schedule/schedule.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";

export type Examined = Pick<SavedQuery, "spec" | "sql" | "recipe">;

export const UNEXAMINED = "They cannot be checked until the source and its semantic model are mended.";

/** Why each saved query is broken, if it is. They are planned and never run. Null where the source cannot be asked. */
export async function examine(
  queries: readonly Examined[],
  source: SourceSettings,
  settings: Settings,
): Promise<(string | null)[] | null> {
  let sources: ConfiguredSources;
  try {
    sources = openSources([source]);
  } catch (error) {
    if (error instanceof SetupError) return null;
    throw error;
  }
  try {
    const configured = sources.get(source.name);
    return configured && (await breakagesOf(queries, configured, settings));
  } finally {
    await sources.close();
  }
}

async function breakagesOf(queries: readonly Examined[], configured: ConfiguredSource, settings: Settings) {
  const { timeZone, weekStart, fiscalYear } = settings;
  const access = await openAccess(configured, { rights: NO_RIGHTS, now: new Date(), timeZone, weekStart, fiscalYear });
  if (!access.ok) return null;
  let isAway = false;
  async function rejectionOf(sql: string) {
    const plan = await configured.source.plan(sql, { timeZone, limits: AGENT_READ_LIMITS });
    if (plan.ok || isRejection(plan)) return plan.ok ? null : plan;
    isAway = true;
    return null;
  }
  const breakages: (string | null)[] = [];
  for (const query of queries) {
    breakages.push(await breakageOf(query, { semantics: access.value.semantics, rejectionOf }));
    if (isAway) return null;
  }
  return breakages;
}
