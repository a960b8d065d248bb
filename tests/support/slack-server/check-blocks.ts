import { z } from "zod";
import { SlackRefusal, violation, type Workspace } from "./workspace.ts";

const tagged = (type: string, shape: z.ZodRawShape) => z.strictObject({ type: z.literal(type), ...shape });
const block = (type: string, shape: z.ZodRawShape) =>
  tagged(type, { block_id: z.string().min(1).max(255).optional(), ...shape });
const text = (most: number) => z.string().min(1).max(most);
const plain = (most: number) => tagged("plain_text", { text: text(most), emoji: z.boolean().optional() });
const anyText = (most: number) =>
  z.discriminatedUnion("type", [plain(most), tagged("mrkdwn", { text: text(most), verbatim: z.boolean().optional() })]);

const style = z.partialRecord(z.enum(["bold", "italic", "strike", "code"]), z.boolean()).optional();
const richText = tagged("text", { text: z.string().min(1), style });
const richLink = tagged("link", { url: text(3_000), text: z.string().optional(), style });
const inline = z.discriminatedUnion("type", [
  richText,
  richLink,
  tagged("emoji", { name: text(100) }),
  tagged("user", { user_id: text(30), style }),
  tagged("broadcast", { range: z.enum(["here", "channel", "everyone"]) }),
]);
const richSection = tagged("rich_text_section", { elements: z.array(inline).min(1) });
const rich = block("rich_text", {
  elements: z
    .array(
      z.discriminatedUnion("type", [
        richSection,
        tagged("rich_text_quote", { elements: z.array(inline).min(1) }),
        tagged("rich_text_list", { style: z.enum(["bullet", "ordered"]), elements: z.array(richSection).min(1) }),
        tagged("rich_text_preformatted", {
          elements: z.array(z.discriminatedUnion("type", [richText, richLink])).min(1),
          language: z.string().optional(),
        }),
      ]),
    )
    .min(1),
});

const option = z.strictObject({ text: plain(75), value: text(150) });
const options = z.array(option).min(1).max(100);

const button = tagged("button", {
  text: plain(75),
  action_id: text(255).optional(),
  value: text(2_000).optional(),
  url: text(3_000).optional(),
  style: z.enum(["primary", "danger"]).optional(),
});

const thumb = z.strictObject({ text: plain(75), value: text(2_000), accessibility_label: text(75).optional() });
const feedback = tagged("feedback_buttons", {
  action_id: text(255).optional(),
  positive_button: thumb,
  negative_button: thumb,
});
const task = z.strictObject({
  task_id: z.string().min(1),
  title: z.string().min(1),
  status: z.enum(["pending", "in_progress", "complete", "error"]),
  details: rich.optional(),
  output: rich.optional(),
});

const cell = z.discriminatedUnion("type", [
  tagged("raw_text", { text: z.string().min(1) }),
  tagged("raw_number", { value: z.number(), text: z.string().min(1) }),
  rich,
]);
const columnSettings = z.strictObject({
  align: z.enum(["left", "center", "right"]).optional(),
  is_wrapped: z.boolean().optional(),
});

const distinct = (values: unknown[]) => {
  const given = values.filter((value) => value !== undefined);
  return new Set(given).size === given.length;
};

