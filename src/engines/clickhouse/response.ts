import type { Readable } from "node:stream";
import { parseError } from "@clickhouse/client";
import { z } from "zod";
import type { Cell } from "../../core/result-set.ts";
import type { Rows } from "../cell-rows.ts";
import type { ReadLimits } from "../driver.ts";
import { decoderOf } from "./cells.ts";

/** JSON takes up to six characters for a byte of text. */
const ESCAPED_LENGTH = 6;
const HEADING_LENGTH = 1024 ** 2;
const LONGEST_ROW = 256 * 1024 ** 2;

export class RowTooLong extends Error {}

const Heading = z.array(z.string());

/** Reads JSONCompactEachRowWithNamesAndTypes. The client's own reader would hold a row of any length. */
export async function rowsOf(body: Readable, limits: ReadLimits, timeZone: string): Promise<Rows> {
  const arrays = arraysOf(body, Math.min(limits.bytes * ESCAPED_LENGTH + HEADING_LENGTH, LONGEST_ROW));
  const first: unknown[][] = [];
  while (first.length < 2) {
    const next = await arrays.next();
    if (next.done) throw parseError("Code: 0. DB::Exception: Only a statement that reads rows can run. (NO_ROWS)");
    first.push(...next.value);
  }
  const [columns, types] = [Heading.parse(first[0]), Heading.parse(first[1])];
  const decoders = types.map((type) => decoderOf(type, timeZone));
  const decoded = (rows: readonly unknown[][]): Cell[][] =>
    rows.map((row) => decoders.map((decoder, at) => (row[at] === null ? null : decoder.decode(row[at]))));
  async function* chunks(): AsyncIterable<Cell[][]> {
    yield decoded(first.slice(2));
    for await (const rows of arrays) yield decoded(rows);
  }
  return { columns, types: decoders.map(({ type }) => type), chunks: chunks() };
}

/** A statement that fails after its first rows has its error written below them, and the response is broken off. */
async function* arraysOf(body: Readable, longestRow: number): AsyncGenerator<unknown[][], void> {
  let rest = "";
  let failure = "";
  try {
    for await (const chunk of body.setEncoding("utf8")) {
      const lines = String(chunk).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      if (rest.length + failure.length > longestRow) throw new RowTooLong();
      const end = failure ? 0 : lines.findIndex((line) => !line.startsWith("[") || !line.endsWith("]"));
      if (end >= 0) failure += `${lines.splice(end).join("\n")}\n`;
      yield lines.map((line) => JSON.parse(line) as unknown[]);
    }
  } catch (error) {
    if (!failure) throw error;
  }
  if (!failure && !rest) return;
  const words = /Code: \d+\. [^]*/.exec(failure + rest)?.[0];
  throw words ? parseError(words) : new Error("its answer was cut short, or is not in the format that was asked for");
}
