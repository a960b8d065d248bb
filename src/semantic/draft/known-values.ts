// The only values that a draft reads are those in these lists, which tell nothing about anyone.
import { groupBy } from "../../core/group-by.ts";
import { listOf } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import type { Column, Probe, Subject } from "./draft.ts";
import { vocabulary } from "./words.ts";

const MOST_ROWS = 200_000;
const MOST_SPELLINGS = 1_000;

const listed = (words: string) => words.trim().split(/\s+/);

/** A sale in one of these never earned anything. */
export const UNEARNED = listed("void voided cancelled canceled failed declined rejected draft abandoned deleted test");
/** Businesses differ on whether these are revenue. */
export const DISPUTABLE = listed("refunded returned reversed chargeback charged_back disputed pending");
/** An agreement in one of these may be within its dates and yet bring nothing. */
export const DORMANT = listed("trial trialing trialling paused suspended pending incomplete draft");
export const OVER = listed("cancelled canceled churned expired ended terminated inactive");
/** Currencies that have no hundredths, or have thousandths. */
export const WITHOUT_CENTS = listed("jpy krw vnd clp isk pyg ugx xaf xof bhd jod kwd omr tnd");

const OTHER_NAMES = {
  US: ["usa", "u.s.", "u.s.a.", "united states of america"],
  GB: ["uk", "gbr", "great britain"],
  DE: ["deu", "deutschland"],
  NL: ["nld", "the netherlands", "holland"],
  FR: ["fra"],
  CA: ["can"],
  AU: ["aus"],
  AE: ["uae"],
  CZ: ["czech republic"],
  TR: ["turkey"],
};

/** The English name of the country that each spelling, in lower case, stands for. */
function countryNames() {
  const names = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const letters = Array.from("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const others = new Map(Object.entries(OTHER_NAMES));
  return new Map(
    letters
      .flatMap((first) => letters.map((second) => first + second))
      .flatMap((code) => {
        const name = names.of(code);
        return name ? [code, name, ...(others.get(code) ?? [])].map((each) => [each.toLowerCase(), name] as const) : [];
      }),
  );
}

const COUNTRIES = countryNames();

const STATUS = vocabulary("status state");
const COUNTRY = vocabulary("country country_code country_name");
export const CURRENCY = vocabulary("currency currency_code currency_iso_code currency_iso curr");

const isText = ({ type, omission }: Column) => type === "string" && !omission;
const folded = (value: string) => value.trim().toLowerCase();

function listFor({ words }: Column): readonly string[] {
  if (STATUS.ends(words)) return [...UNEARNED, ...DISPUTABLE, ...DORMANT, ...OVER];
  if (CURRENCY.ends(words)) return WITHOUT_CENTS;
  return COUNTRY.ends(words) ? [...COUNTRIES.keys()] : [];
}

export function findKnownValues({ dialect, table, columns }: Subject): Probe[] {
  const { sql } = ENGINES[dialect];
  return columns.filter(isText).flatMap((column): Probe[] => {
    const list = listFor(column).map(sql.quoteText).join(", ");
    if (!list) return [];
    const rows = `SELECT ${sql.cast(column.sql, "text")} AS word FROM ${table.reference} LIMIT ${MOST_ROWS}`;
    return [
      {
        table,
        sql: `SELECT word FROM (SELECT word, count(*) AS times FROM (${rows}) AS counted GROUP BY word) AS words WHERE lower(trim(word)) IN (${list}) ORDER BY times DESC, word LIMIT ${MOST_SPELLINGS}`,
        learn: (found, known) => ({
          ...known,
          knownValues: new Map(known.knownValues).set(
            column.name,
            found.map(([word]) => String(word)),
          ),
        }),
      },
    ];
  });
}

/** Those of a column's values that are in a list, as it spells them. */
export function valuesAmong({ counts }: Subject, column: Column, list: readonly string[]): string[] {
  return (counts?.knownValues?.get(column.name) ?? []).filter((value) => list.includes(folded(value)));
}

/** `void or failed`, for readers. */
export const inWords = (values: readonly string[], conjunction: "and" | "or" = "or") =>
  listOf([...new Set(values.map(folded))], conjunction).replaceAll("_", " ");

/** Columns that say how a row stands: `status` or `order_status`, but not `shipping_status`. */
export function statusesOf({ columns, words: own }: Subject): Column[] {
  const isOwn = (word: string) => own.includes(word) || /^(?:payment|financial|billing)$/.test(word);
  return columns.filter(
    (column) => isText(column) && STATUS.ends(column.words) && column.words.slice(0, -1).every(isOwn),
  );
}

/** For each country that a column spells in several ways, those spellings with the commonest first. */
export function countrySpellings({ counts }: Subject, column: Column): string[][] {
  const values = COUNTRY.ends(column.words) ? (counts?.knownValues?.get(column.name) ?? []) : [];
  return [...groupBy(values, (value) => COUNTRIES.get(folded(value))).values()].filter(({ length }) => length > 1);
}
