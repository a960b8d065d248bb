// oxlint-disable-next-line typescript/no-explicit-any -- the evaluator must not borrow even the planner's types
export type Value = any;
export type Row = Record<string, Value>;
export type Data = Record<string, Row[]>;
export type Dice = ReturnType<typeof dice>;

/** A seeded source of choices. */
export function dice(seed: number) {
  let state = Math.imul(seed + 1, 2_654_435_761) >>> 0;
  const next = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const between = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  const pick = <Item>(items: readonly Item[]) => items[between(0, items.length - 1)] as Item;
  return {
    between,
    pick,
    chance: (odds: number) => next() < odds,
    orNull: <Item>(item: Item) => (next() < 0.12 ? null : item),
    some: <Item>(low: number, high: number, make: () => Item) => Array.from({ length: between(low, high) }, make),
  };
}

export const TEXTS = {
  name: ["ada", "bo", "cy", "di", "ed", "flo", "gus", "hal", "ivy", "jo"],
  country: ["Chile", "France", "Japan", "Peru"],
  status: ["open", "paid", "void"],
  priority: ["high", "low"],
  category: ["cups", "pots", "tea"],
  label: ["eco", "gift", "new", "sale"],
};

/** Days a week, a month, a quarter and a year apart, around month ends and changes of the clocks. */
const DAYS = [
  "2024-02-27",
  "2024-03-28",
  "2024-12-28",
  "2025-01-27",
  "2025-02-25",
  "2025-03-06",
  "2025-03-21",
  "2025-03-27",
];

export function someTime(roll: Dice): string {
  const hours = roll.between(0, 5) * 24 + roll.pick([0, 1, 4, 12, 22, 23]);
  return new Date(Date.parse(roll.pick(DAYS)) + hours * 3_600_000 + roll.pick([0, 3_599_000])).toISOString();
}

/** Any value may be null, foreign keys included, and some foreign keys point to no row. */
export function shopData(seed: number): Data {
  const roll = dice(seed);
  const { between, pick, orNull } = roll;
  const rows = (count: number, make: () => Row) =>
    Array.from({ length: count }, (_, at) => ({ id: at + 1, ...make() }));
  return {
    customers: rows(14, () => ({
      name: orNull(pick(TEXTS.name)),
      country: orNull(pick(TEXTS.country)),
      tier: orNull(between(1, 3)),
      credit: orNull(pick([-20.1, 10.1, 10.1, 99.99])),
    })),
    orders: rows(90, () => ({
      customer_id: orNull(between(3, 15)),
      placed_at: orNull(someTime(roll).slice(0, 19).replace("T", " ")),
      status: orNull(pick([...TEXTS.status, ...TEXTS.status, "test"])),
      gift: orNull(roll.chance(0.3)),
      freight_cents: orNull(pick([0, 499, 499, 1250])),
    })),
    lines: rows(170, () => ({
      order_id: between(8, 92),
      product_id: orNull(between(2, 10)),
      quantity: orNull(between(1, 4)),
      price: orNull(pick([0.1, 0.2, 4.99, 19.9])),
    })).map(({ id: _id, ...line }: Row, at, all) => ({
      ...line,
      position: all.slice(0, at).filter((other: Row) => other.order_id === line.order_id).length,
    })),
    tickets: rows(40, () => ({
      customer_id: orNull(between(1, 11)),
      opened_on: orNull(someTime(roll).slice(0, 10)),
      priority: orNull(pick(TEXTS.priority)),
      seconds: orNull(between(1, 9) * 30),
    })),
    products: rows(9, () => ({ category: orNull(pick(TEXTS.category)) })),
    tags: rows(6, () => ({ label: orNull(pick(TEXTS.label)) })),
    product_tags: Array.from({ length: 40 }, (_, at) => ({
      product_id: 1 + (at % 8),
      tag_id: 1 + Math.floor(at / 8),
    })).filter(() => roll.chance(0.4)),
  };
}

const SCHEMA = `
  CREATE TABLE customers (id integer PRIMARY KEY, name text, country varchar(20), tier integer, credit numeric(8, 2));
  CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer, placed_at timestamp, status text, gift boolean, freight_cents integer);
  CREATE TABLE lines (order_id integer, position integer, product_id integer, quantity integer, price numeric(8, 2));
  CREATE TABLE tickets (id integer PRIMARY KEY, customer_id integer, opened_on date, priority text, seconds integer);
  CREATE TABLE products (id integer PRIMARY KEY, category text);
  CREATE TABLE product_tags (product_id integer, tag_id integer);
  CREATE TABLE tags (id integer PRIMARY KEY, label text)`;

export const shopScript = (data: Data) => scriptOf(SCHEMA, data);

export function scriptOf(schema: string, data: Data): string {
  const literal = (value: unknown) => (typeof value === "string" ? `'${value}'` : JSON.stringify(value));
  const inserts = Object.entries(data).flatMap(([table, rows]) =>
    rows.map(
      (row) => `INSERT INTO ${table} (${Object.keys(row).join()}) VALUES (${Object.values(row).map(literal).join()})`,
    ),
  );
  return [schema, ...inserts].join(";\n");
}
