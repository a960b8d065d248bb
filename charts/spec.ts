import { z } from "zod";
import { LIMITS } from "./limits.ts";

const columnName = z.string().min(1).max(200);

/** What a model may say about a chart: its kind, and columns by name. It carries no data, styling or code. */
export const chartSpecSchema = z
  .strictObject({
    type: z
      .enum([
        "bar",
        "line",
        "area",
        "pie",
        "scatter",
        "stacked-bar",
        "waterfall",
        "bridge",
        "funnel",
        "heatmap",
        "headline",
      ])
      .describe(
        `stacked-bar, area and pie (up to ${LIMITS.slices} rows) need parts of a whole. waterfall: y is [earlier, later]. ` +
          "bridge: rows of opening, signed steps, closing. funnel: steps in row order. heatmap: x across, series down. " +
          "headline: one number over time.",
      ),
    x: columnName.optional().describe("Categories or times. Omit where one row's y columns are the steps."),
    y: z.array(columnName).min(1).max(LIMITS.series),
    series: columnName.optional().describe("Splits one y by its values."),
    target: z
      .union([columnName, z.number()])
      .optional()
      .describe("A column, or the question's number, drawn as a line."),
    caption: z.string().trim().min(1).max(LIMITS.caption).describe("A short, plain title."),
  })
  .refine(({ type, x }) => x !== undefined || type === "funnel" || type === "bridge", {
    path: ["x"],
    error: "name the column of categories or times",
  });

export type ChartSpec = z.infer<typeof chartSpecSchema> & {
  /** What an alert judged each row by. Only the server sets it. */
  readonly limits?: {
    /** Lines that set the alert off, or the range that does not. */
    readonly as: "threshold" | "usual";
    readonly rows: readonly { readonly low: string | null; readonly high: string | null }[];
  };
};
