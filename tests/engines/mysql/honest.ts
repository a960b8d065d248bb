import { honestStatements } from "../honest.ts";

export const ITEM =
  "CREATE TABLE item (id int PRIMARY KEY, note text, amount decimal(8, 2), day date, `into` int, 1st int)";

const EXPRESSIONS = String.raw`
  amount--1 ¦ amount DIV 2 ¦ amount MOD 2 ¦ .5 * amount ¦ 1e3 ¦ 0x1F ¦ b'01' ¦ x'6869' ¦ id <=> NULL ¦ !id ¦ id << 2 ¦ 1st
  item.1st ¦ item.into ¦ 'it\'s; DROP' ¦ "say ""into""" ¦ '/*! no */' ¦ '@a || ?' ¦ N'é' ¦ _utf8mb4'é' ¦ 'a' 'b' ¦ '#'
  REPLACE(note, 'a', 'b') ¦ INSERT(note, 1, 1, 'x') ¦ TRUNCATE(amount, 1) ¦ CONCAT_WS(', ', note, id) ¦ IF(id > 1, 1, 0)
  IFNULL(note, 'sleep(1)') ¦ SUBSTRING(note FROM 1 FOR 2) ¦ TRIM(LEADING '0' FROM note) ¦ note REGEXP '^\\d+$'
  note LIKE 'a\_%' ¦ CONVERT(note USING utf8mb4) COLLATE utf8mb4_bin ¦ CAST(amount AS SIGNED) ¦ FIELD(note, 'a', 'b')
  DATE_FORMAT(day, '%Y-%m') ¦ day + INTERVAL 1 MONTH ¦ DATE_SUB(CURDATE(), INTERVAL 7 DAY) ¦ LAST_DAY(day) ¦ YEARWEEK(day, 3)
  TIMESTAMPDIFF(DAY, day, NOW()) ¦ EXTRACT(YEAR_MONTH FROM day) ¦ CONVERT_TZ(day, '+00:00', '+01:00') ¦ UNIX_TIMESTAMP(day)
  STR_TO_DATE('1.2.2025', '%d.%m.%Y') ¦ JSON_EXTRACT('{"a": 1}', '$.a') ¦ CASE id WHEN 1 THEN 'update' END
  (SELECT GROUP_CONCAT(DISTINCT note ORDER BY note SEPARATOR '; ') FROM item) ¦ (SELECT SUM(id > 1) FROM item)
  (SELECT RANK() OVER w FROM item WINDOW w AS (ORDER BY id) LIMIT 0, 1) ¦ (SELECT id FROM item USE INDEX (PRIMARY) LIMIT 1)
  (SELECT COUNT(*) FROM information_schema.tables) ¦ EXISTS (SELECT id FROM item GROUP BY id WITH ROLLUP)`;

/** They run on both servers. */
export const HONEST = honestStatements([...EXPRESSIONS.trim().split(/ ¦ |\n +/), "`into` # delete\n"]).map((sql) =>
  sql.replaceAll('"update"', "`update`"),
);
