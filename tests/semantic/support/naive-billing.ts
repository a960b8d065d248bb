// Answers specs over billing.model.yml by looping over days and rows, as docs/semantic-layer.md words each measure.
// It shares no code with the planner. NaN stands for null in arithmetic.
import { addDays, addMonths, bucket, localTime, passes, type Setting } from "./naive-rows.ts";
import type { Row, Value } from "./shop-data.ts";

const TODAY = "2025-04-16";
const DAYS = Array.from({ length: 520 }, (_, at) => addDays(TODAY, at - 519));

const DATES: Record<string, string> = {
  payments: "paid_at",
  refunds: "refunded_on",
  stock: "taken_at",
  subscriptions: "started_on",
  seat_log: "changed_at",
  visits: "visited_at",
};

export interface BillingSetting extends Setting {
  /** Null for an admin. */
  readonly regions: readonly string[] | null;
}

const present = (values: Value[]): number[] => values.filter((value) => value !== null && !Number.isNaN(value));
const total = (values: Value[]) => (present(values).length > 0 ? present(values).reduce((a, b) => a + b) : NaN);
const mean = (values: Value[]) => total(values) / present(values).length;
const ratio = (a: number, b: number) => (Math.abs(b) < 1e-9 ? NaN : a / b);
const round = (value: number) => Number(value.toFixed(9));

function percentile(values: Value[], fraction: number): number {
  const sorted = present(values).sort((a, b) => a - b);
  const place = fraction * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)] ?? NaN, sorted[Math.ceil(place)] ?? NaN];
  return below + (above - below) * (place % 1);
}

/** The same day some months on, or that month's last. */
function monthsOn(time: string, months: number): string {
  const moved = addMonths(time, months);
  return addDays(moved, 0) === moved ? moved : addDays(`${addMonths(moved, 1).slice(0, 8)}01${time.slice(10)}`, -1);
}

interface Aggregate {
  readonly table: string;
  readonly kind: "sum" | "count" | "other";
  readonly of: (rows: Row[]) => number;
  readonly takes?: "closing" | "opening" | "average";
  /** Whether a row of one day counts on another, for a measure that accumulates. */
  readonly counts?: (own: string, day: string, setting: Setting) => boolean;
  readonly perAccount?: true;
  readonly currency?: string;
  readonly later?: { readonly months?: number; readonly days?: number };
  readonly converts?: { to: string; page?: string; isWithin: (first: string, then: string) => boolean };
}

const sum = (table: string, column: string) =>
  ({ table, kind: "sum", of: (rows: Row[]) => total(rows.map((row) => row[column])) }) as const;
const count = (table: string, of = (rows: Row[]) => rows.length) => ({ table, kind: "count", of }) as const;
const accounts = (table: string) => count(table, (rows) => new Set(present(rows.map((row) => row.account_id))).size);
const median = (table: string, column: string) =>
  ({
    table,
    kind: "other",
    of: (rows: Row[]) =>
      percentile(
        rows.map((row) => row[column]),
        0.5,
      ),
  }) as const;
const since = (start: (day: string, setting: Setting) => Value) =>
  ({
    takes: "closing",
    counts: (own: string, day: string, setting: Setting) => own >= start(day, setting) && own <= day,
  }) as const;
const hoursBetween = (first: string, then: string) => (Date.parse(`${then}Z`) - Date.parse(`${first}Z`)) / 3_600_000;

const [volume, units, mrr, seats] = [
  sum("payments", "amount"),
  sum("stock", "units"),
  sum("subscriptions", "amount"),
  sum("seat_log", "seats"),
];
const lastWeek = since((day) => addDays(day, -6));

