import { readCondition } from "./alerts/read-condition.ts";
import type { ScheduleRequest } from "./schedule.ts";
import { readTiming } from "./timing/read-timing.ts";
import { ZONE_NAME } from "./timing/zones.ts";

const LONGEST_REQUEST = 4_000;
const DAY = String.raw`(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?`;
const UNIT = String.raw`(?:${DAY}|day|week ?day|weekend|week|fortnight|month|quarter|year|hour|minute|second|morning|afternoon|evening|night|business|work(?:ing|day)?|other|first|last|half|two|three|\d+\w*)s?\b`;
const REPEATS = String.raw`(?:every|each) ?${UNIT}`;
const PLAIN_CLOCK = String.raw`(?:noon|midnight|\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m|\d{1,2}:\d\d)\b`;
const OPENS_TIMING = String.raw`(?:${REPEATS}|on ${DAY} at |(?:daily|weekly|monthly|hourly)\b|(?:on )?(?:weekdays|\w{3,6}days)\b|(?:on )?the \w+(?: day)? of (?:the|every|each) month\b|at (?:\d|noon|midnight)|${PLAIN_CLOCK} (?:every|each|daily|on)\b)`;
const ZONE = String.raw`(?:${ZONE_NAME}|ist)\b`;
/** "At 8" is a time only where nothing makes it a quantity, as "at 5% growth" and "at 30 days" do. */
const BARE_HOUR = String.raw`\d{1,2}(?:\.\d\d|h)?(?=$|[,:;](?!\d)| (?:and|or|on|in|every|each|except|sharp|o.?clock|send|post|show|\w+ time)\b| ${ZONE})`;
const HAS_CLOCK = new RegExp(String.raw`\b${PLAIN_CLOCK}|\bat ${BARE_HOUR}`, "i");
const HAS_REPEAT = new RegExp(String.raw`\b${REPEATS}`, "i");
const VERB =
  /^(send|post|schedule|remind|(?:dm|message|ping|update)(?= me | us ))(?:(?: me| us)(?: of| about| with| on| to check)?)? /i;
