// Rows for billing.model.yml, and specs over it.
import { addDays } from "./naive-rows.ts";
import { type Data, type Dice, dice, type Row, scriptOf } from "./shop-data.ts";
import { by, decorated, fields, moving, part, top, versus, where } from "./specs.ts";

export const REGIONS = ["east", "north", "west"];

/** Around month ends and a change of the clocks. February is nearly empty, and the last lie after today, 16 April. */
const STARTS = ["2024-11-27", "2024-12-28", "2025-01-10", "2025-01-27", "2025-03-01", "2025-03-27", "2025-04-13"];

const someDay = (roll: Dice) => addDays(roll.pick(STARTS), roll.between(0, 5));
const someTime = (roll: Dice) => `${someDay(roll)} ${roll.pick(["00:00:00", "00:00:00", "12:00:00", "23:30:00"])}`;

export function billingData(seed: number): Data {
  const roll = dice(seed);
  const { between, pick, orNull, chance } = roll;
  const rows = (count: number, make: () => Row) =>
    Array.from({ length: count }, (_, at) => ({ id: at + 1, ...make() }));
  const owned = (count: number, make: () => Row) =>
    rows(count, () => ({ account_id: orNull(between(1, 9)), ...make() }));
  const amount = () => orNull(pick([0.1, 0.2, 5, 5, 19.9, 250]));
  const currency = () => orNull(pick(["USD", "USD", "EUR", "JPY"]));
  const accounts = rows(8, () => ({ region: orNull(pick(REGIONS)), tier: orNull(between(1, 2)) }));
  const snapshots = [...new Set(roll.some(14, 14, () => someDay(roll)))];
  return {
    accounts: accounts.map((account) => ({ ...account, is_test: account.id === 4 })),
    labels: accounts.flatMap(({ id }) =>
      ["big", "new", "vip"].filter(() => chance(0.5)).map((label) => ({ account_id: id, label })),
    ),
    payments: owned(70, () => ({ paid_at: orNull(someTime(roll)), amount: amount(), currency: currency() })),
    refunds: owned(20, () => ({ refunded_on: orNull(someDay(roll)), amount: amount(), code: currency() })),
    stock: snapshots.flatMap((day) =>
      accounts
        .filter(() => chance(0.45))
        .map(({ id }) => ({ account_id: id, taken_at: `${day} 12:0${id}:00`, units: pick([0, 2, 5, 13, 40]) })),
    ),
    subscriptions: owned(24, () => {
      const [first, last] = [someDay(roll), someDay(roll)].sort();
      return { started_on: orNull(first), ended_on: chance(0.4) ? null : last, amount: amount(), currency: currency() };
    }),
    seat_log: owned(30, () => ({ changed_at: orNull(someTime(roll)), seats: pick([0, 3, 8, 13]) })),
    visits: owned(70, () => ({ visited_at: orNull(someTime(roll)), page: pick(["home", "trial"]) })),
  };
}

const SCHEMA = `
  CREATE TABLE accounts (id integer, region text, tier integer, is_test boolean);
  CREATE TABLE labels (account_id integer, label text);
  CREATE TABLE payments (id integer, account_id integer, paid_at timestamp, amount numeric(8, 2), currency text);
  CREATE TABLE refunds (id integer, account_id integer, refunded_on date, amount numeric(8, 2), code text);
  CREATE TABLE stock (account_id integer, taken_at timestamp, units integer);
  CREATE TABLE subscriptions (id integer, account_id integer, started_on date, ended_on date, amount numeric(8, 2), currency text);
  CREATE TABLE seat_log (id integer, account_id integer, changed_at timestamp, seats integer);
  CREATE TABLE visits (id integer, account_id integer, visited_at timestamp, page text)`;

export const billingScript = (data: Data) => scriptOf(SCHEMA, data);

const TIME = "Metric Time";
const FLOWS = ["Payments", "Volume", "Payers", "Starts", "Conversions", "Quick Volume", "Returns", "Regrets"];
const BALANCES = ["On Hand", "Opening Stock", "Average Stock", "Holders", "Last Counted", "Seats", "Average Seats"];
const SPANS = ["MRR", "Opening MRR", "Average MRR", "Subscribers"];
const ACCUMULATED = ["Lifetime Volume", "Weekly Payers", "Usual Weekly Payers", "Month So Far", "Week Opening"];
const TOTALS = [...FLOWS, ...BALANCES, ...SPANS, ...ACCUMULATED, "First Day Volume"];
const OTHERS = [
  "Median Payment",
  "Large Payment",
  "Trailing Median",
  "Record Payment",
  "Typical Holding",
  "Turnover",
  "Conversion Rate",
];
const EARLIER = ["Growth", "Volume A Week Ago", "Payers Before", "Stock Before", "MRR Change"];
const MONEY = ["Paid", "Refunded", "Net", "Billed MRR"];

export const BILLING_MEASURES = [...TOTALS, ...OTHERS, ...EARLIER, ...MONEY];

/** A spec that the planner must accept, with `lead` as its first measure. */
export function randomBillingSpec(roll: Dice, lead: string): Row {
  const { pick, chance, some, between } = roll;
  const isMoney = MONEY.includes(lead);
  const grain = chance(0.6) ? pick(["day", "week", "month", "month", "quarter", "year"]) : null;
  const dates = grain ? [by(TIME, grain)] : chance(0.2) ? [part(TIME, pick(["day_of_week", "month"]))] : [];
  const named = fields(...new Set(some(0, grain === "day" ? 1 : 2, () => pick(["Region", "Tier", "Label"]))));

  const [first, last] = [someDay(roll), someDay(roll)].sort();
  const bounded = [where(TIME, "between", first, last), where(TIME, "in_period", pick(["2025", "2025-02", "2025-03"]))];
  const open = [where(TIME, pick(["less_than", "greater_than"]), first), where(TIME, "in_list", [first, last])];
  const needsPeriod = EARLIER.includes(lead) && dates.length === 0;
  const filters: Row[] = needsPeriod ? [pick(bounded)] : chance(0.55) ? [pick([...bounded, ...open])] : [];
  const pool = isMoney ? MONEY : [...TOTALS, ...OTHERS, ...(dates.length > 0 ? EARLIER : [])];
  const totals = isMoney ? MONEY : TOTALS;
  const figures: Row[] = fields(lead, ...some(0, 2, () => pick(pool)));

  if (named.length > 0 && chance(0.25)) figures.push(decorated(pick(totals), "contribute"));
  if (chance(0.12)) figures.push(decorated(pick(pool), "window", { function: "rank" }));
  if (grain === "month" && chance(0.4))
    figures.push(chance(0.5) ? versus(pick(totals), "month", chance(0.5)) : moving(pick(totals), "avg", between(2, 3)));
  if (chance(0.3))
    filters.push(pick([where("Region", "does_not_equal", pick(REGIONS)), where("Label", "equals", "vip")]));
  if (named[0] && chance(0.2)) filters.push(top(between(1, 2), named[0].field, pick(totals)));
  return {
    projections: [...named, ...dates, ...figures.map((figure, at) => ({ ...figure, alias: `f${at}` }))],
    filters,
  };
}