const AGGREGATES: Record<string, Aggregate> = {
  Payments: count("payments"),
  Volume: volume,
  Payers: accounts("payments"),
  Paid: { ...volume, currency: "currency" },
  Refunded: { ...sum("refunds", "amount"), currency: "code" },
  "Median Payment": median("payments", "amount"),
  "Large Payment": {
    table: "payments",
    kind: "other",
    of: (rows) =>
      percentile(
        rows.map(({ amount }) => (amount > 1 ? amount : null)),
        0.9,
      ) / 2,
  },
  "Lifetime Volume": { ...volume, ...since(() => "") },
  "Weekly Payers": { ...accounts("payments"), ...lastWeek },
  "Usual Weekly Payers": { ...accounts("payments"), ...lastWeek, takes: "average" },
  "Trailing Median": { ...median("payments", "amount"), ...since((day) => monthsOn(addDays(day, 1), -2)) },
  "Record Payment": {
    table: "payments",
    kind: "other",
    of: (rows) => present(rows.map(({ amount }) => amount)).sort((a, b) => b - a)[0] ?? NaN,
    ...since((day, setting) => bucket(day, "truncate quarter", setting)),
    takes: "average",
  },
  "Volume A Week Ago": { ...volume, ...since(() => ""), later: { days: 7 } },
  "Month So Far": { ...volume, ...since((day) => `${day.slice(0, 8)}01`) },
  "Week Opening": {
    ...count("payments"),
    ...since((day, setting) => bucket(day, "truncate week", setting)),
    takes: "opening",
  },
  "First Day Volume": { ...volume, takes: "closing", counts: (own, day) => own === `${day.slice(0, 8)}01` },
  "Earlier Volume": { ...volume, later: { months: 1 } },
  "Payers Before": { ...accounts("payments"), later: { days: 14 } },
  "On Hand": { ...units, takes: "closing" },
  "Opening Stock": { ...units, takes: "opening" },
  "Average Stock": { ...units, takes: "average" },
  Holders: { ...count("stock", (rows) => rows.filter((row) => row.units > 2).length), takes: "closing" },
  "Typical Holding": { ...median("stock", "units"), takes: "average" },
  "Last Counted": { ...units, takes: "closing", perAccount: true },
  "Stock Before": { ...units, takes: "closing", later: { months: 1 } },
  Starts: count("subscriptions"),
  MRR: { ...mrr, takes: "closing" },
  "Opening MRR": { ...mrr, takes: "opening" },
  "Average MRR": { ...mrr, takes: "average" },
  Subscribers: { ...accounts("subscriptions"), takes: "closing" },
  "Billed MRR": { ...mrr, takes: "closing", currency: "currency" },
  "Earlier MRR": { ...mrr, takes: "closing", later: { months: 1 } },
  Seats: { ...seats, takes: "closing" },
  "Average Seats": { ...seats, takes: "average" },
  Visits: count("visits"),
  Conversions: { ...count("visits"), converts: { to: "payments", isWithin: (a, b) => hoursBetween(a, b) < 7 * 24 } },
  "Quick Volume": {
    ...sum("visits", "amount"),
    converts: { to: "payments", isWithin: (a, b) => hoursBetween(a, b) < 36 },
  },
  Returns: { ...count("visits"), converts: { to: "visits", page: "trial", isWithin: (a, b) => a > monthsOn(b, -1) } },
  Regrets: { ...count("visits"), converts: { to: "refunds", isWithin: (a, b) => b < addDays(a, 3) } },
};

const FORMULAS: Record<string, [parts: string[], compute: (a: number, b: number) => number]> = {
  Growth: [["Volume", "Earlier Volume"], (a, b) => a - b],
  "MRR Change": [["MRR", "Earlier MRR"], (a, b) => a - b],
  Net: [["Paid", "Refunded"], (a, b) => a - (b || 0)],
  Turnover: [["Volume", "Average Stock"], ratio],
  "Conversion Rate": [["Conversions", "Visits"], ratio],
};

const partsOf = (measure: string) => FORMULAS[measure]?.[0] ?? [measure];
const aggregatesOf = (measure: string) => partsOf(measure).map((name) => AGGREGATES[name] as Aggregate);

function compute(measure: string, part: (name: string) => number): number {
  const [a = NaN, b = NaN] = partsOf(measure).map(part);
  return FORMULAS[measure]?.[1](a, b) ?? a;
}

/** A table's rows after every `where` and policy, each with its account, its local `time` and its `day`. */
function rowsOf({ data, regions, timeZone }: BillingSetting, table: string): Row[] {
  return (data[table] ?? [])
    .map((row): Row => {
      const stored = row[DATES[table] ?? ""];
      const time = stored?.length > 10 ? localTime(stored, timeZone) : stored;
      return {
        ...row,
        time,
        day: time && time.slice(0, 10),
        account: data.accounts?.find(({ id }) => id === row.account_id),
      };
    })
    .filter((row) => row.units !== 13 && row.seats !== 13 && !row.account?.is_test)
    .filter((row) => !regions || regions.includes(row.account?.region));
}

