import { LRUCache } from "lru-cache";
import type { Semantics } from "../../agent/context.ts";
import type { Log } from "../../config/log.ts";
import { mapInSlices } from "../../core/in-slices.ts";
import { memoise } from "../../core/memoise.ts";
import { accept } from "../../core/refusal.ts";
import { cancelled } from "../../engines/read-refusals.ts";
import { versionOf } from "../../files/location.ts";
import type { Session } from "../../ledger/session.ts";
import { within } from "../../queue/within.ts";
import { keyCheckSql, keyRemarks } from "../../semantic/key-checks.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { PlanContext } from "../../semantic/plan-query.ts";
import { fieldNamed } from "../../semantic/spec/find-field.ts";
import { lookUpQueries, MOST_FOUND, MOST_VALUES, type Sought, valuesQuery } from "../../semantic/values.ts";
import { AGENT_READ_LIMITS } from "../../sources/source.ts";
import type { ConfiguredSource } from "./configured-sources.ts";
import { type Attempt, LIST_TIMES, type WantedList } from "./value-lists.ts";

/** Each look-up may scan its table. */
const MOST_LOOKED_UP = 8;
const MOST_STATEMENTS_KEPT = 20_000;
const LONGEST_WAIT_FOR_A_TURN_MS = 60_000;
const LONGEST_WAIT_FOR_KEYS_MS = 5_000;

/** Planning thousands of lists again for each question would take seconds. They are kept as long as the catalogue is. */
const statements = memoise((_model: SemanticModel) =>
  memoise((_catalogue: object) => new LRUCache<string, { readonly sql?: string }>({ max: MOST_STATEMENTS_KEPT })),
);

/** The values of a model's dimensions, as one asker may see them. With a ledger, reads count against the source's bounds. */
export function valuesFor(
  { source, settings, gate, listGate, lists, lookUps }: ConfiguredSource,
  model: SemanticModel,
  context: PlanContext,
  { ledger, log }: { readonly ledger?: Session; readonly log?: Log },
): Pick<Semantics, "values" | "lookUp" | "unread" | "checkKeys"> {
  const { rights, timeZone, catalogue } = context;
  const planned = statements(model)(catalogue ?? context);
  const asker = JSON.stringify([rights, timeZone]);
  const tableOf = (dimension: string) => fieldNamed(model, dimension)?.table.name ?? "";

  async function read(sql: string, { inBackground, timeoutMs, signal }: Attempt): ReturnType<WantedList["read"]> {
    async function timed() {
      const start = performance.now();
      const limits = { ...AGENT_READ_LIMITS, timeoutMs };
      const outcome = await source.read(sql, { limits, timeZone, signal, isProbe: true });
      if (!outcome.ok) return outcome;
      return accept({ values: outcome.value.rows.map(([cell]) => String(cell)), tookMs: performance.now() - start });
    }
    if (!ledger) return timed();
    const turn = { session: ledger, signal, longestMs: timeoutMs };
    return (await (inBackground ? listGate : gate).inTurn(turn, timed)) ?? cancelled();
  }

  function listOf(dimension: string, version: string): (WantedList & { readonly dimension: string })[] {
    const key = asker + dimension;
    if (!planned.has(key)) {
      const query = valuesQuery(model, dimension, context);
      planned.set(key, query.ok ? query.value : {});
    }
    const sql = planned.get(key)?.sql;
    if (sql === undefined) return [];
    const onFailure = (code: string, againInMs: number) =>
      log?.warn({ source: source.name, dimension, code, againInMs }, "The values of a dimension could not be listed");
    return [
      { dimension, key: version + sql, table: tableOf(dimension), read: (attempt) => read(sql, attempt), onFailure },
    ];
  }

  const lookedUp = (sql: string, table: string) =>
    lookUps.get(versionOf(settings.location) + sql, async () => {
      const signal = AbortSignal.timeout(LONGEST_WAIT_FOR_A_TURN_MS);
      const outcome = await read(sql, { inBackground: false, timeoutMs: LIST_TIMES.awaitedMs, signal });
      if (!outcome.ok && outcome.code === "STATEMENT_TIMEOUT") lists.markSlow(table);
      return outcome.ok ? outcome.value.values : null;
    });

  async function likeThese(dimension: string, sought: Sought): Promise<readonly string[] | null> {
    for (const sql of lookUpQueries(model, dimension, sought, context)) {
      const found = await lookedUp(sql, tableOf(dimension));
      if (!found || found.length <= MOST_FOUND) return found?.length ? found : null;
    }
    return null;
  }

  return {
    async values(dimensions, wait = "fresh") {
      const version = versionOf(settings.location);
      const wanted = (await mapInSlices([...new Set(dimensions)], (each) => listOf(each, version))).flat();
      const found = await lists.get(wanted, wait);
      return new Map(
        wanted.flatMap(({ dimension }, at) => {
          const list = found[at];
          return list && list.length <= MOST_VALUES ? [[dimension, list]] : [];
        }),
      );
    },
    async lookUp(dimensions, sought) {
      const wanted = dimensions.slice(0, MOST_LOOKED_UP).map((dimension) => ({ dimension, table: tableOf(dimension) }));
      const found = new Map<string, readonly string[] | null>(wanted.map(({ dimension }) => [dimension, null]));
      await lists.byTable(
        wanted,
        async ({ dimension }) => void found.set(dimension, await likeThese(dimension, sought)),
      );
      return new Map([...found].flatMap(([dimension, list]) => (list ? [[dimension, list]] : [])));
    },
    async checkKeys(keys) {
      const checks = keys.map(async (key) => {
        const sql = keyCheckSql(model, key, context);
        if (sql === null) return [];
        const found = await within(LONGEST_WAIT_FOR_KEYS_MS, lookedUp(sql, key.table)).catch(() => null);
        return keyRemarks(key, found?.[0] ?? null);
      });
      const remarks = (await Promise.all(checks)).flat();
      return { warnings: remarks.flatMap(({ warnings }) => warnings), notes: remarks.flatMap(({ notes }) => notes) };
    },
    unread(dimensions) {
      const version = versionOf(settings.location);
      return dimensions
        .flatMap((each) => listOf(each, version))
        .flatMap(({ dimension, key }) => {
          const fault = lists.faultOf(key);
          return fault ? { dimension, isLoading: fault === "LOADING" } : [];
        });
    },
  };
}
