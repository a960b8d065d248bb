import { z } from "zod";
import { isRecord, parseJson } from "../core/json.ts";
import { nearest } from "../core/nearest.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { countOf, messageOf } from "../core/text.ts";
import { problemWith } from "../runs/admission/screen-question.ts";

const MOST_CASES = 10_000;
export const MOST_GOLDS = 20;
const MOST_PROBLEMS = 10;
const FORM =
  'Write one object on each line, such as {"question": "How many orders?", "sql": "SELECT count(*) FROM orders"}.';

const optional = z.string("must be text").trim().nullish();
const Line = z.object({
  id: z.union([z.string(), z.number()], "must be text or a number").nullish(),
  question: z.string("must be text").trim(),
  sql: z
    .union([z.string(), z.array(z.string())], "must be text, a list of statements, or null while it is not known")
    .nullish(),
  spec: z.record(z.string(), z.unknown(), "must be a query spec").nullish(),
  instructions: optional,
  source: optional,
});

/** Any of the `others` is as right as `sql`. */
export type GoldQuery = { readonly sql: string; readonly others: readonly string[] } | { readonly spec: unknown };

export interface Case {
  readonly id: string | number | null;
  readonly line: number;
  readonly question: string;
  /** What is asked: the question, then any instructions. */
  readonly text: string;
  /** Null where nobody has written the gold statement yet. */
  readonly gold: GoldQuery | null;
  readonly source: string | null;
}

/** Every line is checked before any is asked, since asking costs money. Keys of other tools are passed over. */
export function parseCases(text: string): Outcome<Case[]> {
  if (Array.isArray(parseJson(text.trim())))
    return refuse(
      "BAD_INPUT",
      `It is one JSON list. Remove its brackets, and the commas between its questions. ${FORM}`,
    );
  const parsed = text
    .split(/\r\n?|\n/)
    // Files that were joined end to end can have a byte order mark on any line, and trim() takes it for a space.
    .map((line, index) => ({ json: line.trim(), line: index + 1 }))
    .flatMap(({ json, line }) => (json === "" ? [] : [parseCase(json, line)]));
  if (parsed.length === 0) return refuse("BAD_INPUT", `It has no questions. ${FORM}`);
  if (parsed.length > MOST_CASES) {
    return refuse("BAD_INPUT", `It has over ${countOf(MOST_CASES, "line")}, which is the limit. Split it.`);
  }
  const problems = parsed.filter((each) => typeof each === "string");
  if (problems.length === 0) return accept(parsed.filter((each) => typeof each !== "string"));
  const more = problems.length > MOST_PROBLEMS ? [`And ${countOf(problems.length - MOST_PROBLEMS, "more line")}.`] : [];
  return refuse("BAD_INPUT", [...problems.slice(0, MOST_PROBLEMS), ...more, FORM].join("\n"));
}

function parseCase(json: string, line: number): Case | string {
  let object: unknown;
  try {
    object = JSON.parse(json);
  } catch (error) {
    return `Line ${line} is not JSON: ${messageOf(error)}.`;
  }
  if (!isRecord(object)) return `Line ${line} is not an object.`;
  const fields = Line.safeParse(object);
  if (!fields.success) {
    const [issue] = fields.error.issues;
    const key = String(issue?.path[0]);
    return key in object ? `Line ${line}: "${key}" ${issue?.message}.` : `Line ${line} has no "${key}".`;
  }
  // Without its instructions, a question would be scored as wrong for no fault of the model's.
  const [misspelt] = "instructions" in object ? [] : Object.keys(object).filter(isMeantAsInstructions);
  if (misspelt) return `Line ${line} has "${misspelt}". Rename it to "instructions".`;

  const { id = null, question, sql, spec, instructions, source } = fields.data;
  if (sql === undefined && !spec) return `Line ${line} has no "sql".`;
  const [first, ...others] = [sql ?? []].flat().flatMap((statement) => statement.trim() || []);
  if (others.length >= MOST_GOLDS) return `Line ${line} has over ${MOST_GOLDS} gold statements, which is the limit.`;
  if (first && spec) return `Line ${line} has both "sql" and "spec". Keep the one that is right.`;
  const gold = spec ? { spec } : first ? { sql: first, others } : null;
  const text = instructions ? `${question}\n\n${instructions}` : question;
  const problem = problemWith(question) ?? problemWith(text);
  if (problem) return `Line ${line}: ${problem.message}`;
  return { id, line, question, text, gold, source: source || null };
}

function isMeantAsInstructions(key: string): boolean {
  return Math.abs(key.length - "instructions".length) <= 2 && nearest(key, ["instructions"]).length > 0;
}
