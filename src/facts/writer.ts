import type { Decimal } from "decimal.js";
import { DateTime } from "luxon";
import { shorten } from "../core/text.ts";
import { labelOf, oneLine } from "../../charts/labels.ts";
import { formatExactly, formatNumber, formatPeriod, type PeriodFormat } from "../core/format-value.ts";
import { memoiseText } from "../core/memoise.ts";
import type { Grain, ValueFormat } from "../core/result-set.ts";
import { ENGLISH } from "./languages/english.ts";
import { FRENCH } from "./languages/french.ts";
import { GERMAN } from "./languages/german.ts";
import { PORTUGUESE } from "./languages/portuguese.ts";
import { SPANISH } from "./languages/spanish.ts";
import { SYMBOLS } from "./languages/symbols.ts";
import type { Direction, Phrases, Things, Translations } from "./phrases.ts";

const PHRASES = { en: ENGLISH, de: GERMAN, fr: FRENCH, es: SPANISH, pt: PORTUGUESE, symbols: SYMBOLS };
const MILLION = 1e6;
/** Intl has no short name past trillions. */
const LONGEST_COMPACT = 1e15;
const DAY: PeriodFormat = { style: "period", grain: "day" };
const GRAINS = ["year", "quarter", "month", "day"] as const;

const baseLanguageOf = memoiseText((tag) => new Intl.Locale(tag).language);
const listFormatsOf = memoiseText((tag) => ({
  conjunction: new Intl.ListFormat([tag, "en"]),
  disjunction: new Intl.ListFormat([tag, "en"], { type: "disjunction" }),
}));

/** How far one amount is from another. */
export interface Movement {
  /** Null where they are equal. */
  readonly direction: Direction | null;
  /** Without a sign: a percentage, or percentage points. Null where the first is not above zero or the second is below. */
  readonly relative: string | null;
  /** Without a sign, in the amounts' own unit. */
  readonly absolute: string;
}

/** Figures, dates and lists in one language, and its phrases. Everything that the server says of data goes through one. */
export class Writer {
  readonly language: string;
  readonly say: Phrases;

  /** `language` is a well-formed BCP 47 tag. */
  constructor(language = "en") {
    this.language = language;
    this.say = this.from<Phrases>(PHRASES);
  }

  /** This language's phrases, of those that a feature keeps for itself. */
  from<Words>(translations: Translations<Words>): Words {
    const language = baseLanguageOf(this.language);
    return Object.entries(translations).find(([key]) => key === language)?.[1] ?? translations.symbols;
  }

  /** An amount from a million up is compact, and within 1% of the truth. A count never is. */
  figure(value: Decimal, format: ValueFormat | null, isExact = false): string {
    const size = value.abs();
    const isAmount = !format || format.style === "currency";
    if (isExact || !isAmount || size.lt(MILLION) || size.gte(LONGEST_COMPACT))
      return formatNumber(value, format, this.language);
    const isRough = size.toSignificantDigits(2).minus(size).abs().gt(size.div(100));
    return formatExactly(value, this.language, {
      notation: "compact",
      maximumSignificantDigits: isRough || size.e % 3 > 0 ? 3 : 2,
      ...(format?.style === "currency" && format.currency && { style: "currency", currency: format.currency }),
    });
  }

  /** Amounts that stand side by side. Where two that differ would look the same, all are given in full. */
  figures(values: readonly Decimal[], format: ValueFormat | null, isExact = false): string[] {
    const short = values.map((value) => this.figure(value, format, isExact));
    const areDistinct = new Set(short).size >= new Set(values.map(String)).size;
    return areDistinct ? short : values.map((value) => this.figure(value, format, true));
  }

  percent(fraction: Decimal): string {
    return formatNumber(fraction, { style: "percent" }, this.language);
  }

  count(count: number): string {
    return formatExactly(count, this.language);
  }

  things(count: number, noun: string): Things {
    return { count, shown: this.count(count), noun: this.say.name(noun) };
  }

