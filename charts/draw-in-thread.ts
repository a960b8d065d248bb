import type { ResultSet } from "../src/core/result-set.ts";
import { openThread } from "../src/core/thread.ts";
import type { RenderOptions } from "./render-chart.ts";
import type { ChartSpec } from "./spec.ts";

export interface ChartOrder extends RenderOptions {
  readonly spec: ChartSpec;
  readonly result: ResultSet;
  readonly language?: string | undefined;
}

export interface Drawing {
  readonly png: Uint8Array;
  readonly title: string;
  readonly alt: string;
}

const thread = openThread<ChartOrder | null, Drawing | null>(import.meta.url, "drawing-main");

/** Checks and draws a chart off the event loop, since a dense one takes over a second. Null where it is refused. */
export const drawInThread: (order: ChartOrder) => Promise<Drawing | null> = thread.call;

/** Loads the canvas ahead of the first chart. */
export const prepareDrawing = () => thread.call(null);