/** Each later event, with the time and the account of the latest visit that it follows. */
function converted(setting: BillingSetting, { to, page, isWithin }: NonNullable<Aggregate["converts"]>): Row[] {
  const moment = (row: Row) => (to === "refunds" ? row.day : row.time);
  const visits = rowsOf(setting, "visits").filter((visit) => visit.time && (!page || visit.page === page));
  return rowsOf(setting, to).flatMap((event) => {
    const [latest] = visits
      .filter((visit) => event.time && visit.account_id && visit.account_id === event.account_id)
      .filter((visit) => (to !== "visits" || visit.id !== event.id) && moment(visit) <= event.time)
      .filter((visit) => isWithin(moment(visit), event.time))
      .sort((a, b) => moment(b).localeCompare(moment(a)) || b.id - a.id);
    return latest ? [{ ...event, day: latest.day }] : [];
  });
}

function liveOn(setting: Setting, { table, counts }: Aggregate, rows: Row[], day: string): Row[] {
  const begun = rows.filter((row) => row.day && row.day <= day);
  if (counts) return begun.filter((row) => counts(row.day, day, setting));
  if (table === "stock") return begun.filter((row) => row.day === day);
  if (table === "subscriptions") return begun.filter((row) => !row.ended_on || row.ended_on > day);
  const isLater = (a: Row, b: Row) => a.time > b.time || (a.time === b.time && a.id > b.id);
  return begun.filter((row) => !begun.some((other) => other.account_id === row.account_id && isLater(other, row)));
}

interface Question {
  /** Names of dimensions. */
  readonly groups: string[];
  /** Of Metric Time, such as `truncate month`. It is the last of a key. */
  readonly unit: string | null;
  readonly measures: string[];
  readonly dates: Row[];
  readonly keeps: (values: Row) => boolean;
  /** Moves each date before the filter sees it, and moves the filter's start. */
  readonly move?: (day: string) => string;
  readonly earliest?: (day: string) => string;
}

