import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { NO_RIGHTS } from "../../../src/access/rights.ts";
import type { Outcome } from "../../../src/core/refusal.ts";
import { finishResult } from "../../../src/semantic/finish-result.ts";
import type { SemanticModel } from "../../../src/semantic/model/model.ts";
import { parseSemanticModel } from "../../../src/semantic/model/parse-model.ts";
import { type PlanContext, planQuery } from "../../../src/semantic/plan-query.ts";
import { openSource } from "../../../src/sources/open-source.ts";
import { AGENT_READ_LIMITS, type Dialect, type SourceLocation } from "../../../src/sources/source.ts";
import { createDatabase } from "../../support/postgres.ts";

export const DIALECTS = ["postgres", "sqlite"] as const;

export const CONTEXT: PlanContext = {
  dialect: "postgres",
  rights: NO_RIGHTS,
  now: new Date("2025-04-16T10:00:00Z"),
  timeZone: "UTC",
};

export const ADMIN = { ...NO_RIGHTS, admin: true };

export function valueOf<Value>(outcome: Outcome<Value>, about = ""): Value {
  if (!outcome.ok) throw new Error(`${outcome.code}: ${outcome.message}\n${about}`);
  return outcome.value;
}

export const modelOf = (text: string) => valueOf(parseSemanticModel(text, "model.yml"));

export const fixture = (name: string) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");

export type Engine = Awaited<ReturnType<typeof engineAt>>;

/** Runs specs as the product does: planned, guarded, read by a read-only source and finished. */
export async function engineAt(location: SourceLocation, remove: () => unknown) {
  const source = openSource({ name: "test", location });
  const catalogue = valueOf(await source.catalogue());
  const limits = { ...AGENT_READ_LIMITS, timeoutMs: 50_000 };
  const read = async (sql: string, timeZone = "UTC") => valueOf(await source.read(sql, { limits, timeZone }), sql);
  return {
    source,
    read,
    async ask(model: SemanticModel, spec: unknown, overrides: Partial<PlanContext> = {}) {
      const context = { ...CONTEXT, dialect: location.dialect, catalogue, ...overrides };
      const planned = valueOf(planQuery(model, spec, context), JSON.stringify(spec));
      const { result, cut, shape } = finishResult(planned, await read(planned.sql, context.timeZone));
      const rows = result.rows.map((row) =>
        row.map((cell, at) => (cell !== null && result.types[at] === "number" ? Number(cell) : cell)),
      );
      return { planned, result, cut, shape, rows };
    },
    async close() {
      await source.close();
      await remove();
    },
  };
}

export async function engineWith(dialect: Dialect, script: string): Promise<Engine> {
  if (dialect === "postgres") {
    const database = await createDatabase();
    await database.query(`${script}; ANALYZE`);
    return engineAt({ dialect, url: await database.readerUrl() }, () => database.drop());
  }
  const folder = mkdtempSync(join(tmpdir(), "footnote-semantic-"));
  const path = join(folder, "data.sqlite");
  new Database(path).exec(`BEGIN; ${script}; COMMIT`).close();
  return engineAt({ dialect, path }, () => rmSync(folder, { recursive: true }));
}

/** `expected`, with each number that `actual` matches to nine digits replaced by that one, ready for `toEqual`. */
export function within(expected: readonly (readonly unknown[])[], actual: readonly (readonly unknown[])[]) {
  return expected.map((row, at) =>
    row.map((cell, column) => {
      const other = actual[at]?.[column];
      const isClose =
        typeof cell === "number" &&
        typeof other === "number" &&
        Math.abs(cell - other) <= 1e-9 * Math.max(1, Math.abs(cell));
      return isClose ? other : cell;
    }),
  );
}
