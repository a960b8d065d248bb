import { accept, type Outcome } from "../../core/refusal.ts";
import type { Driver, DriverOptions, DriverSettings, ReadCode, Sink } from "../driver.ts";
import { lex, type Token } from "../token.ts";
import { readTables } from "./catalogue.ts";
import { checkOpening } from "./guard.ts";
import { MYSQL_LEXICON } from "./lexicon.ts";
import { readPlan } from "./plan.ts";
import { inSession, type Session } from "./run.ts";
import { spoiled, unknownZone } from "./session.ts";
import { readSurvey } from "./survey.ts";

export function openDriver(url: string, settings: DriverSettings): Driver {
  /** A session can lift its own read-only mode, as in MariaDB's SET STATEMENT, but never from inside a query. */
  async function withQuery<Value>(
    sql: string,
    options: DriverOptions,
    work: (session: Session, query: string, tokens: readonly Token[]) => Promise<Outcome<Value, ReadCode>>,
  ): Promise<Outcome<Value, ReadCode>> {
    const tokens = lex(MYSQL_LEXICON, sql);
    const written = tokens.filter(({ text }) => text !== ";");
    const query = sql.slice(written[0]?.start, written.at(-1)?.end);
    return checkOpening(tokens) ?? inSession(url, settings, options, (session) => work(session, query, tokens));
  }

  const read = (sql: string, options: DriverOptions, sink?: Sink) =>
    withQuery(sql, options, async (session, query, tokens) => {
      const unknown = await unknownZone(session.link, tokens);
      if (unknown) return unknown;
      const rest = await session.fetch(query, sink);
      return (await spoiled(session.link, options.limits)) ?? accept(rest);
    });

  return {
    tables: (options) => inSession(url, settings, options, async (session) => accept(await readTables(session))),
    survey: (options) => inSession(url, settings, options, async (session) => accept(await readSurvey(session))),
    read,
    async stream(sql, options, sink) {
      const rest = await read(sql, options, sink);
      if (!rest.ok) return rest;
      void sink(rest.value);
      return accept(null);
    },
    plan: (sql, options) =>
      withQuery(sql, options, async (session, query, tokens) => accept(await readPlan(session, query, tokens))),
    close: async () => {},
  };
}
