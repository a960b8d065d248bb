import type { Driver, DriverOptions, DriverSettings } from "../driver.ts";
import { jsonIn, readsFrom, shaped, withinLimits } from "../warehouse-api.ts";
import { surveyOf } from "../warehouse-survey.ts";
import { listTables } from "./catalogue.ts";
import { referenceTo, SNOWFLAKE_LEXICON } from "./lexicon.ts";
import { EXPLAINED, toPlan } from "./plan.ts";
import { checkRole } from "./role.ts";
import { openStatements } from "./statements.ts";
import type { Account } from "./url.ts";

export function openDriver(account: Account, settings: DriverSettings): Driver {
  const { pages, recordsWith } = openStatements(account, settings);
  let safeRole: string | undefined;
  const checked = async (options: DriverOptions) =>
    (safeRole ??= await checkRole(recordsWith(options), account, settings.name));

  async function tables(options: DriverOptions) {
    // Looked at again with each catalogue, since grants change.
    safeRole = undefined;
    await checked(options);
    return (await listTables(recordsWith(options), account, settings.name)).map(({ table }) => table);
  }

  async function survey(options: DriverOptions) {
    const role = referenceTo(await checked(options));
    const listed = await listTables(recordsWith(options), account, settings.name);
    return surveyOf(SNOWFLAKE_LEXICON, listed, ({ relation: { schema, name, reference } }) => {
      const kind = listed.find(({ table }) => table.reference === reference)?.table.kind ?? "table";
      const path = [account.database, schema ?? account.schema, name].map(referenceTo).join(".");
      return `REVOKE ALL ON ${kind.toUpperCase()} ${path} FROM ROLE ${role};`;
    });
  }

  async function plan(sql: string, options: DriverOptions) {
    await checked(options);
    const [row = {}] = await recordsWith(options)(`EXPLAIN USING JSON ${sql}`);
    return toPlan(shaped(settings, EXPLAINED, jsonIn(Object.values(row)[0] ?? "")));
  }

  return {
    ...readsFrom(settings, async function* (sql, options) {
      await checked(options);
      yield* pages(sql, options);
    }),
    tables: (options) => withinLimits(options, tables),
    survey: (options) => withinLimits(options, survey),
    plan: (sql, options) => withinLimits(options, (bounded) => plan(sql, bounded)),
    close: async () => {},
  };
}