const BLOCKS = z
  .array(
    z.discriminatedUnion("type", [
      rich,
      block("divider", {}),
      block("header", { text: plain(150) }),
      block("markdown", { text: text(12_000) }),
      block("context", { elements: z.array(anyText(3_000)).min(1).max(10) }),
      block("section", {
        text: anyText(3_000).optional(),
        fields: z.array(anyText(2_000)).min(1).max(10).optional(),
        accessory: button.optional(),
        expand: z.boolean().optional(),
      }).refine((section) => section.text ?? section.fields, "needs text or fields"),
      block("actions", { elements: z.array(button).min(1).max(25) }).refine(
        (actions) => distinct(actions.elements.map((element) => element.action_id)),
        "action_id is repeated",
      ),
      block("input", {
        label: plain(2_000),
        element: z.discriminatedUnion("type", [
          tagged("plain_text_input", {
            action_id: text(255),
            multiline: z.boolean().optional(),
            max_length: z.int().min(1).max(3_000).optional(),
            initial_value: text(3_000).optional(),
          }),
          tagged("static_select", { action_id: text(255), options, initial_option: option.optional() }),
          tagged("multi_static_select", { action_id: text(255), options, initial_options: options.optional() }),
        ]),
      }),
      block("image", {
        alt_text: text(2_000),
        title: plain(2_000).optional(),
        image_url: text(3_000).optional(),
        slack_file: z.strictObject({ id: z.string().regex(/^F[A-Z0-9]{8,}$/) }).optional(),
      }).refine((image) => !image.image_url !== !image.slack_file, "needs one of image_url and slack_file"),
      block("table", {
        rows: z.array(z.array(cell).min(1).max(20)).min(1).max(100),
        column_settings: z.array(columnSettings).max(20).optional(),
      })
        .refine((table) => new Set(table.rows.map((row) => row.length)).size === 1, "rows differ in length")
        .refine((table) => characters(table) <= 10_000, "more than 10000 characters"),
      // Of the two sets of limits that Slack's reference has given, these are the lower.
      block("data_table", {
        caption: z.string().min(1),
        rows: z.array(z.array(cell).min(1).max(20)).min(2).max(101),
        page_size: z.int().min(1).max(100).optional(),
        row_header_column_index: z.int().min(0).optional(),
      })
        .refine((table) => new Set(table.rows.map((row) => row.length)).size === 1, "rows differ in length")
        .refine((table) => table.rows[0]?.every(({ type }) => type !== "rich_text"), "rich_text in the header")
        .refine((table) => characters(table) <= 10_000, "more than 10000 characters"),
      block("context_actions", { elements: z.array(feedback).min(1).max(5) }),
      block("plan", { title: z.string().min(1), tasks: z.array(task).min(1).max(50) }).refine(
        (plan) => distinct(plan.tasks.map((each) => each.task_id)),
        "task_id is repeated",
      ),
    ]),
  )
  .refine((blocks) => distinct(blocks.map((each) => each.block_id)), "block_id is repeated");

/** Every object in a tree of blocks. */
export function nodesOf(tree) {
  if (typeof tree !== "object" || tree === null) return [];
  return [...(Array.isArray(tree) ? [] : [tree]), ...Object.values(tree).flatMap(nodesOf)];
}

function characters(tree: unknown): number {
  return nodesOf(tree).reduce((sum, node) => sum + (typeof node.text === "string" ? node.text.length : 0), 0);
}

const PNG_JPEG_OR_GIF = /^(?:89504e47|ffd8ff|47494638)/;

/** Throws what Slack would answer. Unknown block types and keys are refused. */
export function checkBlocks(workspace: Workspace, blocks, most = 50): void {
  if (!Array.isArray(blocks)) throw violation("invalid_blocks_format");
  if (blocks.length > most) throw violation("invalid_blocks", `no more than ${most} items [json-pointer:/blocks]`);
  const issues = BLOCKS.safeParse(blocks).error?.issues ?? [];
  if (issues.length > 0) {
    const details = issues.map((issue) => `${issue.message} [json-pointer:/blocks/${issue.path.join("/")}]`);
    throw violation("invalid_blocks", ...details);
  }
  const unknown = blocks.findIndex(({ type }) => workspace.settings.refusedBlocks?.includes(type));
  if (unknown >= 0) {
    const details = [`unsupported type: ${blocks[unknown].type} [json-pointer:/blocks/${unknown}/type]`];
    throw new SlackRefusal("invalid_blocks", { details });
  }
  if (blocks.filter((each) => each.type === "table").length > 1) {
    throw violation("invalid_blocks", "only_one_table_allowed");
  }
  if (characters(blocks) > 13_200) throw violation("msg_blocks_too_long");

  for (const [index, each] of blocks.entries()) {
    if (!each.slack_file) continue;
    const file = workspace.files.get(each.slack_file.id);
    const details = [`invalid slack file [json-pointer:/blocks/${index}/slack_file]`];
    if (!file?.completedAt || !PNG_JPEG_OR_GIF.test(file.bytes?.toString("hex", 0, 4) ?? "")) {
      throw violation("invalid_blocks", ...details);
    }
    if (Date.now() < file.completedAt + workspace.settings.fileReadyMs) {
      throw new SlackRefusal("invalid_blocks", { details });
    }
  }
}
