import type { KnownBlock } from "@slack/web-api";
import type { Message, Part } from "../../messages/message.ts";
import { classicBlocks, richBlocks, simpleBlocks } from "./blocks.ts";
import { clip } from "../common/clip.ts";
import { fit, type Frame, spread, withoutPicture } from "../common/fit.ts";
import { inert } from "./inert.ts";
import { LIMITS } from "./limits.ts";
import { partText } from "../common/part-text.ts";

/** From the richest to the plainest. Only the first two can show a picture. */
export type Form = "rich" | "classic" | "simple" | "text";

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

function blockLayout(blocks: Layout["blocks"], mostText: number, bounds: Frame["bounds"] = LIMITS): Layout {
  return {
    platform: "Slack",
    bounds,
    blocks,
    fits(parts) {
      const rendered = blocks(parts);
      return rendered.length <= LIMITS.blocks && textLength(rendered) <= mostText;
    },
  };
}

function textLength(node: object): number {
  return Object.entries(node).reduce((sum, [key, value]: [string, unknown]) => {
    if (typeof value === "string") return /^(?:text|alt_text|title|caption)$/.test(key) ? sum + value.length : sum;
    return typeof value === "object" && value !== null ? sum + textLength(value) : sum;
  }, 0);
}
