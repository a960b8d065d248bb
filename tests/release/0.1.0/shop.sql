create table customers (id integer primary key, name text not null, country text not null, phone text);
insert into customers values
  (1, 'Alder Works', 'USA', '555-0101'), (2, 'Birch Supply', 'USA', '555-0102'),
  (3, 'Cedar GmbH', 'Germany', '555-0103'), (4, 'Dune SARL', 'France', null);

create table orders (
  id integer primary key,
  customer_id integer not null references customers (id),
  placed_on date not null,
  total numeric(10, 2) not null
);
insert into orders values
  (1, 1, '2025-01-10', 100.00), (2, 1, '2025-02-11', 120.50), (3, 1, '2025-03-12', 80.06),
  (4, 2, '2025-01-20', 110.00), (5, 2, '2025-03-21', 112.50),
  (6, 3, '2025-01-05', 101.32), (7, 3, '2025-02-06', 101.32), (8, 3, '2025-03-07', 101.32),
  (9, 4, '2025-02-14', 19.80), (10, 4, '2025-03-15', 19.80);

-- Every day around today is alike, so that "yesterday" has one answer, even across midnight: 6 refunds, $75.00.
create table refunds (id serial primary key, day date not null, reason text not null, amount numeric(10, 2) not null);
insert into refunds (day, reason, amount)
select current_date + days, case when n <= 4 then 'Late' else 'Broken' end, 12.50
from generate_series(-5, 2) days, generate_series(1, 6) n;
analyze;
