import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Script } from "./model-server/index.ts";
import { createDatabase } from "./postgres.ts";

export interface DefogCase {
  readonly id: string;
  readonly source: string;
  readonly question: string;
  readonly instructions: string;
  readonly sql: string;
}

/** The same seed draws the same questions, and a larger draw holds a smaller one. They come grouped by database. */
export function drawDefog(data: string, count: number, seed: string, skip = 0): DefogCase[] {
  const lot = ({ id }: DefogCase) => createHash("sha256").update(`${seed} ${id}`).digest("hex");
  return readFileSync(join(data, "defog/questions.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as DefogCase & { db: string })
    .map(({ id, db, question, instructions, sql }) => ({ id, source: db, question, instructions, sql }))
    .sort((a, b) => lot(a).localeCompare(lot(b)))
    .slice(skip, skip + count)
    .sort((a, b) => a.source.localeCompare(b.source));
}

/** Loads the databases that the cases ask about. `sources` is for the settings file. */
export async function loadDefog(data: string, cases: readonly DefogCase[]) {
  const loaded = await Promise.all(
    [...new Set(cases.map(({ source }) => source))].map(async (name) => {
      const database = await createDatabase();
      await database.query(readFileSync(join(data, `defog/db/${name}.sql`), "utf8"));
      return { name, database, url: await database.readerUrl() };
    }),
  );
  return {
    sources: Object.fromEntries(loaded.map(({ name, url }) => [name, { url }])),
    drop: () => Promise.all(loaded.map(({ database }) => database.drop())),
  };
}

/** A model that reads, presents and reports whatever statement `sqlOf` gives for the case in its prompt. */
export function sending<Case extends { question: string; instructions?: string }>(
  cases: readonly Case[],
  sqlOf: (each: Case) => string,
): Script {
  const asked = ({ question, instructions = "" }: Case) =>
    `\n${`${question.trim()}\n\n${instructions.trim()}`.trim()}\n</data>`;
  return ({ turn, firstUserText }) => {
    const each = cases.find((candidate) => firstUserText.includes(asked(candidate)));
    if (!each) throw new Error(`No case is in this prompt: ${firstUserText}`);
    if (turn > 0) return [{ name: "decline", input: { reason: "not_in_data", message: "A call was refused." } }];
    return [
      { name: "run_read_query", input: { sql: sqlOf(each) } },
      { name: "present_answer", input: { result: "r1" } },
      { name: "compose_report", input: { claims: [{ text: "The table has the answer.", evidence: ["r1"] }] } },
    ];
  };
}

/** Statements that run, and are wrong whatever the gold gives. */
export const SPOILERS = {
  /** Every row twice, or one row of nulls where there is none. */
  doubled: (sql: string) => `SELECT gold.* FROM (VALUES (1), (2)) AS twice LEFT JOIN (${bare(sql)}) AS gold ON true`,
  /** As many rows, each of one garbled value, or again a null where there is none. */
  garbled: (sql: string) => `SELECT md5(gold::text) FROM (VALUES (1)) AS once LEFT JOIN (${bare(sql)}) AS gold ON true`,
};

function bare(sql: string): string {
  return `${sql.replace(/;\s*$/, "")}\n`;
}
