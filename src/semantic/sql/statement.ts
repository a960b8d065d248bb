import type { Engine } from "../../engines/engine.ts";
import { ENGINES } from "../../engines/engines.ts";
import { type DefineOptions, literal, type Zones } from "../../engines/sql-writer.ts";
import type { Catalogue, Dialect } from "../../sources/source.ts";
import { memoise } from "../../core/memoise.ts";
import type { SemanticModel } from "../model/model.ts";
import type { Scalar } from "../plan/plan.ts";
import type { Calendar } from "../spec/periods.ts";
import { indent, type Lines, namer } from "./layout.ts";

export interface Target {
  readonly dialect: Dialect;
  readonly calendar: Calendar;
  readonly sourceTimeZone: string;
  readonly catalogue: Catalogue | undefined;
}

/** One statement while it is being written. */
export interface Statement extends Target {
  readonly engine: Engine;
  readonly zones: Zones;
  literal(this: void, value: Scalar): string;
  /** Any name as one identifier. */
  quote(this: void, name: string): string;
  readonly define: Zones["define"];
  finish(select: Lines): string;
}

/** A common table expression would hide a table of the same name. */
const tableNames = memoise((model: SemanticModel) =>
  [...model.tables.values()].flatMap(({ name, source }) => [
    name,
    ...(source.kind === "sql" ? source.reads : [source.name.text]),
  ]),
);

export function startStatement(model: SemanticModel, target: Target): Statement {
  const engine = ENGINES[target.dialect];
  const quote = engine.sql.quoteName;
  const freeName = namer({ quote }, tableNames(model));
  const defined = new Map<string, { readonly name: string; readonly lines: Lines }>();

  function define(wanted: string, body: Lines, { hint, columns }: DefineOptions = {}): string {
    const key = body.join("\n");
    const name = defined.get(key)?.name ?? freeName(wanted.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_"));
    const heading = columns ? `${name} (${columns.map(quote).join(", ")})` : name;
    const opening = `${heading} AS ${hint && engine.can.hintMaterialized ? `${hint} ` : ""}(`;
    if (!defined.has(key)) defined.set(key, { name, lines: [opening, ...indent(body)] });
    return name;
  }

  const { now, timeZone } = target.calendar;
  return {
    ...target,
    engine,
    zones: { now, timeZone, sourceTimeZone: target.sourceTimeZone, define },
    literal: (value) => literal(engine.sql, value),
    quote,
    define,
    finish(select) {
      const definitions = [...defined.values()].map(({ lines }) => lines.join("\n"));
      return [...(defined.size > 0 ? [`WITH ${definitions.join("\n),\n")}\n)`] : []), ...select].join("\n");
    },
  };
}
