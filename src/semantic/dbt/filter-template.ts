import { parseExpression } from "../model/expression.ts";
import { quoted, sqlOrUnsupported, unsupported } from "./unsupported.ts";

/** One of MetricFlow's four calls, such as `TimeDimension('metric_time', 'day')`. */
export interface Call {
  readonly kind: "Dimension" | "TimeDimension" | "Entity" | "Metric";
  /** With the entities of its path before it. */
  readonly name: string;
  readonly grain: string | null;
  readonly groupBy: readonly string[];
}

const PARAMETERS: Record<Call["kind"], readonly string[]> = {
  Dimension: ["name", "entity_path"],
  TimeDimension: ["time_dimension_name", "time_granularity_name", "entity_path"],
  Entity: ["entity_name", "entity_path"],
  Metric: ["metric_name", "group_by"],
};

const CALL = /^(Dimension|TimeDimension|Entity|Metric)\(([^()]*)\)(?:\.grain\('(\w+)'\))?$/;
const ARGUMENT = /(?:(\w+)=)?('\w+'|None|\[(?:'\w+',?)*\])(?:,|$)/gy;
const MOST_CHARACTERS = 20_000;

const isKind = (name: string): name is Call["kind"] => Object.hasOwn(PARAMETERS, name);

/** Null for anything but one call with plain text for its arguments. Nothing is evaluated. */
export function parseCall(written: string): Call | null {
  const [, kind = "", inside = "", chained] = CALL.exec(written.replace(/\s+/g, "").replaceAll('"', "'")) ?? [];
  const found = [...inside.matchAll(ARGUMENT)];
  if (!isKind(kind) || found.map(([whole]) => whole).join("") !== inside) return null;
  const given = new Map<number, string[]>();
  for (const [at, [, keyword, value = ""]] of found.entries()) {
    const place = keyword ? PARAMETERS[kind].indexOf(keyword) : at;
    if (!PARAMETERS[kind][place]) return null;
    given.set(place, value.match(/(?<=')\w+/g) ?? []);
  }
  const argument = (name: string) => given.get(PARAMETERS[kind].indexOf(name)) ?? [];
  const [name] = given.get(0) ?? [];
  if (!name) return null;
  const grain = chained ?? argument("time_granularity_name")[0] ?? null;
  return {
    kind,
    name: [...argument("entity_path"), name].join("__").toLowerCase(),
    grain,
    groupBy: argument("group_by"),
  };
}

/** A filter as SQL around its calls. The SQL is held to the rules of a field's, and may name no column by itself. */
export function parseTemplate(template: string): (string | Call)[] {
  const subject = `Its filter ${quoted(template)}`;
  if (template.length > MOST_CHARACTERS) unsupported(`${subject} is over ${MOST_CHARACTERS} characters.`);
  const calls = new Map<string, Call>();
  const sql = template.replace(/\{\{-?([^{}]*?)-?\}\}/g, (_, inside: string) => {
    const call =
      parseCall(inside) ?? unsupported(`${subject} uses Jinja beyond Dimension, TimeDimension, Entity and Metric.`);
    const placeholder = `\uE000${calls.size}`;
    calls.set(placeholder, call);
    return `"${placeholder}"`;
  });
  if (/\{[{%#]/.test(sql)) unsupported(`${subject} uses Jinja beyond Dimension, TimeDimension, Entity and Metric.`);
  return sqlOrUnsupported(parseExpression(sql, []), template).pieces.map((piece) => {
    if (typeof piece !== "string")
      return calls.get(piece.text) ?? unsupported(`${subject} names ${piece.text} outside a Dimension().`);
    return piece.includes("\uE000") ? unsupported(`${subject} has a template inside quotes.`) : piece;
  });
}
