import { isCount } from "../../semantic/model/formula.ts";
import { groupBy } from "../../core/group-by.ts";
import { memoise } from "../../core/memoise.ts";
import type { Aggregate, Dimension, Field, Measure, SemanticModel, Table } from "../../semantic/model/model.ts";
import { phraseKey, root, singular } from "../text/inflect.ts";
import { keysOfName, wordSet } from "../text/words.ts";

/** A table as people speak of it. */
export interface Thing {
  /** What one row is called, as phrase keys: `customer`, `invoice line`. */
  readonly nouns: readonly string[];
  /** The measure that counts all its rows. */
  readonly count: Aggregate | null;
  /** The dimension that holds one row's name. */
  readonly label: Dimension | null;
  readonly fields: readonly Field[];
}

const COUNT_WORDS = wordSet("count number of total");
const DATE_WORDS = wordSet("date time timestamp datetime day at on");

/** Those that a question may name. */
export const measuresIn = memoise((model: SemanticModel): readonly Measure[] =>
  [...model.fields.values()].flatMap((field) => (field.kind === "dimension" || field.hidden ? [] : [field])),
);

export const dimensionsIn = memoise((model: SemanticModel): readonly Dimension[] =>
  [...model.fields.values()].flatMap((field) => (field.kind === "dimension" && !field.hidden ? [field] : [])),
);

export function thingOf(model: SemanticModel, table: Table): Thing {
  return things(model)(table);
}

const fieldsByTable = memoise((model: SemanticModel) => groupBy(model.fields.values(), ({ table }) => table));

const things = memoise((model: SemanticModel) =>
  memoise((table: Table): Thing => {
    const fields = fieldsByTable(model).get(table) ?? [];
    const visible = fields.filter(({ hidden }) => !hidden);
    const [count = null, rival] = visible.filter(countsAllRows);
    const counted = count && !rival ? [keysOfName(count.name).filter((key) => !COUNT_WORDS.has(key))] : [];
    const noun = phraseKey(keysOfName(table.name));
    // A count called New Customers does not make every customer a new one.
    const others = counted.map(phraseKey).filter((other) => other !== "" && !other.endsWith(noun));
    const nouns = [noun, ...others];
    return { nouns, count: rival ? null : count, label: labelAmong(visible, nouns), fields };
  }),
);

function countsAllRows(field: Field): field is Aggregate {
  return field.kind === "aggregate" && field.agg === "count" && !field.sql && !field.where;
}

function labelAmong(fields: readonly Field[], nouns: readonly string[]): Dimension | null {
  const texts = fields.filter((field) => field.kind === "dimension").filter(({ type }) => type === "string");
  const phrases = texts.map(({ name }) => phraseKey(keysOfName(name)));
  const called = (ending: string) =>
    texts.find((_, at) => ["", ...nouns].some((noun) => phrases[at] === `${noun} ${ending}`.trim()));
  // Beside a first and a last name, a title is a job and names nobody.
  const hasNames = texts.some(({ name }) => keysOfName(name).at(-1) === "name");
  return called("") ?? called("name") ?? called("full name") ?? (hasNames ? null : called("title")) ?? null;
}

/** A field's name without its table's: `country` for Customer Country. */
export function ownKeys(model: SemanticModel, field: Field): string[] {
  const keys = keysOfName(field.name);
  const { nouns } = thingOf(model, field.table);
  const length = keys.findIndex((_, at) => nouns.includes(phraseKey(keys.slice(0, at))));
  return keys.slice(Math.max(0, length));
}

/** What kind of thing a dimension holds: `country` for Billing Country, `genre` for Genre Name. */
export const headOf = memoise((dimension: Dimension): string => {
  const keys = keysOfName(dimension.name).filter((key) => !/^\d+$/.test(key));
  return singular((keys.length > 1 && keys.at(-1) === "name" ? keys.at(-2) : keys.at(-1)) ?? "");
});

/** Whether a name says only what kind of thing it holds, and not whose: Country or Country Name, but not Ship Country. */
export function isUnqualified({ name }: Dimension): boolean {
  return keysOfName(name).filter((key) => key !== "name").length <= 1;
}

export function counts(measure: Measure): boolean {
  return measure.kind === "aggregate" && isCount(measure);
}

export function isDate({ type }: Dimension): boolean {
  return type === "date" || type === "timestamp";
}

/** What happened on a date, as joined roots: `signup` for Signup Date, and for "signed up". */
export function eventsOf(model: SemanticModel, date: Dimension): string[] {
  const names = [keysOfName(date.name), ownKeys(model, date), ...date.synonyms.map(keysOfName)];
  const events = names.map((keys) => eventKey(keys.filter((key) => !DATE_WORDS.has(key))));
  return [...new Set(events)].filter((event) => event !== "");
}

export function eventKey(keys: readonly string[]): string {
  return keys.map(root).join("");
}

/** The dimension that tells apart two rows with one name, where the name alone might not. */
export function identityOf(model: SemanticModel, dimension: Dimension): Dimension | null {
  if (!mayRepeat(model, dimension)) return null;
  const [key, second] = dimension.table.key;
  const dimensions = thingOf(model, dimension.table).fields.filter((field) => field.kind === "dimension");
  return (key && !second && dimensions.find((each) => isColumn(each, key.text))) || null;
}

/** Whether this is the name of a row, and two rows may have the same. A sampled name is that of a category. */
export function mayRepeat(model: SemanticModel, dimension: Dimension): boolean {
  const { table, values } = dimension;
  const isUnique = [table.key, ...table.unique].some(
    ([only, second]) => only && !second && isColumn(dimension, only.text),
  );
  return thingOf(model, table).label === dimension && !values && !isUnique;
}

function isColumn({ sql }: Dimension, column: string): boolean {
  const [only, second] = sql.pieces.filter((piece) => piece !== "");
  return typeof only === "object" && second === undefined && only.text.toLowerCase() === column.toLowerCase();
}
