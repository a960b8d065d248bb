import { honestStatements } from "../honest.ts";

const EXPRESSIONS = String.raw`intDiv(amount, 2); amount % 2; amount::Decimal(10, 2); toInt32OrNull(note); amount > 0 ? 1 : 0
  CAST(note AS Nullable(String)); [id, amount][1]; (id, note).1; map('k', id)['k']; arrayMap(x -> x + 1, [id])[1]; toYYYYMM(day)
  toStartOfWeek(day, 1); day + INTERVAL 3 DAY; formatDateTime(day, '%Y-%m'); dateDiff('day', day, today()); toLastDayOfMonth(day)
  EXTRACT(YEAR FROM toDate(day)); substring(note FROM length(note)); trim(BOTH ' ' FROM lower(note)); toDate(now(), 'Europe/Berlin')
  note ILIKE '%drop%'; match(note, '\\d+'); 'url(\'x\')'; $$it's$$; 'into outfile'; splitByChar(',', note)[1]; domain(note)
  JSONExtractString(note, 'a'); multiIf(id > 1, 'a', id > 0, 'b', 'c'); format('{} {}', note, note); replace(note, 'a', 'b')
  note IS DISTINCT FROM lower(note); (SELECT argMax(note, amount) FROM item); (SELECT quantileExact(0.9)(amount) FROM item)
  (SELECT sumIf(amount, id > 1) FROM item); (SELECT uniqExact(note) FROM item); (SELECT length(groupArray(id)) FROM item)
  (SELECT count() FILTER (WHERE id > 1) FROM item); (FROM item SELECT max(id)); id IN (1, 2); id GLOBAL IN (SELECT 1); 1e3; 0x1F
  truncate(amount); formatReadableSize(id); nullIf(amount, 0); cutURLParameter(note, 'a'); toTypeName(id); ${"`id`"} + "amount"`;

export const HONEST = [
  ...honestStatements(EXPRESSIONS.split(/; |\n\s*/)),
  "SELECT * EXCEPT (note) FROM item FINAL PREWHERE id > 0 // it's fine",
  "SELECT COLUMNS('id|amount') APPLY (max) FROM item # it's fine",
  "SELECT note, sum(amount) FROM item GROUP BY ALL ORDER BY ALL LIMIT 1 BY note, lower(note)",
  "SELECT id, part, n FROM item ARRAY JOIN splitByChar(',', note) AS part, range(1) AS n",
  "SELECT day FROM item ORDER BY day WITH FILL FROM toDate('2025-01-01') TO toDate('2025-01-03')",
  "SELECT * FROM item a ASOF JOIN item b ON a.id = b.id AND a.day >= b.day",
  "SELECT * FROM numbers(3) AS a, generate_series(1, 2) AS b, values('x Int8', 1) AS c",
  "WITH 2 AS two SELECT two, 1 AS format, 2 AS settings, 3 AS url, 4 AS system, 5 AS file FROM system.one WHERE settings = 2",
  "SELECT name FROM system.columns",
];
