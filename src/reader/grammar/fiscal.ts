import { type FiscalGrain, formatFiscal } from "../../core/fiscal-year.ts";
import { after, before, either, interpret, map, meanings, type Parser, say, sequence, word } from "./combinators.ts";
import { count, digitYear, isYear } from "./mentions.ts";

const FISCAL = "(fiscal|financial)";

/** With no fiscal year in the settings these words mean nothing, or are left to a field that has them in its name. */
function ifSet<Value>(parser: Parser<Value>): Parser<Value> {
  return (input, at) => (input.calendar.fiscalYear ? parser(input, at) : []);
}

export const fiscalUnit = ifSet(
  meanings<FiscalGrain>({ [`${FISCAL} quarter`]: "quarter", [`${FISCAL} year|fy`]: "year" }),
);

export const fiscalUnits = ifSet(
  meanings<FiscalGrain>({ [`${FISCAL} quarters`]: "quarter", [`${FISCAL} years`]: "year" }),
);

const inFull = (digits: string | undefined) =>
  digits?.length === 2 ? `FY20${digits}` : digits && isYear(digits) ? `FY${digits}` : null;

const bareYear = map(digitYear, (year) => `FY${year}`);

const namedYear = either(
  word((key) => inFull(/^fy(\d+)$/.exec(key)?.[1])),
  after(
    "fy",
    word((key) => inFull(/^\d+$/.exec(key)?.[0])),
  ),
  after(`${FISCAL} [year]`, bareYear),
);

const recentYear = interpret(
  meanings({ [`this (${FISCAL} year|fy)`]: 0, [`last (${FISCAL} year|fy)`]: 1 }),
  (years, { calendar: { now, fiscalYear } }) =>
    fiscalYear ? [formatFiscal(now.minus({ years }), "'FY'yyyy", fiscalYear)] : [],
);

/** `FY2025` or `FY2025-Q1`. */
export function fixedFiscal(quarter: Parser<string>): Parser<string> {
  const yearLast = (parts: readonly string[]) => parts.toReversed().join("-");
  return ifSet(
    either(
      namedYear,
      map(sequence(namedYear, quarter), (parts) => parts.join("-")),
      map(sequence(after(`[${FISCAL}]`, quarter), after("[of|in|,]", either(namedYear, recentYear))), yearLast),
      map(sequence(after(FISCAL, quarter), after("[of|in|,]", bareYear)), yearLast),
    ),
  );
}

export const relativeFiscal = ifSet(
  either<string>(
    map(after("this|[the] current", fiscalUnit), (unit) => `this_fiscal_${unit}`),
    map(after("[the] last [full|whole|complete]", fiscalUnit), (unit) => `last_fiscal_${unit}`),
    map(
      sequence(after("[the] (last|past)", count), either(fiscalUnit, fiscalUnits)),
      ([number, unit]) => `last_${number}_fiscal_${unit}s`,
    ),
    map(before(after("[this|the]", fiscalUnit), "to date"), (unit) => `fiscal_${unit}_to_date`),
    map(say(`fytd|${FISCAL} ytd`), () => "fiscal_year_to_date"),
    map(say(`fqtd|${FISCAL} qtd`), () => "fiscal_quarter_to_date"),
  ),
);
