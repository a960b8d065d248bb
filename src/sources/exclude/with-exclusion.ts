import { accept, type Outcome, type Refusal, refuse } from "../../core/refusal.ts";
import type { Survey } from "../../engines/survey.ts";
import type { Catalogue, CatalogueTable, ReadCode, Source, SourceFaultCode, TableName } from "../source.ts";
import { censorFor } from "./censor.ts";
import { type Exclusion, resolveExclusion } from "./exclusion.ts";

type Censor = ReturnType<typeof censorFor>;
type Resolved = Outcome<{ exclusion: Exclusion; catalogue: Catalogue; censor: Censor }, SourceFaultCode>;

/** The same source, minus what `patterns` name. Where that cannot be found out, nothing is read. */
export function withExclusion(
  source: Source,
  patterns: readonly string[],
  survey: () => Promise<Outcome<Survey, SourceFaultCode>>,
): Source {
  const known = new WeakMap<Catalogue, Promise<Resolved>>();

  async function resolve(whole: Catalogue): Promise<Resolved> {
    const surveyed = await survey();
    if (!surveyed.ok) {
      known.delete(whole);
      return surveyed;
    }
    const exclusion = resolveExclusion(source.dialect, patterns, surveyed.value);
    const catalogue = { ...whole, tables: hideTables(whole.tables, exclusion) };
    return accept({ exclusion, catalogue, censor: censorFor(exclusion, catalogue) });
  }

  async function current(): Promise<Resolved> {
    const whole = await source.catalogue();
    if (!whole.ok) return whole;
    const resolved = known.get(whole.value) ?? resolve(whole.value);
    known.set(whole.value, resolved);
    return resolved;
  }

  async function censored<Value>(
    sql: string,
    run: () => Promise<Outcome<Value, ReadCode>>,
    clean: (value: Value, censor: Censor) => Value = (value) => value,
  ): Promise<Outcome<Value, ReadCode>> {
    const resolved = await current();
    if (!resolved.ok) return resolved;
    const { censor } = resolved.value;
    const outcome = censor.statement(sql) ?? (await run());
    return outcome.ok ? accept(clean(outcome.value, censor)) : censor.error(outcome, sql);
  }

  return {
    name: source.name,
    dialect: source.dialect,
    catalogue: () => current().then((resolved) => (resolved.ok ? accept(resolved.value.catalogue) : resolved)),
    exclusion: () => current().then((resolved) => (resolved.ok ? accept(resolved.value.exclusion) : resolved)),
    read: (sql, options) => censored(sql, () => source.read(sql, options)),
    stream: (sql, ...rest) => censored(sql, () => source.stream(sql, ...rest)),
    plan: (sql, options) =>
      censored(
        sql,
        () => source.plan(sql, options),
        (plan, censor) => censor.plan(plan, sql),
      ),
    reading: (kind, options) =>
      censored(
        "",
        () => source.reading(kind, options),
        (taken, censor) => censor.reading(taken),
      ),
    forgetCatalogue: () => source.forgetCatalogue(),
    replicaLagSeconds: () => source.replicaLagSeconds(),
    close: () => source.close(),
  };
}

const keyOf = ({ schema, name }: TableName) => `${schema}\0${name}`;

/** The tables without what is hidden, and without any key or index that would name it. */
function hideTables(tables: readonly CatalogueTable[], { survey, hidden }: Exclusion): CatalogueTable[] {
  const surveyed = new Set(survey.relations.map(keyOf));
  const hiddenIn = new Map(hidden.map(({ relation, columns }) => [keyOf(relation), columns]));
  const shows = (table: TableName, columns: readonly string[] = []) => {
    const excluded = hiddenIn.get(keyOf(table));
    return surveyed.has(keyOf(table)) && excluded !== null && !columns.some((column) => excluded?.has(column));
  };

  return tables
    .filter((table) => shows(table))
    .map(({ indexes = [], ...table }) => {
      // An expression or a condition may use a hidden column, and an index is usually named after what it uses.
      const shown = hiddenIn.has(keyOf(table))
        ? indexes.filter(({ partial, columns }) => !partial && columns.every((name) => name && shows(table, [name])))
        : indexes;
      return {
        ...table,
        columns: table.columns.filter(({ name }) => shows(table, [name])),
        primaryKey: shows(table, table.primaryKey) ? table.primaryKey : [],
        uniqueKeys: table.uniqueKeys.filter((key) => shows(table, key)),
        foreignKeys: table.foreignKeys.filter(
          ({ columns, references }) => shows(table, columns) && shows(references, references.columns),
        ),
        ...(shown.length > 0 && { indexes: shown }),
      };
    })
    .filter(({ columns }) => columns.length > 0);
}

/** Asked just before ad-hoc SQL is sent, since a grant may have been made after its run began. */
export async function newlyExposed(source: Source): Promise<Refusal<"SOURCE_UNSAFE"> | null> {
  const exclusion = await source.exclusion();
  if (!exclusion.ok || !exclusion.value?.exposed.length) return null;
  const message = "SQL has been turned off, because the database would now let it read what is excluded. Ask again.";
  return refuse("SOURCE_UNSAFE", message);
}
