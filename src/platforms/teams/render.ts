import type { Message, Part } from "../../messages/message.ts";
import { clip } from "../common/clip.ts";
import { fit, type Frame, spread, withoutPicture } from "../common/fit.ts";
import { startsSection } from "../common/sections.ts";
import { thumbsOf } from "../common/thumbs.ts";
import type { Outgoing } from "./connector.ts";
import { type Element, richElements, simpleElements } from "./elements.ts";
import { inertOutsideCard } from "./inert.ts";
import { LIMITS } from "./limits.ts";

/** From the richest to the plainest. A picture counts towards the card's size only in `squeezed`. */
export type Form = "rich" | "squeezed" | "pictureless" | "simple";

interface Layout {
  readonly elements: (part: Part) => Element[];
  readonly most: number;
  readonly pictures: "free" | "counted" | "none";
}

const RULED = { separator: true, spacing: "Large" };
const LAYOUTS: Record<Form, Layout> = {
  rich: { elements: richElements, most: LIMITS.activity, pictures: "free" },
  squeezed: { elements: richElements, most: LIMITS.activity, pictures: "counted" },
  pictureless: { elements: richElements, most: LIMITS.activity, pictures: "none" },
  simple: { elements: simpleElements, most: LIMITS.simpleActivity, pictures: "none" },
};
const AI_LABEL = {
  type: "https://schema.org/Message",
  "@type": "Message",
  "@context": "https://schema.org",
  additionalType: ["AIGeneratedContent"],
};

/** Any message comes out as one card within Teams' limits, with all of its text inert. */
export function render(message: Message, form: Form): Outgoing {
  const layout = LAYOUTS[form];
  const given = layout.pictures === "none" ? message.parts.flatMap(withoutPicture) : message.parts;
  const marks = form === "simple" ? {} : marksOf(message);
  const activityWith = (parts: readonly Part[]) => ({ ...cardOf(message.summary, bodyOf(parts, layout)), ...marks });
  return activityWith(fit(given, frameOf(layout, activityWith)).parts);
}

export function paginate(message: Message): Message[] {
  const frame = frameOf(LAYOUTS.rich, (parts) => cardOf(message.summary, bodyOf(parts, LAYOUTS.rich)));
  return spread(message, frame, LIMITS.privateReplyMessages);
}

/** `Action.Execute` needs version 1.5 in Teams. */
function cardOf(summary: string, body: readonly Element[]): Outgoing {
  const content = { type: "AdaptiveCard", version: "1.5", body, msteams: { width: "Full" } };
  return activityOf(summary, { contentType: "application/vnd.microsoft.card.adaptive", content });
}

export function activityOf(summary: string, attachment: Outgoing["attachments"][number]): Outgoing {
  const shown = inertOutsideCard(clip(summary.trim(), LIMITS.summary)) || "Footnote";
  return { type: "message", summary: shown, attachments: [attachment] };
}

function bodyOf(parts: readonly Part[], { elements }: Layout): Element[] {
  return parts.flatMap((part, index) =>
    elements(part).map((element, at) => (at === 0 && startsSection(parts, index) ? { ...element, ...RULED } : element)),
  );
}

/** What Teams draws around the card. */
function marksOf(message: Message): Pick<Outgoing, "entities" | "channelData"> {
  return {
    ...(message.byModel && { entities: [AI_LABEL] }),
    ...(thumbsOf(message) && { channelData: { feedbackLoop: { type: "default" } } }),
  };
}

function frameOf({ most, pictures }: Layout, activityWith: (parts: readonly Part[]) => Outgoing): Frame {
  const counted = (part: Part) => (part.kind === "chart" && pictures === "free" ? { ...part, image: "" } : part);
  const fits = (parts: readonly Part[]) => JSON.stringify(activityWith(parts.map(counted))).length <= most;
  return { platform: "Teams", bounds: LIMITS, fits };
}
