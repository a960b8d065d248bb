import { listOf } from "../../core/text.ts";
import type { Column, Doubt, DraftMeasure, Entry, Layout, Subject } from "./draft.ts";
import { CURRENCY, valuesAmong, WITHOUT_CENTS } from "./known-values.ts";
import { headerOf } from "./read-subjects.ts";
import { phraseOf, plural, vocabulary, type Words } from "./words.ts";

const CODES = vocabulary("usd eur gbp cad aud chf jpy cny inr brl mxn sek nok dkk nzd pln sgd");
const CONVERTED = vocabulary("base home reporting converted normalized normalised functional");

/** `USD` for `amount_usd`. */
export const currencyNamedIn = (words: Words) => words.find((word) => CODES.isAllOf([word]))?.toUpperCase();

const currenciesOf = ({ columns }: Subject) =>
  columns.filter(({ type, words, omission }) => type === "string" && !omission && CURRENCY.ends(words));

const isAlwaysOne = ({ counts }: Subject, column: Column) => counts?.complete && (column.counts?.distinct ?? 0) <= 1;

/** `fee_currency` for `fee_amount`, and otherwise the plainest. */
export function ownCurrency(subject: Subject, amount: Words): Column | undefined {
  const qualifiers = ({ words }: Column) => words.filter((word) => !/^(?:currency|curr|code|iso)$/.test(word));
  const all = currenciesOf(subject).sort((a, b) => qualifiers(a).length - qualifiers(b).length);
  const paired = all.find((column) => qualifiers(column).some((word) => amount.includes(word)));
  return paired ?? (CONVERTED.isIn(amount) ? undefined : all.find((column) => !CONVERTED.isIn(column.words)));
}

const parentsOf = (entry: Entry, { joins }: Layout) => joins.filter(({ from }) => from === entry).map(({ to }) => to);

/** In the row itself, in a table of currencies that it points to, or else likewise in the sale of which it is a line. */
function placeOf(entry: Entry, amount: Words, layout: Layout): DraftMeasure["currency"] {
  const own = ownCurrency(entry.subject, amount);
  if (own || CONVERTED.isIn(amount)) return own && { entry, column: own };
  for (const parent of parentsOf(entry, layout).filter(({ subject }) => phraseOf(subject.words) === "currency")) {
    const texts = parent.subject.columns.filter(
      ({ type, omission, isNested }) => type === "string" && !omission && !isNested,
    );
    const column = texts.find(({ words }) => /code|iso/.test(phraseOf(words))) ?? texts[0];
    if (column) return { entry: parent, column };
  }
  const header = headerOf(entry.subject, layout);
  const above = header && placeOf(header, [], layout);
  return above?.column.isNested || (above?.entry !== header && above?.entry.isTangled) ? undefined : above;
}

/** Payment systems keep an integer of cents beside a currency, under a name as plain as `amount`. */
function doubtsOnUnit({ table }: Subject, { name, words }: Column): Doubt[] {
  const type = table.columns.find((column) => column.name === name)?.type ?? "";
  if (table.isFile || !/int/i.test(type)) return [];
  const caution = `The ${phraseOf(words)} is stored as a whole number. If that is in cents, this is 100 times too high.`;
  return [{ caution, remedy: `if ${name} is in cents, add \`scale: 0.01\`` }];
}

/** An amount of money with its currency, so that two currencies are never added without a word. */
export function inItsCurrency(measure: DraftMeasure, layout: Layout): DraftMeasure {
  const { entry, column: amount, body, doubts = [] } = measure;
  if (!amount || body.format !== "currency") return measure;
  const fixed = (amount.format?.style === "currency" && amount.format.currency) || currencyNamedIn(amount.words);
  if (fixed) return { ...measure, body: { ...body, currency: fixed } };

  const place = placeOf(entry, amount.words, layout);
  if (place) {
    const odd = body.scale ? valuesAmong(place.entry.subject, place.column, WITHOUT_CENTS) : [];
    const doubt = {
      caution: `Amounts are taken for hundredths, which those in ${listOf(odd, "or")} may not be.`,
      remedy: "if they are in each currency's smallest unit, replace `scale` with a CASE in `sql`",
    };
    const currency = isAlwaysOne(place.entry.subject, place.column) ? {} : { currency: place };
    const unit = body.scale ? [] : doubtsOnUnit(entry.subject, amount);
    return { ...measure, ...currency, doubts: [...doubts, ...unit, ...(odd.length > 0 ? [doubt] : [])] };
  }

  if (CONVERTED.isIn(amount.words)) return measure;
  const varies = (subject: Subject) => (column: Column) => !isAlwaysOne(subject, column);
  const idsOf = ({ columns }: Subject) =>
    columns.filter(({ words }) => words.includes("currency") && words.at(-1) === "id");
  const [sign] = [entry, ...parentsOf(entry, layout)].flatMap(({ subject }) =>
    [...idsOf(subject), ...(subject === entry.subject ? [] : currenciesOf(subject))]
      .filter(varies(subject))
      .map((column) => ({ subject, column })),
  );
  if (!sign) return measure;
  const doubt = {
    caution: `This may mix currencies: ${phraseOf(plural(sign.subject.words))} have several, and these amounts do not say which they are in.`,
    remedy: `if they are in ${sign.subject.table.name}.${sign.column.name}, name that as \`currency_column\`, and otherwise add \`currency\``,
    unlessWith: [sign.column],
  };
  return { ...measure, doubts: [...doubts, doubt] };
}
