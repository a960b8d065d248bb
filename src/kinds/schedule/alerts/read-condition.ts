import { Exact, formatNumber } from "../../../core/format-value.ts";
import { accept, type Outcome, refuse } from "../../../core/refusal.ts";
import type { ValueFormat } from "../../../core/result-set.ts";
import type { Condition, Watch } from "../schedule.ts";

/** A condition as it was written. Its amount has not been set against its figure's format yet. */
export interface Written extends Condition {
  readonly metric: string;
  readonly grain: Watch["grain"];
  /** `%`, a currency sign, a unit of time, or nothing. */
  readonly unit: string;
}

type Limit = Exclude<Condition["test"], "unusual">;

const EXAMPLES =
  "Say it as in “alert me when daily refunds go above 50” or “alert me when weekly revenue drops more than 20%”.";
export const ADJECTIVES = { day: "daily", week: "weekly", month: "monthly" };
const GRAINS: Readonly<Record<string, Watch["grain"]>> = {
  daily: "day",
  weekly: "week",
  monthly: "month",
  day: "day",
  week: "week",
  month: "month",
};
const SCALES: Readonly<Record<string, number>> = { k: 1e3, thousand: 1e3, m: 1e6, million: 1e6, bn: 1e9, billion: 1e9 };
export const SECONDS_IN: Readonly<Record<string, number>> = { seconds: 1, minutes: 60, hours: 3_600, days: 86_400 };

const UP = "rises?|grows?|increases?|jumps?|climbs?|(?:(?:goes|go|is|are) )?up";
const DOWN = "drops?|falls?|decreases?|declines?|dips?|(?:(?:goes|go|is|are) )?down";
const BY = "(?: by)?(?: more than| over)?";
/** A level may have no verb ("orders above 10"), but "drops more than 20%" is never one. */
const IS = `(?<!\\b(?:${UP}|${DOWN}|changes?|moves?|by|not|never) )(?:(?:goes|go|is|are|gets?) )?`;
const TESTS: Record<Limit, string> = {
  above: `(?:rises?|climbs?|jumps?) above|(?:rises?|climbs?) over|${IS}(?:above|over|(?:more|greater|higher) than)|exceeds?|tops?|pass(?:es)?|>`,
  "at-least": `${IS}at least|reach(?:es)?|hits?|>=`,
  below: `(?:drops?|falls?|dips?) (?:below|under)|${IS}(?:below|under|(?:less|fewer|lower) than)|<`,
  "at-most": `${IS}at most|<=`,
  rises: `(?:${UP})${BY}`,
  drops: `(?:${DOWN})${BY}`,
  changes: `(?:changes?|moves?)${BY}`,
};
const TIME = "s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?";
const AMOUNT = String.raw`(?<sign>-?)(?<currency>[$€£¥]?)(?<digits>(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,20})(?:\.\d{1,10})?) ?(?:(?<scale>k|thousand|m|million|bn|billion)|(?<time>${TIME}))?(?<percent> ?%| ?percent)?`;
const PER = "(?:per|a|in a|in one|(?:day|week|month)[ -](?:over|on))[ -](day|week|month)";
const ODD = "unusual|abnormal|anomalous|odd|out of the ordinary|unusually high or low";
const UNUSUAL = [
  new RegExp(`^(?<subject>.+?) (?:is|are|looks?|seems?|gets?) (?:${ODD})$`, "i"),
  new RegExp(`^(?:${ODD}|anomal(?:y|ies) in) (?<subject>.+)$`, "i"),
];

const WORDS: Record<Condition["test"], string> = {
  above: "above",
  "at-least": "at least",
  below: "below",
  "at-most": "at most",
  rises: "up more than",
  drops: "down more than",
  changes: "up or down more than",
  unusual: "outside the usual range",
};

export function isRelative({ test }: Pick<Condition, "test">): boolean {
  return test === "rises" || test === "drops" || test === "changes";
}

/** Reads "daily refunds go above 50". Every word is accounted for, the metric's by whoever reads that. */
export function readCondition(text: string): Outcome<Written> {
  const limits = (Object.keys(TESTS) as Limit[]).flatMap((test) => {
    const groups = new RegExp(`^(?<subject>.+?) (?:${TESTS[test]}) ?${AMOUNT}(?<per> ${PER})?$`, "i").exec(
      text,
    )?.groups;
    return groups ? [{ test, groups }] : [];
  });
  const unusual = UNUSUAL.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  const found = limits[0] ?? (unusual && { test: "unusual" as const, groups: unusual });
  if (!found) return refuse("CONDITION_UNREAD", `I could not read that as a figure and a limit. ${EXAMPLES}`);
  const { test } = found;
  const { subject = "", sign = "", currency = "", digits = "0", scale = "", percent, time, per = "" } = found.groups;

  const grainWords = new RegExp(`\\b(daily|weekly|monthly) | ${PER}$`, "gi");
  const grains = [subject, per].flatMap((words) => [...words.matchAll(grainWords)]);
  const [grain, other] = new Set(grains.map(([, adjective, noun]) => GRAINS[(adjective ?? noun ?? "").toLowerCase()]));
  if (!grain || other) return refuse("CONDITION_UNCLEAR", `Is that the daily, weekly or monthly figure? ${EXAMPLES}`);
  if (isRelative(found) && (!percent || currency || sign || scale || time))
    return refuse(
      "CONDITION_UNCLEAR",
      `Give a change as a percentage, or a level with “above” or “below”. ${EXAMPLES}`,
    );

  const timeUnit = time && Object.keys(SECONDS_IN).find((unit) => unit[0] === time[0]?.toLowerCase());
  const amount = new Exact(sign + digits.replaceAll(",", ""))
    .times(SCALES[scale.toLowerCase()] ?? 1)
    .times(SECONDS_IN[timeUnit ?? ""] ?? 1)
    .div(percent ? 100 : 1);
  const metric = subject.replace(grainWords, "").trim();
  return accept({ metric, grain, test, amount: amount.toFixed(), unit: timeUnit ?? (percent ? "%" : currency) });
}

/** `above $50.00`, or `down more than 20% on the week before`. */
export function conditionInWords({ test, amount, grain, format }: Omit<Watch, "spec" | "date" | "label">): string {
  if (test === "unusual") return WORDS[test];
  const shownAs: ValueFormat | null = isRelative({ test }) ? { style: "percent" } : format;
  return `${WORDS[test]} ${formatNumber(new Exact(amount), shownAs)}${isRelative({ test }) ? ` on the ${grain} before` : ""}`;
}
