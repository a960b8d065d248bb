import { currencyOf } from "./currencies.ts";
import { IS_UNIT } from "./numbers.ts";

const idsFrom = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

/** Of the formats that a workbook need not spell out, those for percentages, dates and times. Only their kind matters here. */
export const BUILT_IN_FORMATS: readonly (readonly [number, string])[] = [
  ...[9, 10].map((id) => [id, "0%"] as const),
  ...[...idsFrom(14, 17), 22, ...idsFrom(27, 31), 36, ...idsFrom(50, 58)].map((id) => [id, "y-m-d"] as const),
  ...[...idsFrom(18, 21), ...idsFrom(32, 35), ...idsFrom(45, 47)].map((id) => [id, "h:m:s"] as const),
];

const DAY_SECONDS = 86_400;
const DAYS_TO_1970 = { 1900: 25_569, 1904: 24_107 };

function kindOf(format: string) {
  const codes = format.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|General/gi, "");
  if (/[yd]|mmm/i.test(codes)) return "date";
  if (codes.includes("%")) return "percent";
  return /[hs]/i.test(codes) ? "time" : /^0{2,}$/.test(format) ? "code" : "number";
}

/** The sign in `[$€-407]`, `"$"#,##0` or `0.00\ "€"`. In `[$-409]` there is none. */
function currencyIn(format: string): string {
  const [first = ""] = format.split(";");
  const sign = /\[\$([^\]-]+)/.exec(first)?.[1] ?? first.replace(/\[[^\]]*\]|[_*].|[\d#?,.()"\\\s-]/g, "");
  return currencyOf(sign) && IS_UNIT.test(sign) ? sign : "";
}

export type NumberFormat = ReturnType<typeof parseFormat>;

export const parseFormat = (format: string) => ({
  kind: kindOf(format),
  width: format.length,
  currency: currencyIn(format),
});

/** What a cell's stored number means under its format, with all its digits whatever the format shows of them. */
export function numberText(stored: string, { kind, width, currency }: NumberFormat, from1904: boolean): string {
  const number = Number(stored);
  if (!Number.isFinite(number)) return stored;
  // Excel keeps 15 digits, and stores 0.1 + 0.2 as 0.30000000000000004.
  const digits = /^-?\d+$/.test(stored) ? stored : String(Number(number.toPrecision(15)));
  if (kind === "percent") return `${Number((number * 100).toPrecision(15))}%`;
  if (kind === "code" && /^\d+$/.test(digits)) return digits.padStart(width, "0");
  if (kind === "code" || kind === "number" || number < 0 || number > 2_958_465) return currency + digits;

  const seconds = Math.round(number * DAY_SECONDS);
  const iso = new Date((seconds - DAYS_TO_1970[from1904 ? 1904 : 1900] * DAY_SECONDS) * 1000).toISOString();
  if (kind === "time") return `${String(Math.floor(seconds / 3600)).padStart(2, "0")}${iso.slice(13, 19)}`;
  return iso.slice(0, 19).replace("T", " ").replace(" 00:00:00", "");
}
