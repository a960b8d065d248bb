import { z } from "zod";
import { Refused } from "./refused.ts";

const MOST_UTF16_BYTES = 100_000;
const DATA_URI = "data:image/png;base64,";

/** What a message said at one time, and how a reader would meet it. */
export interface Reading {
  /** As sent. */
  activity: { summary?: string; attachments: { contentType: string; content; name?: string; contentUrl?: string }[] };
  kind: "card" | "consent" | "file";
  /** What a reader sees, as plain text. Table cells are joined by " | ". */
  reading: string;
  /** Those of the card, then Teams' own thumbs. */
  buttons: { label: string; action: { type: string; url?: string; reaction?: string; data?: { button: string } } }[];
  images: Buffer[];
  /** Whatever Teams would act on rather than show: Markdown, date functions, tags and mentions. */
  markup: string[];
}

const layout = {
  separator: z.boolean().optional(),
  spacing: z.enum(["None", "Small", "Default", "Medium", "Large"]).optional(),
};
const style = z.enum(["default", "emphasis", "good", "attention", "warning", "accent"]).optional();
const size = z.enum(["Small", "Default", "Medium", "Large", "ExtraLarge"]).optional();
const typed = (type: string, shape: z.ZodRawShape) => z.strictObject({ type: z.literal(type), ...shape });
const items = z.array(z.lazy(() => ELEMENT));
const title = z.string().min(1);
const textStyle = {
  size,
  weight: z.enum(["Lighter", "Default", "Bolder"]).optional(),
  isSubtle: z.boolean().optional(),
  fontType: z.enum(["Default", "Monospace"]).optional(),
};
const ACTION = z.discriminatedUnion("type", [
  typed("Action.Execute", { title, verb: z.string(), data: z.looseObject({}) }),
  typed("Action.OpenUrl", { title, url: z.url() }),
]);
const ELEMENT = z.discriminatedUnion("type", [
  typed("TextBlock", { text: z.string(), wrap: z.boolean().optional(), ...textStyle, ...layout }),
  typed("RichTextBlock", {
    inlines: z.array(typed("TextRun", { text: z.string(), ...textStyle })).min(1),
    horizontalAlignment: z.enum(["Left", "Center", "Right"]).optional(),
    ...layout,
  }),
  typed("Container", { items, style, ...layout }),
  typed("ColumnSet", { columns: z.array(typed("Column", { width: z.enum(["auto", "stretch"]), items })), ...layout }),
  typed("Image", {
    url: z.string().startsWith(DATA_URI),
    altText: z.string(),
    size: z.enum(["Auto", "Stretch"]),
    msteams: z.strictObject({ allowExpand: z.boolean() }).optional(),
    ...layout,
  }),
  typed("Table", {
    columns: z.array(z.strictObject({ width: z.number().positive() })).min(1),
    rows: z.array(typed("TableRow", { cells: z.array(typed("TableCell", { items })), style })),
    firstRowAsHeaders: z.boolean(),
    gridStyle: style,
    ...layout,
  }),
  typed("Input.Text", {
    id: title,
    label: title,
    isMultiline: z.boolean().optional(),
    maxLength: z.int().optional(),
    value: z.string().optional(),
    ...layout,
  }),
  typed("Input.ChoiceSet", {
    id: title,
    label: title,
    choices: z.array(z.strictObject({ title, value: title })).min(1),
    isMultiSelect: z.boolean().optional(),
    value: z.string().optional(),
    ...layout,
  }),
  typed("ActionSet", { actions: z.array(ACTION).min(1).max(6), ...layout }),
]);
const ATTACHMENT = z.discriminatedUnion("contentType", [
  z.strictObject({
    contentType: z.literal("application/vnd.microsoft.card.adaptive"),
    content: typed("AdaptiveCard", {
      version: z.literal("1.5"),
      body: items,
      msteams: z.strictObject({ width: z.literal("Full") }).optional(),
    }),
  }),
  z.strictObject({
    contentType: z.literal("application/vnd.microsoft.teams.card.file.consent"),
    name: title,
    content: z.strictObject({
      description: z.string(),
      sizeInBytes: z.int(),
      acceptContext: z.looseObject({}),
      declineContext: z.looseObject({}),
    }),
  }),
  z.strictObject({
    contentType: z.literal("application/vnd.microsoft.teams.card.file.info"),
    name: title,
    contentUrl: z.url(),
    content: z.strictObject({ uniqueId: z.string(), fileType: z.string() }),
  }),
]);
const AI_LABEL = typed("https://schema.org/Message", {
  "@type": z.literal("Message"),
  "@context": z.literal("https://schema.org"),
  additionalType: z.tuple([z.literal("AIGeneratedContent")]),
});
/** With no room for text beside the card, or for the entities that a mention needs. */
const ACTIVITY = typed("message", {
  id: z.string().optional(),
  summary: z.string().optional(),
  attachments: z.tuple([ATTACHMENT]),
  entities: z.tuple([AI_LABEL]).optional(),
  channelData: z.strictObject({ feedbackLoop: z.strictObject({ type: z.literal("default") }) }).optional(),
});

