import type { Message, Part } from "../../messages/message.ts";
import { type Bounds, shrinkPart } from "./shrink-part.ts";

const LEAST_ROOM = 200;

/** When whole parts must go, the lowest rank goes first, and of those the last. */
const RANK: Record<Part["kind"], number> = {
  text: 0,
  list: 0,
  code: 0,
  notice: 0,
  progress: 0,
  reading: 1,
  table: 1,
  chart: 1,
  headline: 1,
  claims: 1,
  footnotes: 2,
  link: 4,
  buttons: 4,
  footer: 5,
};
const WARNING_RANK = 3;

/** One way of showing parts on a platform. */
export interface Frame {
  /** The platform's name, for the note on a shortened message. */
  readonly platform: string;
  readonly bounds: Bounds & {
    /** The most characters that one part may take. */
    readonly richText: number;
  };
  readonly fits: (parts: readonly Part[]) => boolean;
}

export interface Fitted {
  readonly parts: readonly Part[];
  readonly shortened: boolean;
}

/** The most of `parts` that `fits`. Every part gets the same room, so a long one cannot crowd out the others. */
export function fit(parts: readonly Part[], { platform, bounds, fits }: Frame): Fitted {
  const note: Part = { kind: "notice", tone: "info", text: `Shortened to fit in a ${platform} message.` };
  const rankOf = (part: Part): number =>
    part.kind === "notice" && part.tone === "warning" ? WARNING_RANK : RANK[part.kind];
  const ranked = parts.map((part, index) => ({ part, index })).sort((a, b) => rankOf(b.part) - rankOf(a.part));

  function attempt(count: number, room: number): Fitted {
    const kept = ranked.slice(0, count).sort((a, b) => a.index - b.index);
    const shrunk = kept.map(({ part }) => shrinkPart(part, room, bounds));
    const result = shrunk.flatMap((each) => each.parts);
    const shortened = count < parts.length || shrunk.some((each) => each.shortened);
    const beforeClosing = result.findLastIndex(({ kind }) => kind !== "buttons" && kind !== "footer") + 1;
    return { parts: shortened ? result.toSpliced(beforeClosing, 0, note) : result, shortened };
  }

  const whole = attempt(parts.length, bounds.richText);
  if (fits(whole.parts)) return whole;
  const count = highest(0, parts.length, (tried) => fits(attempt(tried, LEAST_ROOM).parts));
  const room = highest(LEAST_ROOM, bounds.richText, (tried) => fits(attempt(count, tried).parts));
  return attempt(count, room);
}

/** Spreads a message over at most `most`, between its parts, where one would have to be shortened. */
export function spread(message: Message, frame: Frame, most: number): Message[] {
  const pages: Part[][] = [];
  let page: Part[] = [];
  for (const part of message.parts) {
    const mayBreak = page.length > 0 && pages.length < most - 1;
    if (mayBreak && fit([...page, part], frame).shortened) {
      pages.push(page);
      page = [];
    }
    page.push(part);
  }
  return [...pages, page].map((parts) => ({ ...message, parts }));
}

export function withoutPicture(part: Part): Part[] {
  return part.kind === "chart" ? [{ kind: "notice", tone: "info", text: part.title }, part.fallback] : [part];
}

/** Bisects for a high value that passes, given that `least` does. */
function highest(least: number, most: number, passes: (value: number) => boolean): number {
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
