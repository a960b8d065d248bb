// Scores forecasts and "unusual" alerts on seeded series, and prints the tables of docs/measurements.md.
// `npx tsx bench/forecast.ts [SEED]`
import { CALENDARS, MOVING, scoreAlerts, scoreForecasts, STEADY } from "../tests/forecast/simulated.ts";

const seed = Number(process.argv[2] ?? 31);
const makers = { ...STEADY, ...MOVING };
const percent = (share: number, places = 0) => `${(share * 100).toFixed(places)}%`;
const row = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

function forecasts(
  name: string,
  ...scored: [Parameters<typeof scoreForecasts>[0], Parameters<typeof scoreForecasts>[1]]
) {
  const { covered, totalCovered, ratio } = scoreForecasts(...scored, 30, seed);
  row(name, percent(covered), percent(totalCovered), ratio.toFixed(2));
}

row("Series", "Periods inside the 80% interval", "Totals inside it", "Error, over seasonal naive's");
for (const [name, calendar] of Object.entries(CALENDARS)) forecasts(name, Object.values(makers), [calendar]);
for (const [name, maker] of Object.entries(makers)) forecasts(name, [maker], Object.values(CALENDARS));

console.log();
row("Steady daily series", "Ordinary days called unusual", "Halved days caught");
for (const [name, maker] of Object.entries(STEADY)) {
  const { falseAlarms, caught } = scoreAlerts([maker], { count: 20, before: 28, days: 100, seed });
  row(name, percent(falseAlarms, 2), percent(caught));
}
