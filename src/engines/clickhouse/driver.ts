import { accept } from "../../core/refusal.ts";
import { collectRows, streamRows } from "../cell-rows.ts";
import type { Driver, DriverOptions, DriverSettings } from "../driver.ts";
import { lex } from "../token.ts";
import { relationsOf } from "../view-uses.ts";
import { COLUMNS_SQL, DEFINITIONS_SQL, revocations, TABLES_SQL, toTables } from "./catalogue.ts";
import { CLICKHOUSE_LEXICON } from "./lexicon.ts";
import { toPlan } from "./plan.ts";
import { openSession } from "./session.ts";

/** A plan's JSON can be far longer than the result. */
const PLAN_LIMITS = { rows: 10_000, bytes: 64 * 1024 ** 2 };

export function openDriver(url: string, settings: DriverSettings): Driver {
  const session = openSession(url, settings);
  const read = (sql: string, options: DriverOptions) =>
    session.run(sql, options, (rows) => collectRows(rows, options.limits));

  async function tables(options: DriverOptions) {
    const listed = await read(TABLES_SQL, options);
    if (!listed.ok) return listed;
    const columns = await read(COLUMNS_SQL, options);
    return columns.ok ? accept(toTables(listed.value, columns.value)) : columns;
  }

  return {
    tables,
    read,
    stream: (sql, options, sink) => session.run(sql, options, (rows) => streamRows(rows, options.limits, sink)),
    async survey(options) {
      const account = await session.logIn(options.signal);
      if (!account.ok) return account;
      const listed = await tables(options);
      if (!listed.ok) return listed;
      const definitions = await read(DEFINITIONS_SQL, options);
      if (!definitions.ok) return definitions;
      const relations = relationsOf(CLICKHOUSE_LEXICON, listed.value, definitions.value);
      return accept({ relations, definers: [], mend: (exposed) => revocations(exposed, account.value.user) });
    },
    async plan(sql, options) {
      const query = sql.slice(lex(CLICKHOUSE_LEXICON, sql).find(({ text }) => text !== ";")?.start);
      const roomy = { ...options, limits: { ...options.limits, ...PLAN_LIMITS } };
      const tree = await read(`EXPLAIN PLAN json = 1, indexes = 1, actions = 1 ${query}`, roomy);
      if (!tree.ok) return tree;
      const estimates = await read(`EXPLAIN ESTIMATE ${query}`, roomy);
      return estimates.ok ? accept(toPlan(tree.value, estimates.value)) : estimates;
    },
    close: session.close,
  };
}
