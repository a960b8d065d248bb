import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { readQuestion } from "../../../src/reader/read-question.ts";
import { draftModel } from "../../../src/semantic/draft/draft-model.ts";
import { probeTables } from "../../../src/semantic/draft/probe-tables.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { AGENT_READ_LIMITS, type Dialect, type SourceLocation } from "../../../src/sources/source.ts";
import { openModelled } from "../../support/modelled.ts";
import { createDatabase } from "../../support/postgres.ts";

export type Drafted = Awaited<ReturnType<typeof draftAt>>;

/** Drafts a model for a database, and opens the two together. `close` also calls `remove`. */
export async function draftAt(
  location: SourceLocation,
  remove: () => unknown = () => {},
  now = new Date("2025-04-16T10:00:00Z"),
) {
  const source = openSource({ name: "drafted", location });
  const catalogue = await source.catalogue();
  if (!catalogue.ok) throw new Error(catalogue.message);
  const statements: string[] = [];
  const seen: unknown[] = [];
  const { counts } = await probeTables(catalogue.value, async (sql) => {
    const read = await source.read(sql, { limits: { ...AGENT_READ_LIMITS, timeoutMs: 50_000 }, timeZone: "UTC" });
    if (!read.ok) throw new Error(`${sql}: ${read.message}`);
    statements.push(sql);
    seen.push(...read.value.rows.flat());
    return read.value.rows;
  });
  await source.close();
  const draft = draftModel(catalogue.value, counts);
  if (!draft) throw new Error("Nothing was drafted.");

  const opened: ReturnType<typeof openModelled>[] = [];
  function open(text: string) {
    const folder = mkdtempSync(join(tmpdir(), "footnote-draft-"));
    writeFileSync(join(folder, "model.yml"), text);
    try {
      opened.unshift(openModelled(location, join(folder, "model.yml"), now));
    } finally {
      rmSync(folder, { recursive: true });
    }
    return opened[0];
  }
  const modelled = open(draft.text);
  const all = [...modelled.model.fields.values()];
  const values = new Map<string, string[]>();

  /** A plain question's rows and remarks, or null if the reader declines it. */
  async function answer(question: string) {
    for (const { name } of all.filter((field) => field["values"] && !values.has(field.name)))
      values.set(
        name,
        (await modelled.fields([name])).flatMap(([value]) => (value ? String(value) : [])),
      );
    const context = { model: modelled.model, values, now, timeZone: "UTC", previous: null, inThread: false };
    const read = readQuestion(question, context);
    if (!read.ok) return null;
    const { rows, cautions, notes } = await modelled.run(read.value.spec);
    return { rows: plainly(rows), cautions, notes };
  }

  return {
    catalogue: catalogue.value,
    answer,
    /** The same database under another model. */
    open,
    ...modelled,
    ...draft,
    statements,
    /** Every cell that the probes read. */
    seen,
    sampled: all
      .filter((field) => field["values"])
      .map(({ name }): string => name)
      .sort(),
    summed: all
      .filter((field) => field["agg"] === "sum")
      .map((field): string => field["sql"].text)
      .sort(),
    timeOf: (table: string) => modelled.model.tables.get(table)?.time,
    async close() {
      await Promise.all(opened.map((each) => each.close()));
      await remove();
    },
  };
}

/** The same, for a new database that `script` fills. */
export async function draftOf(dialect: Dialect, script: string) {
  if (dialect === "postgres") {
    const database = await createDatabase();
    await database.query(script);
    return draftAt({ dialect, url: await database.readerUrl() }, () => database.drop());
  }
  const folder = mkdtempSync(join(tmpdir(), "footnote-draft-"));
  const path = join(folder, "data.sqlite");
  new Sqlite(path).exec(`PRAGMA foreign_keys = OFF; ${script}`).close();
  return draftAt({ dialect, path }, () => rmSync(folder, { recursive: true }));
}

/** Rows as sorted text, with numbers to the cent, so that two engines' and two statements' can be compared. */
export function plainly(rows: readonly (readonly unknown[])[]): string[] {
  const cell = (value: unknown) =>
    /^-?[\d.]+$/.test(String(value)) ? Math.round(Number(value) * 100 + 1e-4) / 100 : value;
  return rows.map((row) => row.map(cell).map(String).join(" | ")).sort();
}
