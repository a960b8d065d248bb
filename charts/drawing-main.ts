import { answerCalls } from "../src/core/thread.ts";
import { checkChart } from "./check-chart.ts";
import type { ChartOrder, Drawing } from "./draw-in-thread.ts";
import { renderChart } from "./render-chart.ts";

answerCalls(async (order: ChartOrder | null): Promise<Drawing | null> => {
  const chart = order && checkChart(order.spec, order.result, order.language);
  if (!order || !chart?.ok) return null;
  return { png: await renderChart(chart.value, order), title: chart.value.title, alt: chart.value.alt };
});
