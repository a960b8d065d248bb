import { nodesOf } from "./check-blocks.ts";
import type { Version } from "./workspace.ts";

const PING_TOKEN = /<[@!]([^>|]+)[^>]*>/g;
const BARE_PING = /(?<!\w)@(here|channel|everyone)\b/g;
const LINK_TOKEN = /<[^@!][^>]*>/g;
const BARE_LINK = /\bhttps?:\/\/\S+/g;
const FORMATTING = /(?<![\p{L}\p{N}])([*_~])[^\n]+?\1|`[^`]+`/gu;

const unescaped = (text: string) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
const found = (text: string, pattern: RegExp, group = 0) => [...text.matchAll(pattern)].map((match) => match[group]);

const TASK_MARKS = { pending: "○", in_progress: "▸", complete: "✓", error: "✗" };

function readTask({ status, title, details }): string {
  return `${TASK_MARKS[status]} ${title}${details ? `\n${read(details).replace(/^/gm, "\u2003")}` : ""}`;
}

/** Whatever can be pressed. Feedback buttons are one element, whose press carries the value of one of the two. */
function buttonsIn(block) {
  return nodesOf(block).flatMap((node) => {
    if (node.type !== "feedback_buttons") return node.type === "button" ? [node] : [];
    return [node.positive_button, node.negative_button].map((thumb) => ({ ...node, ...thumb }));
  });
}

function read(node): string {
  const children = (separator: string) => node.elements.map(read).join(separator);
  switch (node.type) {
    case "rich_text":
    case "context":
      return children("\n");
    case "rich_text_section":
    case "rich_text_quote":
    case "rich_text_preformatted":
      return children("");
    case "rich_text_list":
      return node.elements.map((item) => `• ${read(item)}`).join("\n");
    case "section":
    case "header":
      return [node.text, ...(node.fields ?? [])].filter(Boolean).map(read).join("\n");
    case "table":
    case "data_table":
      return node.rows.map((row) => row.map(read).join(" | ")).join("\n");
    case "plan":
      return [node.title, ...node.tasks.map(readTask)].join("\n");
    case "actions":
    case "context_actions":
      return buttonsIn(node)
        .map((button) => `[${read(button.text)}]`)
        .join(" ");
    case "input":
      return read(node.label);
    case "image":
      return `[image: ${node.alt_text}]`;
    case "mrkdwn":
      return unescaped(node.text);
    default:
      return node.text ?? "";
  }
}

/** How Slack would show a message, given the arguments of the call that sent it. */
export function readMessage(text: string, blocks, args: Record<string, string> = {}): Version {
  const nodes = nodesOf(blocks);
  const parsed = [
    {
      text,
      names: ["true", "1"].includes(args.link_names) || args.parse === "full",
      links: args.parse !== "none",
      formats: args.mrkdwn !== "false",
    },
    ...nodes
      .filter((node) => node.type === "mrkdwn" || node.type === "markdown")
      .map((node) => ({ text: node.text, names: !node.verbatim, links: !node.verbatim, formats: true })),
  ];

  return {
    at: Date.now(),
    text,
    blocks,
    reading: blocks.length > 0 ? blocks.map(read).join("\n") : unescaped(text),
    images: nodes.flatMap((node) => node.slack_file?.id ?? []),
    buttons: blocks.flatMap((block, index) =>
      buttonsIn(block).map((button) => ({
        type: button.type,
        label: button.text.text,
        value: button.value,
        style: button.style,
        actionId: button.action_id,
        blockId: block.block_id ?? `auto${index}`,
      })),
    ),
    pings: [
      ...parsed.flatMap((each) => [
        ...found(each.text, PING_TOKEN, 1),
        ...(each.names ? found(each.text, BARE_PING, 1) : []),
      ]),
      ...nodes.flatMap((node) => node.user_id ?? node.range ?? []),
    ],
    markup: [
      ...parsed.flatMap((each) => [
        ...found(each.text, LINK_TOKEN),
        ...(each.links ? found(each.text, BARE_LINK) : []),
        ...(each.formats ? found(each.text, FORMATTING) : []),
      ]),
      ...nodes.flatMap((node) => (node.type === "link" ? node.url : [])),
      ...nodes.flatMap((node) =>
        node.type === "plain_text" && node.emoji !== false ? found(node.text, /:[a-z_]+:/g) : [],
      ),
    ],
  };
}
