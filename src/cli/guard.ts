import { once } from "node:events";
import { z } from "zod";
import { decoderFor } from "../core/decoder.ts";
import { type Outcome, refuse } from "../core/refusal.ts";
import { guardStatement } from "../sources/guard.ts";
import type { Dialect } from "../sources/source.ts";

/** Enough for the longest statement with every character escaped, and for other fields beside it. */
const MAX_LINE_CHARACTERS = 1_000_000;

const Line = z.object({ sql: z.string() });

/** Prints one verdict for each line of standard input that is not blank. The status is 0 if all of them passed. */
export async function guard({ dialect }: { readonly dialect: Dialect }): Promise<number> {
  let status = 0;
  let lineNumber = 0;
  for await (const line of linesOf(decoded(process.stdin))) {
    lineNumber++;
    if (line.trim() === "") continue;
    const verdict = await judge(dialect, line, lineNumber);
    if (!verdict.ok) status = 1;
    const { code, message } = verdict.ok ? { code: null, message: null } : verdict;
    const hasRoom = process.stdout.write(`${JSON.stringify({ ok: verdict.ok, code, message })}\n`);
    if (!hasRoom) await once(process.stdout, "drain");
  }
  return status;
}

async function judge(dialect: Dialect, line: string, lineNumber: number): Promise<Outcome<string>> {
  const badLine = (problem: string) =>
    refuse("BAD_INPUT", `Line ${lineNumber} ${problem}. Write one object on each line, such as {"sql": "SELECT 1"}.`);
  if (line.length > MAX_LINE_CHARACTERS) {
    return refuse("SQL_TOO_LARGE", `Line ${lineNumber} has over a million characters. Send a shorter statement.`);
  }
  let json: unknown;
  try {
    // Files that were joined end to end can have a byte order mark on any line, and trim() takes it for a space.
    json = JSON.parse(line.trim());
  } catch {
    return badLine("is not JSON");
  }
  const parsed = Line.safeParse(json);
  return parsed.success ? guardStatement(dialect, parsed.data.sql) : badLine('has no "sql" that is a string');
}

async function* decoded(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of input) {
    decoder ??= decoderFor(chunk);
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder?.decode() ?? "";
}

/** Unlike readline, this keeps no more of an endless line than it takes to know that it is too long. */
async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of chunks) {
    const [first = "", ...rest] = chunk.split("\n");
    if (unfinished.length <= MAX_LINE_CHARACTERS) unfinished += first;
    for (const line of rest) {
      yield unfinished;
      unfinished = line;
    }
  }
  yield unfinished;
}