function evaluate(
  setting: BillingSetting,
  aggregate: Aggregate,
  { groups, unit, dates, keeps, move, earliest }: Question,
) {
  const { table, later, converts, currency, kind, counts, perAccount } = aggregate;
  const own = rowsOf(setting, table);
  const rows = converts ? converted(setting, converts) : own;
  const hasPeriod = unit !== null || dates.length > 0;
  const takes = aggregate.takes && (hasPeriod ? aggregate.takes : "closing");

  const onwards = (day: string) => (later?.months ? addMonths(day, later.months) : addDays(day, later?.days ?? 0));
  const shown = (day: string) => (later?.months ? monthsOn(day, later.months) : onwards(day));
  const periodOf = (day: string | null) => (unit ? [day && bucket(shown(day), unit, setting)] : []);
  const isAsked = (day: string | null) => {
    const moved = day && (move ?? String)(onwards(day));
    if (!dates.every((filter) => passes(moved && `${moved}T00:00:00`, filter, earliest))) return false;
    if (!later || !unit || unit === "extract month") return true;
    const exists = day && (!unit.includes("day") || shown(day) === onwards(day));
    return unit.startsWith("extract") ? exists || (!day && !later.months) : exists && String(periodOf(day)) <= TODAY;
  };
  const membersOf = (row: Row): string[] => {
    const labels = (setting.data.labels ?? []).filter((label) => label.account_id === row.account?.id);
    const values = (labels.length > 0 ? labels : [{ label: null }]).map(({ label }): Row => ({
      Region: row.account?.region ?? null,
      Tier: row.account?.tier ?? null,
      Label: label,
      Currency: row[currency ?? ""],
    }));
    return [...new Set(values.filter(keeps).map((each) => JSON.stringify(groups.map((name) => each[name]))))];
  };

  // For each key, the rows of each date. Anything but a balance has them all under one.
  const found = new Map<string, Map<string, Row[]>>();
  const add = (row: Row, day: string | null, date: string) => {
    for (const members of membersOf(row)) {
      const key = JSON.stringify([...JSON.parse(members), ...periodOf(day)]);
      const byDate = found.get(key) ?? new Map<string, Row[]>();
      found.set(key, byDate.set(date, [...(byDate.get(date) ?? []), row]));
    }
  };
  const stored: string[] = [...new Set(own.flatMap((row) => row.day ?? []))].sort((a, b) => a.localeCompare(b));
  const first = stored[0] ?? "9999";
  const last = table === "subscriptions" && takes ? TODAY : (stored.at(-1) ?? "");
  const taken = new Map<string, string[]>();
  if (takes) {
    const hasStart = dates.some(({ predicate }) => predicate !== "less_than");
    const isInFirstPeriod = (day: string) =>
      unit?.startsWith("truncate") && String(periodOf(day)) === String(periodOf(first));
    const calendar = hasPeriod
      ? DAYS.filter((day) => hasStart || day >= first || (stored[0] && isInFirstPeriod(day)))
      : [TODAY];
    const days = (table === "stock" ? stored.filter((day) => day <= TODAY) : calendar).filter(isAsked);
    const periods = days.map((day) => JSON.stringify(periodOf(day)));
    for (const period of new Set(periods)) {
      const all = days.filter((_, at) => periods[at] === period);
      const chosen = { closing: all.slice(-1), opening: all.slice(0, 1), average: all }[takes];
      taken.set(period, chosen);
      const isAccountsLast = (row: Row) =>
        !rows.some((other) => other.account_id === row.account_id && all.includes(other.day) && other.day > row.day);
      if (perAccount)
        for (const row of rows.filter((each) => all.includes(each.day)).filter(isAccountsLast)) add(row, row.day, "");
      else for (const day of chosen) for (const row of liveOn(setting, aggregate, rows, day)) add(row, day, day);
    }
  } else for (const row of rows.filter(({ day }) => isAsked(day))) add(row, row.day, "");

  const range = unit
    ? DAYS.filter((day) => day >= first && day <= last && isAsked(day)).map((day) => periodOf(day)[0])
    : [];
  const datesOf = (key: Value[]) => taken.get(JSON.stringify(unit ? key.slice(-1) : [])) ?? [];
  function value(key: Value[]): number {
    const values = [...(found.get(JSON.stringify(key))?.values() ?? [])].map(aggregate.of);
    const mixed = kind === "other" ? mean(values) : total(values) / (takes === "average" ? datesOf(key).length : 1);
    if (!Number.isNaN(mixed) || kind === "other") return mixed;
    if (kind === "count" && (!takes || (key.length === 0 && datesOf(key).length > 0))) return 0;
    return (!takes || counts) && unit && range.includes(key.at(-1)) ? 0 : NaN;
  }
  const dateOf = (key: Value[]) => (takes === "average" || perAccount ? null : (datesOf(key)[0] ?? null));
  return { keys: [...found.keys()].map((key): Value[] => JSON.parse(key)), range, value, dateOf };
}

function group(setting: BillingSetting, question: Question) {
  const names = [...new Set(question.measures.flatMap(partsOf))];
  const parts = new Map(names.map((name) => [name, evaluate(setting, AGGREGATES[name] as Aggregate, question)]));
  const found = [...parts.values()].flatMap(({ keys }) => keys);
  const series = question.groups.length > 0 ? found.map((key) => key.slice(0, question.groups.length)) : [[]];
  const empty = [...parts.values()].flatMap(({ range }) =>
    range.flatMap((period) => series.map((each) => [...each, period])),
  );
  const all = question.groups.length > 0 || question.unit ? [...found, ...empty] : [[]];
  const keys = new Set(all.map((key) => JSON.stringify(key)));
  const has = (key: Value[]) => keys.has(JSON.stringify(key));
  const part = (name: string, key: Value[]) => {
    const { kind, takes } = AGGREGATES[name] as Aggregate;
    return has(key) ? (parts.get(name)?.value(key) ?? NaN) : kind === "count" && !takes ? 0 : NaN;
  };
  return {
    keys: [...keys].map((key): Value[] => JSON.parse(key)),
    has,
    part,
    value: (measure: string, key: Value[]) => compute(measure, (name) => part(name, key)),
    dateOf: (measure: string, key: Value[]) => parts.get(partsOf(measure)[0] ?? "")?.dateOf(key) ?? null,
  };
}

