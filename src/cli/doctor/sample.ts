// What `doctor --channel` shows: made-up figures, in each kind of part that an answer has.
import { checkChart } from "../../../charts/check-chart.ts";
import type { Message } from "../../messages/message.ts";
import { tableOf } from "../../messages/result-parts.ts";
import type { ResultSet } from "../../core/result-set.ts";
import type { StoredFile } from "../../ledger/files.ts";
import { SAMPLE_BUTTON } from "../../platforms/slack/samples.ts";

const RESULT: ResultSet = {
  columns: ["region", "orders"],
  types: ["string", "number"],
  rows: [
    ["North", 1_280],
    ["South", 960],
    ["East", 415],
    ["West", 87],
  ],
};
const CSV = Buffer.from([RESULT.columns, ...RESULT.rows].map((row) => `${row.join()}\r\n`).join(""));

export const SAMPLE_FINDING = "This is a sample with made-up figures: North led with 1,280 orders.";

export const SAMPLE_FILE: StoredFile = {
  id: "sample",
  name: "sample.csv",
  bytes: CSV.byteLength,
  async *read() {
    yield CSV;
  },
};

/** It is only validated. A deep run's progress has blocks that no answer has. */
export const SAMPLE_PROGRESS: Message = {
  summary: "Working",
  parts: [
    {
      kind: "progress",
      done: [],
      now: "Comparing the regions",
      checklist: [
        { text: "Count the orders", state: "done" },
        { text: "Compare the regions", state: "active" },
        { text: "Write the report", state: "waiting" },
      ],
    },
  ],
};

export async function drawSample() {
  const chart = checkChart({ type: "bar", x: "region", y: ["orders"], caption: "Orders by region" }, RESULT);
  if (!chart.ok) throw new Error(chart.message);
  const { renderChart } = await import("../../../charts/render-chart.ts");
  const { title, alt } = chart.value;
  return { png: await renderChart(chart.value, { footer: "Made-up figures" }), title, alt };
}

export function sampleMessage(picture: { image: string; title: string; alt: string }): Message {
  const table = tableOf(RESULT);
  return {
    summary: SAMPLE_FINDING,
    parts: [
      { kind: "claims", claims: [{ text: SAMPLE_FINDING, footnotes: [] }] },
      { kind: "chart", ...picture, fallback: table },
      table,
      { kind: "footer", text: "Posted by footnote doctor. No database was read." },
      {
        kind: "buttons",
        buttons: [
          { id: SAMPLE_BUTTON.test, label: "Test buttons", style: "primary" },
          { id: SAMPLE_BUTTON.remove, label: "Remove sample" },
          { id: `${SAMPLE_BUTTON.test}-up`, label: "👍", thumb: "up" },
          { id: `${SAMPLE_BUTTON.test}-down`, label: "👎", thumb: "down" },
        ],
      },
    ],
  };
}