  movement(from: Decimal, to: Decimal, format: ValueFormat | null, isExact = false): Movement {
    const gap = to.minus(from).abs();
    const direction = gap.isZero() ? null : to.gt(from) ? "up" : "down";
    if (format?.style === "percent") {
      const points = format.of ? gap : gap.times(100);
      const shown = points.lt(1) ? points.toSignificantDigits(2) : points.toDecimalPlaces(1);
      const text = this.say.points(formatExactly(shown, this.language), shown.eq(1));
      return { direction, relative: text, absolute: text };
    }
    const relative = from.gt(0) && to.gte(0) ? this.percent(gap.div(from)) : null;
    return { direction, relative, absolute: this.figure(gap, format, isExact) };
  }

  /** Text from a database, on one line and of a bounded length. */
  label(text: string, longest?: number): string {
    return longest ? shorten(oneLine(text), longest) : labelOf(text);
  }

  /** At most `most` items are named, and the rest counted. */
  list(items: readonly string[], most = Infinity, type: "conjunction" | "disjunction" = "conjunction"): string {
    const shown =
      items.length > most ? [...items.slice(0, most - 1), this.say.more(this.count(items.length - most + 1))] : items;
    if (shown.length < 2) return shown.join("");
    // The project's English has no serial comma.
    return listFormatsOf(this.say === ENGLISH ? "en-GB" : this.language)[type].format(shown);
  }

  period(start: DateTime, format: PeriodFormat = DAY): string {
    return formatPeriod(start, format, this.language);
  }

  during(start: DateTime, format: PeriodFormat): string {
    return this.say.during(this.period(start, format), format.grain);
  }

  /** A half-open stretch of time by its plainest name: `in Q3 2025`, `from Jan 2025 to May 2025`, `since 3 Mar 2025`. */
  span(from: DateTime | null, to: DateTime | null): string {
    const last = to?.minus({ second: 1 });
    if (!from || !to || !last)
      return from ? this.say.since(this.moment(from)) : to ? this.say.until(this.moment(to, last)) : "";
    const starts = (grain: Grain) => [from, to].every((time) => time.startOf(grain).equals(time));
    const grain = GRAINS.find((each) => starts(each) && last.hasSame(from, each));
    if (grain) return this.during(from, { style: "period", grain });
    const whole = (["year", "month"] as const).find(starts);
    if (!whole) return this.say.between(this.moment(from), this.moment(to, last));
    return this.say.between(this.period(from, { ...DAY, grain: whole }), this.period(last, { ...DAY, grain: whole }));
  }

  /** The same with no preposition: `Q3 2025`, `14 Mar 2025`, `1–24 Dec 2025`. */
  stretch(from: DateTime, to: DateTime): string {
    const grain = GRAINS.find((each) => from.startOf(each).equals(from) && from.plus({ [each]: 1 }).equals(to));
    if (grain) return this.period(from, { ...DAY, grain });
    const last = to.minus({ second: 1 });
    if (!to.startOf("day").equals(to))
      return `${this.period(from)} ${last.hasSame(from, "day") ? from.toFormat("HH:mm–") : `– ${this.period(to)} `}${to.toFormat("HH:mm")}`;
    if (this.say !== ENGLISH || !last.hasSame(from, "year")) return `${this.period(from)} – ${this.period(last)}`;
    return `${last.hasSame(from, "month") ? `${from.day}–` : `${from.toFormat("d LLL")} – `}${this.period(last)}`;
  }

  /** A bound at midnight is a day, which for an end is the one before. */
  private moment(bound: DateTime, day = bound): string {
    return bound.startOf("day").equals(bound) ? this.period(day) : this.period(bound, { ...DAY, grain: "hour" });
  }

  /** The name of a weekday or a month, from 1. */
  cycle(kind: "weekday" | "month", number: number): string {
    // 1 January 2024 was a Monday.
    const day = kind === "weekday" ? DateTime.utc(2024, 1, number) : DateTime.utc(2024, number);
    return day.setLocale(this.language).toLocaleString({ [kind]: "long" }, { outputCalendar: "gregory" });
  }

  /** Ends each sentence, and joins them. */
  paragraph(...sentences: readonly (string | false | null | undefined)[]): string {
    const said = sentences.filter((sentence) => typeof sentence === "string");
    return said.map((text) => (this.say === SYMBOLS || /[.!?]”?$/.test(text) ? text : `${text}.`)).join(" ");
  }
}
