import { modelOf } from "../support/engines.ts";

/** Of 1,111 invoiced, 1,000 is a test account's, 100 is void and 10 has no account. */
export const FIRM_SQL = `
  create table accounts (id integer primary key, name text, is_test boolean, deleted_at date, status text);
  create table invoices (id integer primary key, account_id integer, status text, amount integer, day date);
  create table lines (id integer primary key, invoice_id integer, "Net Amount" integer);
  create table tickets (id integer primary key, org_id integer, status text, day date);
  create table stock (day date, warehouse text, units integer, price integer, received integer);
  create table headcount (month date, department text, heads integer);
  create table subscriptions (id integer primary key, started_on date, ended_on date, mrr integer, currency text);
  create table seat_changes (team text, at date, seats integer);
  create table payments (id integer primary key, account_id integer, paid integer, currency text, to_usd_rate real);
  create table people (id integer primary key, is_staff boolean);
  insert into accounts values (1, 'Real', false, null, 'a'), (2, 'Test', true, null, 'a');
  insert into invoices values (1, 1, 'paid', 1, '2025-01-05'), (2, 1, 'void', 100, '2025-01-06'),
    (3, 2, 'paid', 1000, '2025-02-01'), (4, null, 'paid', 10, '2025-02-02');
  insert into lines values (1, 1, 3), (2, 1, 4), (3, 2, 50), (4, 3, 500)`;

const FIRM_MODEL = `
tables:
  account:
    table: accounts
    key: [id]
    where: not is_test and deleted_at is null
    where_label: without test and deleted accounts
    dimensions: { Account: { sql: name }, Initial: { sql: "substr(name, 1, 1)" } }
  invoices:
    key: [id]
    where: status <> 'void'
    measures: { Revenue: { agg: sum, sql: amount, scale: 0.01, description: What was invoiced. } }
  lines: { key: [id] }
  tickets: { key: [id] }
  billed:
    sql: |
      with totals as (select account_id, sum(amount) as total from invoices group by 1) -- void ones too
      select * from totals
    key: [account_id]
    measures: { Billed: { agg: sum, sql: total } }
  stock:
    time: Stock Day
    dimensions: { Stock Day: { sql: day, type: date } }
    measures:
      On Hand: { agg: sum, sql: units, balance: closing }
      Empty Shelves: { agg: count, where: units = 0, balance: closing }
      Received: { agg: sum, sql: received }
      First Stock: { agg: sum, sql: units, where: received = units }
  headcount:
    time: Headcount Month
    dimensions: { Headcount Month: { sql: month, type: date } }
    measures: { Headcount: { agg: sum, sql: heads, balance: closing } }
  subscriptions:
    span: { from: started_on, until: ended_on }
    measures: { MRR: { agg: sum, sql: "mrr * case currency when 'EUR' then 1.1 else 1 end", balance: closing } }
  seat_changes:
    time: Change Date
    key: [team, at]
    changes: { per: [team] }
    dimensions: { Change Date: { sql: at, type: date } }
    measures: { Seats: { agg: sum, sql: seats, balance: closing } }
  payments:
    key: [id]
    measures: { Paid: { agg: sum, sql: paid, currency_column: currency } }
  staff: { table: people, where: is_staff }
  person: { table: people }
joins:
  - { from: invoices.account_id, to: account.id }
  - { from: lines.invoice_id, to: invoices.id }
  - { from: tickets.org_id, to: account.id }
  - { from: billed.account_id, to: account.id }
`;

export const FIRM = modelOf(FIRM_MODEL);