/** "Send this to me" asks what "send me this" does. */
const TO_ME = /(\b(?:send|post) (?:this|that|it|the board)) to (?:me|us)\b/i;
/** These open questions too, so it takes a whole timing to make a request of them. */
const SHOW =
  /^(?:(?:show|give|get|tell)(?: me| us)?|(?:i|we)(?: want| need|['’]d like| would like)(?: to (?:get|see|receive))?) /i;
const ASKS = /^(?:wh(?:at|ich|o|en|ere|y)|how|is|are|was|were|do|does|did)\b|\?$/i;
const SET_UP = "(?:set(?: ?up)?|create|add|make|start)(?: me)?";
/** "a daily digest of", with how often. */
const DIGEST_OF = new RegExp(
  `^(?:${SET_UP} )?(?:an? |the |my )?(?:(daily|weekly|monthly|hourly) )?(?:digest|report|summary|update|reminder|schedule) (?:of|for|with|on|about) `,
  "i",
);
const ALERT = new RegExp(
  `^(?:(?:alert|notify|warn|ping|message|dm)(?: me| us)? (?:when(?:ever)?|if|as soon as|once)|(?:${SET_UP}|send(?: me| us)?|i want) (?:an? )?alert (?:for|on|when(?:ever)?|if)) `,
  "i",
);
const MAYBE_ALERT =
  /^(?:when(?:ever)?|(?:tell (?:me|us)|let (?:me|us) know) (?:when(?:ever)?|if)) (?!(?:did|do|does|was|were|is|are|will|has|have) )/i;
const ALERT_LAST =
  /^((?:when(?:ever)?|if) .+?),? (?:then )?(?:(?:alert|notify|warn|ping|tell) (?:me|us)|let (?:me|us) know)$/i;
const POLITE = /^(?:can|could|would|will) you (?:please )?(.+?)(?:,? please)?\??$/i;
/** "Post" alone may be a noun, and "monthly" or "each month" a grouping. */
const CLEAR_REQUEST = new RegExp(
  String.raw`(?:^|[:,] )(?:send|schedule|remind|post (?:me|us|this|that|it|the board)) |\bevery ?(?!(?:week|month)\b)${UNIT}`,
  "i",
);
const EXCEPTION = String.raw`(?:except|excluding|but|not|unless|until|starting|skip(?:ping)?|only on)\b`;
/** Signs that a timing goes on into the words after it. */
const TIMING_RUNS_ON = new RegExp(
  [
    String.raw`^(?:${EXCEPTION}|(?:and|or|also) |(?:at )?${PLAIN_CLOCK}|${REPEATS}|on (?:${DAY}|weekday|weekend)s?\b)`,
    String.raw`^(?:(?:\w+ ){1,3}time|${ZONE}|(?:${DAY}|weekday|weekend)s?(?: only| too)?),`,
    String.raw`^${ZONE} time\b`,
    String.raw`, (?:send|post) `,
    String.raw`, ${EXCEPTION} (?:on )?(?:${DAY}|weekend|holiday)s?\b`,
  ].join("|"),
  "i",
);
/** Signs that a timing began in the words before it. */
const TIMING_BEGAN = new RegExp(
  String.raw` (?:and|or|but|also|plus|except)$|\bat ${PLAIN_CLOCK}|^the board (?:on|at) `,
  "i",
);

/** "No, make it Fridays", said of a proposal. */
const OTHER_DAY = new RegExp(
  String.raw`^(?:no,? )?(?:(?:make|change) (?:it|that)(?: to)? |on )?${DAY}s?\b(?: at .*| instead)?\W*$`,
  "i",
);

/** Null for anything that is more likely a question, such as "daily revenue last week". */
export function readRequest(said: string): ScheduleRequest | null {
  if (said.length > LONGEST_REQUEST) return null;
  const text = said
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^please /i, "")
    .replace(TO_ME, "$1")
    .replace(/(?:,? please)?[.!]?$/i, "");
  const [, asked] = POLITE.exec(text) ?? [];
  if (!asked) return readAlert(text) ?? timingFirst(text) ?? timingLast(text);
  const digest = timingLast(asked);
  const isTimed = digest?.timing && (HAS_CLOCK.test(digest.timing) || readTiming(digest.timing, "UTC").ok);
  return readAlert(asked) ?? (isTimed ? digest : null);
}

/** Whether words that were not read as a request, nor as a question, were likely meant as a request. */
export function soundsLikeRequest(text: string): boolean {
  return (
    OTHER_DAY.test(text) ||
    new RegExp(String.raw`\b(?:every|each) (?:other )?(?:${DAY}|week ?day|morning|evening|hour)s?\b`, "i").test(text) ||
    /\b(?:(?:remind|alert|notify|warn) (?:me|us)|let (?:me|us) know|an alert|digest|subscribe)\b|^schedule\b|^(?:send|e?-?mail) .*\b(?:daily|weekly|monthly)\W*$/i.test(
      text,
    ) ||
    (HAS_CLOCK.test(text) && (HAS_REPEAT.test(text) || /\b(?:daily|weekly|monthly|tomorrow|send)\b/i.test(text)))
  );
}

/** A request whose timing cannot be told from its question. Reading all of it as a timing gets it refused. */
function unsplit(text: string): ScheduleRequest {
  return { kind: "digest", timing: text, subject: "" };
}

function readAlert(said: string): ScheduleRequest | null {
  const text = said.replace(ALERT_LAST, "alert me $1");
  const [opening] = ALERT.exec(text) ?? MAYBE_ALERT.exec(text) ?? [];
  if (!opening) return null;
  const [subject = "", timing = null] = text
    .slice(opening.length)
    .split(/[,;.]? (?:and )?check(?:ed|ing)? (?=every |each |daily |on )/i);
  const read = readCondition(subject);
  // Without its period, "tell me if it drops below 100" is still a request, where "if it is below 100" asks.
  const awaitsMove =
    !read.ok && read.code === "CONDITION_UNCLEAR" && /\d/.test(subject) && !/^when|\b(?:is|are)\b/i.test(text);
  return ALERT.test(text) || read.ok || awaitsMove ? { kind: "alert", subject, timing } : null;
}

/** "every weekday at 9am: revenue by region yesterday". */
function timingFirst(said: string): ScheduleRequest | null {
  const text = said.replace(/^schedule /i, "");
  if (!new RegExp(`^${OPENS_TIMING}`, "i").test(text)) return null;
  const splits = [...text.matchAll(/:(?!\d\d)|,| [-–—](?= )|(?<!,) /g)]
    .map(({ index, 0: mark }) => ({ mark, timing: text.slice(0, index), said: text.slice(index + mark.length).trim() }))
    .filter(({ mark, timing, said: rest }) => mark !== " " || VERB.test(rest) || endsByItself(timing));
  const requestAt = ({ timing, said: rest }: (typeof splits)[number]): ScheduleRequest => ({
    kind: "digest",
    timing,
    subject: VERB.test(rest) ? rest.replace(VERB, "").replace(DIGEST_OF, "") : rest,
  });
  const atColon = splits.find(({ mark }) => mark === ":");
  if (atColon) return isTiming(atColon.timing, said) ? requestAt(atColon) : null;
  // "Each morning, how many orders come in?" asks about mornings.
  const readable = splits.findLast(
    ({ timing, said: rest }) => readTiming(timing, "UTC").ok && (HAS_CLOCK.test(timing) || !ASKS.test(rest)),
  );
  if (readable) return TIMING_RUNS_ON.test(readable.said) ? unsplit(text) : requestAt(readable);
  const atVerb = splits.find(({ said: rest }) => VERB.test(rest));
  if (atVerb && isTiming(atVerb.timing, `${atVerb.timing}, ${atVerb.said}`)) return requestAt(atVerb);
  const isMeant = new RegExp(`^${REPEATS}`, "i").test(text) && HAS_CLOCK.test(text);
  return isMeant ? unsplit(text) : null;
}

/** Whether a timing needs no mark after it. "Hourly orders" has none, and "9am, 10 biggest…" or "9am Central sales" a shorter one. */
function endsByItself(timing: string): boolean {
  const couldOpenQuestion = /(?:(?<!\bat) \d{1,2}|\b(?:eastern|central|mountain|pacific|uk|india))$/i;
  return hasTimeOfDay(timing) && !couldOpenQuestion.test(timing);
}

function hasTimeOfDay(timing: string): boolean {
  return HAS_CLOCK.test(timing) || /\b(?:morning|afternoon|evening)/i.test(timing);
}

/** "send the board every Monday at 8". */
function timingLast(text: string): ScheduleRequest | null {
  const [opening = "", verb] = VERB.exec(text) ?? SHOW.exec(text) ?? [];
  const [noun = "", often] = DIGEST_OF.exec(text.slice(opening.length)) ?? [];
  const rest = text.slice(opening.length + noun.length);
  if (!opening && ASKS.test(text)) return null;
  const starts = rest.matchAll(new RegExp(`(?<!\\b(?:for|in|of|by|per|on)) (?=${OPENS_TIMING})`, "gi"));
  const splits = [...starts]
    .map(({ index }) => ({
      kind: "digest" as const,
      subject: rest.slice(0, index).replace(/,$/, ""),
      timing: withFrequency(rest.slice(index + 1), often),
    }))
    // What is left of "every other week on Mondays" must not pass for a part of the question.
    .filter(({ subject }) => !HAS_REPEAT.test(subject.replace(/\b(?:for|in|of|by|per|on) (?:every|each)\b/gi, "")));
  const isOrder = verb !== undefined || noun !== "";
  const likely = splits.filter(({ timing }) => isOrder || hasTimeOfDay(timing));
  const found =
    likely.find(({ timing }) => readTiming(timing, "UTC").ok) ?? likely.find(({ timing }) => isTiming(timing, text));
  if (found) return TIMING_BEGAN.test(found.subject) ? unsplit(text) : found;
  // "Show me the monthly report for March" asks for it once.
  if (often && (verb?.toLowerCase() === "schedule" || /digest|^(?:set|create|start)/i.test(noun)))
    return splits[0] ?? { kind: "digest", subject: rest, timing: often };
  const isMeant = verb?.toLowerCase() === "schedule" && (HAS_REPEAT.test(rest) || HAS_CLOCK.test(rest));
  return isMeant ? (splits[0] ?? null) : null;
}

/** "at 9am", after "a daily digest". */
function withFrequency(timing: string, often: string | undefined): string {
  return often && !readTiming(timing, "UTC").ok && !HAS_REPEAT.test(timing) ? `${often} ${timing}` : timing;
}

/** Whether words were meant as a timing, even if something is missing from it or wrong with it. */
function isTiming(words: string, request: string): boolean {
  const read = readTiming(words, "UTC");
  if (read.ok) return true;
  if (read.code === "TIMING_UNCLEAR") return HAS_CLOCK.test(words) || CLEAR_REQUEST.test(request);
  return HAS_REPEAT.test(words) && HAS_CLOCK.test(words);
}
