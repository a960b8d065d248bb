import { accept, type Outcome, refuse } from "../../../core/refusal.ts";
import { shorten } from "../../../core/text.ts";
import { WEEKDAYS } from "../../../semantic/spec/periods.ts";
import { LIMITS } from "../limits.ts";
import type { Timing } from "../schedule.ts";
import { ZONE_NAME, zoneNamed } from "./zones.ts";

type Code = "TIMING_UNREAD" | "TIMING_UNCLEAR";

const DAY_MINUTES = 1_440;
/** Every month has one. */
const LAST_NUMBERED_DAY = 28;
const EVERY_DAY = [1, 2, 3, 4, 5, 6, 7];
const EXAMPLES =
  "I can read “every weekday at 9am”, “every Monday and Thursday at 14:30”, “on the last day of the month at 5pm”, " +
  "“every 4 hours”, and a zone after any of them, as in “every day at 8am Europe/Berlin”.";

const CLOCK = String.raw`(?:\d{1,2}(?::\d\d)?(?: ?[ap]m)?|noon|midnight)`;
const TIMES = `at (${CLOCK}(?:(?:, and |, | and )(?:at )?${CLOCK})*)`;
const TIMES_LAST = new RegExp(`^(.+?),? ${TIMES}$`);
const TIMES_FIRST = new RegExp(`^${TIMES},? (.+)$`);
const ZONE = new RegExp(
  String.raw`,? (?:in )?\(?(?:(${ZONE_NAME})\)?(?: time)?|(?<=(?:\d|[ap]m|noon|midnight),? \(?)([a-z]{3,}(?: [a-z]+)?) time)\)?$`,
  "i",
);
/** Other ways to write what the patterns here read, in lower case. */
const RESPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/\beach\b/g, "every"],
  [/\b(?:work(?:ing)?|business) ?day/g, "weekday"],
  [/^every weekend\b|^(?:on )?weekends\b/, "every saturday and sunday"],
  [/ ?& ?/g, " and "],
  [/ ?@ ?/g, " at "],
  [/(?<=\d)\.(?=\d\d)/g, ":"],
  [/ o.?clock| sharp/g, ""],
  [/(?<=\d) in the morning/, "am"],
  [/(?<=\d) in the (?:afternoon|evening)/, "pm"],
  [/(?<!\bat .*|[\d:])\b(?=\d{1,2}(?::\d\d| ?[ap]m\b)|noon|midnight)(?<!(?:\d|[ap]m|noon)\b.*)/, "at "],
];
/** For "every morning". A proposal shows the time before anything is scheduled. */
const USUAL_CLOCKS: Readonly<Record<string, string>> = { morning: "9am", afternoon: "2pm", evening: "6pm" };

const unread = (text: string) =>
  refuse("TIMING_UNREAD", `I could not read “${shorten(text, 100)}” as a schedule. ${EXAMPLES}`);
const unclear = (message: string) => refuse("TIMING_UNCLEAR", message);
const TOO_OFTEN = unclear(`Runs must be at least ${LIMITS.shortestIntervalMinutes} minutes apart. Try “every hour”.`);

/** Reads when something is to run. Every word is accounted for. */
export function readTiming(text: string, defaultZone: string): Outcome<Timing, Code> {
  if (text.length > LIMITS.timingText) return unread(text);
  const tidy = text
    .trim()
    .replace(/\s+/g, " ")
    .replace(/\b([ap])\.m\.?/gi, "$1m")
    .replace(/(?<=\d[ap])\.m\.?/gi, "m");
  const [suffix = "", id, city] = ZONE.exec(tidy) ?? [];
  const named = id ?? city;
  const zone = named && !/^local$/i.test(named) ? zoneNamed(named) : defaultZone;
  if (!zone)
    return unclear(`“${shorten(named ?? "", 60)}” is not a time zone. Use one like Europe/Berlin or America/New_York.`);
  const words = RESPELLINGS.reduce(
    (written, [pattern, spelling]) => written.replace(pattern, spelling),
    tidy.slice(0, tidy.length - suffix.length).toLowerCase(),
  );

  const interval = readInterval(words);
  if (interval) return interval.ok ? accept({ days: { weekdays: EVERY_DAY }, times: interval.value, zone }) : interval;

  const [last, first] = [TIMES_LAST.exec(words), TIMES_FIRST.exec(words)];
  const [dayWords, clockWords] = last ? [last[1], last[2]] : first ? [first[2], first[1]] : [words];
  const [, before = "", partOfDay] = /^(.*?)(?: (morning|afternoon|evening)s?)?$/.exec(dayWords ?? "") ?? [];
  const days = readDays(before === "every" && partOfDay ? "every day" : before);
  if (!days) return unread(tidy);
  if (!days.ok) return days;
  const clocks = clockWords ?? USUAL_CLOCKS[partOfDay ?? ""];
  if (!clocks) return unclear(`At what time? Say it as in “${shorten(tidy, 100)} at 9am”.`);
  const times = readTimes(clocks, partOfDay);
  return times.ok ? accept({ days: days.value, times: times.value, zone }) : times;
}