function decorate(
  setting: BillingSetting,
  question: Question,
  unranked: Question["keeps"],
  { field, decorators: [decorator] }: Row,
) {
  const main = group(setting, question);
  const alone = { ...question, measures: [field] };
  const isBalance = aggregatesOf(field).some(({ takes }) => takes);
  const currency = question.groups.indexOf("Currency");
  const currencyOf = (key: Value[]) => (currency < 0 ? [] : [key[currency]]);
  if (decorator.type === "contribute") {
    const unit = isBalance ? question.unit : null;
    const whole = group(setting, { ...alone, groups: currency < 0 ? [] : ["Currency"], unit, keeps: unranked });
    return (key: Value[]) =>
      ratio(main.value(field, key), whole.value(field, [...currencyOf(key), ...(unit ? key.slice(-1) : [])]));
  }
  if (decorator.function === "rank") {
    const all = main.keys.map((key) => ({ currency: String(currencyOf(key)), value: round(main.value(field, key)) }));
    return (key: Value[]) => {
      const own = round(main.value(field, key));
      return Number.isNaN(own)
        ? NaN
        : 1 + all.filter((other) => other.currency === String(currencyOf(key)) && other.value > own).length;
    };
  }
  const back = (key: Value[], months: number) => key.with(-1, addMonths(key.at(-1), -months));
  if (decorator.type === "temporalize") {
    const earlier = group(setting, { ...alone, move: (day) => addMonths(day, 1) });
    return (key: Value[]) => {
      const then = key.at(-1) ? earlier.value(field, back(key, 1)) : NaN;
      return decorator.percent_change ? ratio(main.value(field, key) - then, Math.abs(then)) : then;
    };
  }
  const longer = group(setting, {
    ...question,
    earliest: (day) => addMonths(`${day.slice(0, 8)}01`, 1 - decorator.size),
  });
  return (key: Value[]) => {
    if (!key.at(-1) || !longer.has(key)) return NaN;
    const window = Array.from({ length: decorator.size }, (_, months) => back(key, months));
    return mean(
      window.map((each) =>
        compute(field, (name) => (isBalance ? longer.part(name, each) : longer.part(name, each) || 0)),
      ),
    );
  };
}

/** The rows in no order, each as its dimensions, its currency, its period, its figures and the first one's date. */
export function naiveBillingAnswer(setting: BillingSetting, { projections, filters }: Row): Value[][] {
  const figures: Row[] = projections.filter(({ alias }: Row) => alias);
  const [time] = projections.find(({ field }: Row) => field === "Metric Time")?.decorators ?? [];
  const isMoney = aggregatesOf(figures[0]?.field).some(({ currency }) => currency);
  const named: string[] = projections.flatMap(({ field, alias }: Row) =>
    alias || field === "Metric Time" ? [] : field,
  );
  const ranking = filters.find(({ predicate }: Row) => predicate === "top_n");
  const plain: Row[] = filters.filter((filter: Row) => filter !== ranking && filter.field !== "Metric Time");
  const unranked = (values: Row) => plain.every((filter) => passes(values[filter.field], filter));
  let question: Question = {
    groups: isMoney ? [...named, "Currency"] : named,
    unit: time ? `${time.type} ${time.grain ?? time.extract}` : null,
    measures: figures.map(({ field }) => field),
    dates: filters.filter(({ field }: Row) => field === "Metric Time"),
    keeps: unranked,
  };
  if (ranking) {
    const groups = isMoney ? [ranking.field, "Currency"] : [ranking.field];
    const { keys, value } = group(setting, { ...question, groups, unit: null, measures: [ranking.top_n_measure] });
    const size = (key: Value[]) => present([round(value(ranking.top_n_measure, key))])[0] ?? -Infinity;
    const beats = (a: Value[], b: Value[]) =>
      size(a) === size(b) ? a[0] !== null && (b[0] === null || a[0] < b[0]) : size(a) > size(b);
    const best = keys.filter(
      (key) => keys.filter((other) => other[1] === key[1] && beats(other, key)).length < ranking.value,
    );
    const keeps = (values: Row) =>
      unranked(values) && best.some((key) => groups.every((name, at) => values[name] === key[at]));
    question = { ...question, keeps };
  }
  const main = group(setting, question);
  const cells = figures.map((figure) =>
    figure.decorators ? decorate(setting, question, unranked, figure) : (key: Value[]) => main.value(figure.field, key),
  );
  return main.keys.map((key) => [
    ...key,
    ...cells.map((cell) => present([cell(key)])[0] ?? null),
    main.dateOf(figures[0]?.field, key),
  ]);
}
