import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Message, Part } from "../../../src/messages/message.ts";
import { render, type Form } from "../../../src/platforms/slack/render.ts";
import { checkBlocks } from "../../support/slack-server/check-blocks.ts";
import { readMessage } from "../../support/slack-server/read-message.ts";
import { createWorkspace } from "../../support/slack-server/workspace.ts";
import { messageOf, open, PNG, saying, tableOf } from "./harness.ts";

const FORMS: Form[] = ["rich", "classic", "simple", "text"];
const FILE = "F0000000001";
const workspace = createWorkspace({});
workspace.files.set(FILE, { id: FILE, name: "chart.png", length: PNG.length, bytes: PNG, completedAt: 1 });

/** Throws if Slack would refuse it, and reads it with every kind of parsing switched on. */
function shown(message: Message, form: Form = "rich") {
  const { text, blocks } = render(message, form);
  checkBlocks(workspace, blocks);
  if (text === "" || text.length > 4_000) throw new Error(`The text has ${text.length} characters.`);
  return readMessage(text, blocks, { parse: "full" });
}

function everyPart(text: string, other = text, count = 2): Part[] {
  const times = <Item>(item: Item) => Array.from({ length: count }, () => item);
  const table = { ...tableOf(count, count, () => other), columns: times({ label: text, align: "right" as const }) };
  return [
    { kind: "progress", done: times(other), now: text },
    { kind: "claims", claims: times({ text, footnotes: [1, 2] }) },
    { kind: "text", text },
    { kind: "list", title: text, items: times(other) },
    { kind: "notice", tone: "info", text },
    { kind: "notice", tone: "warning", text },
    { kind: "headline", value: text, label: other },
    { kind: "chart", image: FILE, title: text, alt: other, fallback: table },
    table,
    { kind: "footnotes", notes: times({ number: 1, text }) },
    { kind: "reading", lines: times(text) },
    { kind: "code", title: other, code: text },
    { kind: "buttons", buttons: times({ id: "id", label: text }) },
    { kind: "footer", text },
    { kind: "progress", done: [], now: text, checklist: times({ text, state: "short" }) },
    {
      kind: "buttons",
      buttons: [
        { id: "up", label: "👍", thumb: "up" },
        { id: "down", label: "👎", thumb: "down" },
      ],
    },
  ];
}

const report = (length: number) => "Revenue in the north was 1,234,567.89 last year. ".repeat(300).slice(0, length);
const CLOSING: Part[] = [
  { kind: "notice", tone: "warning", text: "Two claims were withheld." },
  { kind: "buttons", buttons: [{ id: "work", label: "Show work" }] },
  { kind: "footer", text: "shop · 4 s" },
];

describe.each(FORMS)("the %s form", (form) => {
  it.each([
    "a*b_c<d",
    "*bold* _it_ ~gone~",
    "<!channel>",
    "<@U0ASKER>",
    "@here",
    "[x](http://a.co)",
    "<http://a.co|x>",
    "https://a.co",
    "`a` ```b```",
    ":smile:",
  ])("keeps %s inert in every part", (text) =>
    expect(shown({ summary: text, parts: everyPart(text) }, form)).toMatchObject({ pings: [], markup: [] }),
  );

  it.each([
    ["a report of 14,000 characters", [{ kind: "text", text: report(14_000) }]],
    ["a claim of 14,000 characters", [{ kind: "claims", claims: [{ text: report(14_000), footnotes: [1] }] }]],
    ["60 long parts", Array(60).fill({ kind: "text", text: report(900) })],
    ["every part at 14,000 characters", everyPart(report(14_000))],
    ["text that grows when escaped", [{ kind: "text", text: "R&D <b> ".repeat(2_000) }]],
  ])("shortens %s with a note, and keeps the warning, button and footer", (_name, parts) => {
    const { reading } = shown(messageOf(...parts, ...CLOSING), form);
    for (const kept of ["Shortened to fit", "Two claims were withheld.", "Show work", "shop · 4 s"]) {
      expect(reading).toContain(kept);
    }
    expect(reading).not.toMatch(/\d[,.]?…/);
    expect(reading.length).toBeGreaterThan(1_500);
  });

  it("delivers a report of 3,001 characters whole", () => {
    expect(shown(saying(report(3_001)), form).reading.replaceAll("\n", "")).toBe(report(3_001));
  });

  it("stays within every limit and inert, whatever the message", () => {
    const text = fc
      .tuple(
        fc.constantFrom("", " ", "\n", "x", "9", "&", "😀", "<!here> ", "*a* ", "word 12.5 "),
        fc.constantFrom(1, 8, 80, 151, 3_001),
      )
      .map(([unit, times]) => unit.repeat(times));
    const part = fc
      .tuple(text, text, fc.constantFrom(0, 1, 3, 30), fc.nat(15))
      .map(([first, second, count, index]) => everyPart(first, second, count)[index]);
    const property = fc.property(text, fc.array(part, { maxLength: 60, size: "max" }), (summary, parts) => {
      expect(shown({ summary, parts }, form)).toMatchObject({ pings: [], markup: [] });
    });
    fc.assert(property, { seed: 7, numRuns: 15 });
  });
});