function readInterval(words: string): Outcome<number[], Code> | null {
  const [, count = "1", unit] =
    /^every (?:(\d{1,4}) ?)?(hour|minute|min|second)s?$/.exec(words === "hourly" ? "every hour" : words) ?? [];
  if (!unit) return null;
  const minutes = Number(count) * (unit === "hour" ? 60 : unit === "second" ? 1 / 60 : 1);
  if (minutes < LIMITS.shortestIntervalMinutes) return TOO_OFTEN;
  if (minutes % 60 !== 0 || DAY_MINUTES % minutes !== 0 || minutes === DAY_MINUTES)
    return unclear(
      "An interval must be 1, 2, 3, 4, 6, 8 or 12 hours. Otherwise name the times: “every day at 9am and 4pm”.",
    );
  return accept(Array.from({ length: DAY_MINUTES / minutes }, (_, index) => index * minutes));
}

function readDays(words: string): Outcome<Timing["days"], Code> | null {
  if (/^(?:every ?day|daily)$/.test(words)) return accept({ weekdays: EVERY_DAY });
  if (/^(?:every week ?day|(?:on )?weekdays)$/.test(words)) return accept({ weekdays: [1, 2, 3, 4, 5] });
  if (/^(?:every week|weekly)$/.test(words)) return unclear("On which day? Say it as in “every Monday at 9am”.");
  if (/^(?:every month|monthly)$/.test(words))
    return unclear(
      "On which day? Say it as in “on the 1st of the month at 9am” or “on the last day of the month at 5pm”.",
    );

  const [, leading, trailing] =
    /^(?:(?:every month|monthly),? on the (\w+)(?: day)?|(?:on the|the|every) (\w+)(?: day)? of (?:the|every) month)$/.exec(
      words,
    ) ?? [];
  const ordinal = leading ?? trailing;
  if (ordinal) return readMonthDay(ordinal);

  // "On Monday" could mean just the next one, so it takes "every", "weekly" or a plural to mean them all.
  const [, list] = /^(?:(?:every week|weekly),? on|every) (.+)$/.exec(words) ?? /^(?:on )?(.+days)$/.exec(words) ?? [];
  const spans = list?.split(/, and |, | and /).map(readWeekdays) ?? [null];
  return spans.includes(null)
    ? null
    : accept({ weekdays: EVERY_DAY.filter((day) => spans.some((span) => span?.includes(day))) });
}

function readMonthDay(ordinal: string): Outcome<Timing["days"], Code> | null {
  if (ordinal === "last") return accept({ monthDay: "last" });
  const monthDay = ordinal === "first" ? 1 : Number(/^(\d{1,2})(?:st|nd|rd|th)$/.exec(ordinal)?.[1]);
  if (!monthDay) return null;
  return monthDay <= LAST_NUMBERED_DAY
    ? accept({ monthDay })
    : unclear(`Not every month has a ${ordinal}. Choose a day up to the 28th, or say “on the last day of the month”.`);
}

/** One day, or a span such as "Monday to Friday". */
function readWeekdays(span: string): number[] | null {
  const ends = span.split(/ to | through | ?[-–] ?/).map((word) => {
    const names = Object.entries(WEEKDAYS);
    return names.find(([name]) => word === `${name}s` || (word.length >= 3 && name.startsWith(word)))?.[1];
  });
  const [from, to] = [ends[0], ends.at(-1)];
  if (!from || !to || ends.length > 2) return null;
  return EVERY_DAY.filter((day) => (day - from + 7) % 7 <= (to - from + 7) % 7);
}

function readTimes(words: string, partOfDay: string | undefined): Outcome<number[], Code> {
  const minutes = new Set<number>();
  for (const [clock] of words.matchAll(new RegExp(CLOCK, "g"))) {
    const time = readClock(clock, partOfDay, words.includes("pm"));
    if (!time.ok) return time;
    minutes.add(time.value);
  }
  const times = [...minutes].sort((a, b) => a - b);
  const gaps = times.map((time, index) => (times[index + 1] ?? (times[0] ?? 0) + DAY_MINUTES) - time);
  return Math.min(...gaps) < LIMITS.shortestIntervalMinutes ? TOO_OFTEN : accept(times);
}

/** A bare hour is read on the 24-hour clock, except where people mostly mean the afternoon. */
function readClock(clock: string, partOfDay: string | undefined, besideAfternoon: boolean): Outcome<number, Code> {
  const written = { noon: "12pm", midnight: "12am" }[clock] ?? clock;
  const [, digits = "", minute = "00", suffix] = /^(\d+)(?::(\d+))? ?([ap]m)?$/.exec(written) ?? [];
  const hour = Number(digits);
  const implied = partOfDay && (partOfDay === "morning" ? "am" : "pm");
  const half = suffix ?? (hour >= 1 && hour < 12 ? implied : undefined);
  const minutes = (half ? (hour % 12) + (half === "pm" ? 12 : 0) : hour) * 60 + Number(minute);
  const contradicts = implied && minutes < DAY_MINUTES / 2 !== (implied === "am");
  if (Number(minute) > 59 || hour > (half ? 12 : 23) || (half && hour === 0) || contradicts)
    return unclear(
      `“${clock}” is not a time${contradicts ? ` in the ${partOfDay}` : " of day"}. Say it as in 9am, 4:30pm or 16:30.`,
    );
  const isBare = !half && !digits.startsWith("0") && hour < 12;
  return isBare && (hour < 7 || besideAfternoon)
    ? unclear(`Is that ${clock}am or ${clock}pm? Say which.`)
    : accept(minutes);
}
