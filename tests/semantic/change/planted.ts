import Database from "better-sqlite3";
import { NO_RIGHTS } from "../../../src/access/rights.ts";
import { accept } from "../../../src/core/refusal.ts";
import { type Random, seededRandom } from "../../../src/sample/random.ts";
import { parseSemanticModel } from "../../../src/semantic/model/parse-model.ts";
import { explainChange } from "../support/explain.ts";

const DIMENSIONS = ["a", "b", "c", "d", "e"];
const MODEL = `
tables:
  sales:
    time: Day
    dimensions:
      Day: { sql: day, type: date }
${DIMENSIONS.map((name) => `      ${name}: { sql: ${name} }`).join("\n")}
    measures:
      Amount: { agg: sum, sql: amount }`;

export interface Trial {
  readonly seed: number;
  readonly change: "planted" | "uniform" | "none";
  readonly rows: number;
  /** The standard deviation of the amounts' logarithms. */
  readonly spread: number;
}

const normal = (random: Random) =>
  Math.sqrt(-2 * Math.log(1 - random.fraction())) * Math.cos(2 * Math.PI * random.fraction());

/** Two independently drawn months. A change is to the amounts for an even seed, and to the number of rows for an odd one. */
function drawSales({ seed, change, rows, spread }: Trial) {
  const random = seededRandom(seed * 7_919);
  const dimensions = DIMENSIONS.map((dimension) => {
    const sizes = Array.from({ length: random.between(3, 30) }, () => Math.exp(normal(random)));
    const total = sizes.reduce((a, b) => a + b);
    return sizes.map((size, at) => ({ dimension, name: `${dimension}${at}`, weight: size / total }));
  });
  const large = dimensions.flat().filter(({ weight }) => weight >= 0.05);
  const planted = change === "planted" ? large[random.between(0, large.length - 1)] : undefined;
  const factor = change === "none" ? 1 : 1 + (random.chance(0.5) ? 1 : -1) * (0.3 + 0.4 * random.fraction());

  const sales: (string | number)[][] = [];
  const draw = (day: string, scale: number) => {
    const [most, byAmount] = [Math.max(1, scale), seed % 2 === 0];
    for (let count = 0; count < rows * (byAmount ? 1 : most); count++) {
      const members = dimensions.map((each) => random.pick(each));
      const own = !planted || members.includes(planted) ? scale : 1;
      if (!byAmount && !random.chance(own / most)) continue;
      const amount = Math.exp(3 + spread * normal(random)) * (byAmount ? own : 1);
      sales.push([day, ...members.map(({ name }) => name), Math.round(amount * 100) / 100]);
    }
  };
  draw("2025-02-14", 1);
  draw("2025-03-14", factor);
  return { sales, planted: planted?.name };
}

/** Explains one data set through the real statements, on SQLite in memory. */
export async function runTrial(trial: Trial) {
  const { sales, planted } = drawSales(trial);
  const database = new Database(":memory:");
  database.exec(`CREATE TABLE sales (day TEXT, ${DIMENSIONS.map((name) => `${name} TEXT`).join(", ")}, amount REAL)`);
  const insert = database.prepare("INSERT INTO sales VALUES (?, ?, ?, ?, ?, ?, ?)");
  database.transaction(() => sales.forEach((row) => insert.run(row)))();

  const model = parseSemanticModel(MODEL, "model.yml");
  if (!model.ok) throw new Error(model.message);
  const context = { dialect: "sqlite", rights: NO_RIGHTS, now: new Date("2025-04-16"), timeZone: "UTC" } as const;
  const explained = await explainChange(
    model.value,
    { measure: "Amount", period: "last_month" },
    context,
    async (sql) => accept({ columns: [], types: [], rows: database.prepare<[], (string | number)[]>(sql).raw().all() }),
  );
  database.close();
  if (!explained.ok) throw new Error(explained.message);
  const { broad, result } = explained.value;
  return { planted, named: broad ? undefined : result.rows[0]?.[1] };
}