const THUMBS = [
  { label: "👍", action: { type: "feedback", reaction: "like" } },
  { label: "👎", action: { type: "feedback", reaction: "dislike" } },
];

const badSyntax = (why: string) => new Refused(400, "BadSyntax", why);

/** Also refuses what Teams would accept and then fail to show. */
export function readActivity(activity, { picturesCount = false } = {}): Reading {
  const json = JSON.stringify(activity);
  const bytes = json.replace(/"data:image\/png;base64,[^"]*"/g, '""').length * 2;
  if (bytes > MOST_UTF16_BYTES) throw new Refused(413, "MessageSizeTooBig", `an activity of ${bytes} bytes`);
  if (picturesCount && json.length * 2 > MOST_UTF16_BYTES) throw new Refused(413, "MessageSizeTooBig");
  const { error } = ACTIVITY.safeParse(activity);
  if (error) throw badSyntax(z.prettifyError(error));

  const [{ contentType, content, name }] = activity.attachments;
  const found: Pick<Reading, "buttons" | "images" | "markup"> = { buttons: [], images: [], markup: [] };
  const noting = (text: string, live: RegExp) => {
    found.markup.push(...(text.match(live) ?? []));
    return text;
  };
  const outsideCard = (text = "") => noting(text, /<\/?[a-z!][^>]*>|\]\([^)]*\)/gi);
  const all = (elements, joint = "\n") => elements.map(read).filter(Boolean).join(joint);

  function read(element): string {
    switch (element.type) {
      case "TextRun":
        return noting(element.text, /\{\{(?:DATE|TIME)\(/g);
      case "TextBlock":
        return noting(element.text, /\{\{(?:DATE|TIME)\(|\]\([^)]*\)|[*_].+[*_]/g);
      case "RichTextBlock":
        return all(element.inlines, "");
      case "ColumnSet":
        return all(element.columns, " ");
      case "Table":
        return element.rows.map(({ cells }) => cells.map(read).join(" | ")).join("\n");
      case "Image":
        found.images.push(checkedPicture(element.url));
        return "";
      case "Input.Text":
      case "Input.ChoiceSet":
        return element.label;
      case "ActionSet":
        found.buttons.push(...element.actions.map((action) => ({ label: action.title, action })));
        return element.actions.map((action) => `[${action.title}]`).join(" ");
      default:
        return all(element.items);
    }
  }

  outsideCard(activity.summary);
  if (contentType.endsWith("adaptive")) {
    const reading = all(content.body);
    return {
      activity,
      kind: "card",
      reading,
      ...found,
      buttons: [...found.buttons, ...(activity.channelData ? THUMBS : [])],
    };
  }
  const kind = contentType.endsWith("consent") ? "consent" : "file";
  return { activity, kind, reading: `${name}\n${outsideCard(content.description)}`.trim(), ...found };
}

function checkedPicture(url: string): Buffer {
  const png = Buffer.from(url.slice(DATA_URI.length), "base64");
  if (png.toString("ascii", 1, 4) !== "PNG") throw badSyntax("a picture that is not a PNG");
  if (url.length > 1_000_000) throw badSyntax("a picture of over 1 MB");
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  if (width > 1_024 || height > 1_024) throw badSyntax(`a picture of ${width} by ${height} pixels`);
  return png;
}
