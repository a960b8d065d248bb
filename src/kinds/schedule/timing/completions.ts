import { readTiming } from "./read-timing.ts";

const VAGUE_DAYS = [
  { vague: /\b(?:(?:every|each) week|weekly)\b/i, meanings: ["every Monday", "every Friday"] },
  {
    vague: /\b(?:(?:every|each) month|monthly)\b/i,
    meanings: ["on the 1st of the month", "on the last day of the month"],
  },
];
const BARE_HOUR = /(?<=\bat )\d{1,2}(?::\d\d)?(?![\d:]| ?[ap]\.?m)/i;

/** The likeliest whole timings for one that lacks its day, its time or its half of the day. */
export function completionsOf(timing: string): string[] {
  const { vague, meanings } = VAGUE_DAYS.find((each) => each.vague.test(timing)) ?? {};
  const onDays = vague && meanings ? meanings.map((days) => timing.replace(vague, days)) : [];
  const attempts = [
    ["9am", "noon", "5pm"].map((clock) => `${timing} at ${clock}`),
    ["am", "pm"].map((half) => timing.replace(BARE_HOUR, `$&${half}`)),
    onDays,
    onDays.map((days) => `${days} at 9am`),
  ];
  return attempts.map((texts) => texts.filter((text) => readTiming(text, "UTC").ok)).find(({ length }) => length) ?? [];
}