describe("the rich form", () => {
  it("shows text exactly as it was given", async () => {
    const { slack, post } = await open();
    const text = "a*b_c<d &amp; <!channel> @here [x](http://a.co) `x`";
    const { reading } = await post({ summary: text, parts: [{ kind: "text", text }, tableOf(1, 1, () => text)] });
    expect(reading).toBe(`${text}\ncol0\n${text}`);
    expect([slack.pings(), slack.violations]).toEqual([[], []]);
  });

  it("marks claims with bracketed footnotes, the lead in bold", () => {
    const claims = [
      { text: "USA led with 523", footnotes: [1] },
      { text: "Canada came next.", footnotes: [1, 2] },
    ];
    const { reading, blocks } = shown(messageOf({ kind: "claims", claims }));
    expect(reading).toBe("USA led with 523\u00A0[1]\n• Canada came next.\u00A0[1][2]");
    expect(blocks[0].elements[0].elements[0]).toEqual({ type: "text", text: claims[0].text, style: { bold: true } });
  });

  it("drops whole claims rather than cut one, and keeps the chart and footnotes", () => {
    const claims = Array(40).fill({ text: `${report(392)}End.`, footnotes: [1] });
    const chart = { kind: "chart", image: FILE, title: "Sales", alt: "Bars", fallback: tableOf(2, 2) } as const;
    const footnotes = { kind: "footnotes", notes: [{ number: 1, text: "24 rows" }] } as const;
    const { reading, images } = shown(messageOf({ kind: "claims", claims }, chart, footnotes));
    expect(reading).not.toContain("…");
    expect(reading).toContain("[1] 24 rows\nShortened to fit");
    expect(images).toEqual([FILE]);
  });

  it("shows 100 rows in pages of ten", () => {
    const { blocks, reading } = shown(messageOf(tableOf(150, 3)));
    expect(blocks[0]).toMatchObject({ type: "data_table", caption: "col1 and col2 by col0", page_size: 10 });
    expect(reading).toMatch(/r99c2\nShowing the first 100 of 150 rows\.$/);
  });

  it("gives a deep run's steps as a plan, with each step's items inside it", () => {
    const checklist = [
      { text: "Rank the countries", state: "done" },
      { text: "Look at each", state: "short" },
      { text: "USA", state: "done", nested: true },
      { text: "France", state: "failed", nested: true },
      { text: "Compare", state: "active" },
      { text: "Sum up", state: "waiting" },
    ] as const;
    const { blocks, reading } = shown(messageOf({ kind: "progress", done: [], now: "2 of 4 done…", checklist }));
    expect(blocks).toMatchObject([{ type: "plan", title: "2 of 4 done…" }]);
    expect(reading).toBe(
      "2 of 4 done…\n✓ Rank the countries\n✓ Partly done: Look at each\n\u2003✓ USA\n\u2003✗ France\n▸ Compare\n○ Sum up",
    );
  });

  it("aligns numbers right in the older table, and says how much of it is shown", () => {
    const small = shown(messageOf(tableOf(2, 2)), "classic");
    expect(small.blocks).toMatchObject([{ type: "table", column_settings: [{ align: "left" }, { align: "right" }] }]);
    expect(shown(messageOf({ ...tableOf(2, 2), totalRows: 4_000 })).reading).toContain("the first 2 of 4,000 rows.");
    expect(shown(messageOf(tableOf(500, 30)), "classic").reading).toContain(
      "the first 15 of 500 rows and 20 of 30 columns.",
    );
  });

  it("keeps the columns of a row with empty cells, and lines up a second table as text", () => {
    const { blocks } = shown(
      messageOf(
        tableOf(1, 3, (_row, column) => (column === 2 ? "7" : "")),
        tableOf(1, 2, () => "5"),
      ),
      "classic",
    );
    expect(blocks[0].rows[1].map(({ text }) => text)).toEqual(["\u200B", "\u200B", "7"]);
    expect(blocks[1].elements[0].elements[0].text).toBe("col0  col1\n5        5");
  });

  it("spells out options that are too long for their buttons", () => {
    const label = "Customers by the revenue of all their invoices, counting refunds and credit notes";
    const { reading, buttons } = shown(messageOf({ kind: "buttons", buttons: [{ id: "option:1", label }] }));
    expect(reading).toContain(`• ${label}`);
    expect(buttons).toMatchObject([{ value: "option:1", label: expect.stringMatching(/^Customers by.*…$/) }]);
  });

  it("spells out the other options with a long one, but not the answer's own buttons", () => {
    const [id, long] = ["run_0123456789abcdef", "Which shipper has the highest freight?"];
    const buttons = [
      { id: `choose:${id}:0`, label: long },
      { id: `choose:${id}:1`, label: "Revenue" },
      { id: `work:${id}`, label: "Show work" },
    ];
    expect(shown(messageOf({ kind: "buttons", buttons })).reading.match(/^• .*/gm)).toEqual([`• ${long}`, "• Revenue"]);
  });

  it("shows only the last steps of a long run", () => {
    const done = Array.from({ length: 60 }, (_, index) => `Step ${index + 1}`);
    const { reading } = shown(messageOf({ kind: "progress", done, now: "Writing" }));
    expect(reading).toBe("✓ Step 56\n✓ Step 57\n✓ Step 58\n✓ Step 59\n✓ Step 60\n⏳ Writing");
  });
});
