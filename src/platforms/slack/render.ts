import type { KnownBlock } from "@slack/web-api";
import type { Message, Part } from "../../messages/message.ts";
import { clip } from "../common/clip.ts";
import { fit, type Frame, spread, withoutPicture } from "../common/fit.ts";
import { partText } from "../common/part-text.ts";
import { classicBlocks, richBlocks, simpleBlocks } from "./blocks.ts";
import { LIMITS } from "./limits.ts";

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const LOOK_ALIKES: Readonly<Record<string, string>> = { "*": "∗", _: "＿", "~": "∼", "`": "ˋ" };
/** A mark that starts a word and has a partner later in the line, or any backtick. */
const OPENING_MARK = /(?<![\p{L}\p{N}])([*_~])(?=[^\n]*\1)|`/gu;
const WORD_JOINER = "\u2060";

/** From the richest to the plainest. Only the first two can show a picture. `home` is for the Home tab. */
export type Form = "rich" | "classic" | "simple" | "text" | "home";

export interface Content {
  readonly text: string;
  /** Empty in the `text` form. */
  readonly blocks: KnownBlock[];
}

interface Layout extends Frame {
  readonly blocks: (parts: readonly Part[]) => KnownBlock[];
}

const LAYOUTS: Record<Form, Layout> = {
  rich: blockLayout(richBlocks, LIMITS.richText, { ...LIMITS, tableRows: LIMITS.dataTableRows }),
  classic: blockLayout(classicBlocks, LIMITS.richText),
  simple: blockLayout(simpleBlocks, LIMITS.simpleText),
  home: blockLayout(classicBlocks, LIMITS.richText, LIMITS, LIMITS.viewBlocks),
  text: {
    platform: "Slack",
    bounds: LIMITS,
    blocks: () => [],
    fits: (parts) => wholeText(parts).length <= LIMITS.topLevelText,
  },
};

/** Any message comes out within Slack's limits, with all of its text inert. */
export function render(message: Message, form: Form, { pictures = true } = {}): Content {
  const layout = LAYOUTS[form];
  const showsPictures = pictures && (form === "rich" || form === "classic");
  const { parts } = fit(showsPictures ? message.parts : message.parts.flatMap(withoutPicture), layout);
  const summary = inert(clip(message.summary.trim(), LIMITS.summary)) || "Footnote";
  return { text: (form === "text" && wholeText(parts)) || summary, blocks: layout.blocks(parts) };
}

export function paginate(message: Message): Message[] {
  return spread(message, LAYOUTS.rich, LIMITS.privateReplyMessages);
}

function wholeText(parts: readonly Part[]): string {
  const paragraphs = parts.map(partText).filter((text) => text.trim() !== "");
  return inert(paragraphs.join("\n\n"));
}

function blockLayout(
  blocks: Layout["blocks"],
  mostText: number,
  bounds: Frame["bounds"] = LIMITS,
  mostBlocks: number = LIMITS.blocks,
): Layout {
  return {
    platform: "Slack",
    bounds,
    blocks,
    fits(parts) {
      const rendered = blocks(parts);
      return rendered.length <= mostBlocks && textLength(rendered) <= mostText;
    },
  };
}

function textLength(node: object): number {
  return Object.entries(node).reduce((sum, [key, value]: [string, unknown]) => {
    if (typeof value === "string") return /^(?:text|alt_text|title|caption)$/.test(key) ? sum + value.length : sum;
    return typeof value === "object" && value !== null ? sum + textLength(value) : sum;
  }, 0);
}

/**
 * Disarms text for a message's top-level `text`, which Slack always parses after an update. Its markup has no escape
 * character, so marks that would take effect become look-alikes, and an invisible joiner breaks up links and pings.
 */
function inert(text: string): string {
  return text
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
    .replace(OPENING_MARK, (mark) => LOOK_ALIKES[mark] ?? mark)
    .replace(/@(?=here|channel|everyone)|:(?=\/\/)|\bwww(?=\.)/gi, `$&${WORD_JOINER}`);
}
