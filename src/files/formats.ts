import { extname } from "node:path";
import { shorten } from "../core/text.ts";

const FORMATS: Readonly<Record<string, Format>> = {
  ".csv": "delimited",
  ".tsv": "delimited",
  // Excel gives this name to "Unicode Text" and "Tab delimited".
  ".txt": "delimited",
  ".xlsx": "workbook",
  ".xlsm": "workbook",
  ".parquet": "parquet",
  ".jsonl": "json-lines",
  ".ndjson": "json-lines",
};

export type Format = "delimited" | "workbook" | "parquet" | "json-lines";

export const formatOf = (name: string): Format | undefined => FORMATS[extname(name).toLowerCase()];

/** Why a file of no known format is not read. */
export function unknownFormat(name: string): string {
  return /\.(?:xls|xlsb|ods|numbers)$/i.test(name)
    ? "Of workbooks I read only .xlsx. Save it as that, or as CSV."
    : "I read CSV, TSV, Excel (.xlsx), Parquet and JSON Lines files.";
}

export const notRead = (name: string, cause: string) => `I did not read ${shorten(name, 120)}. ${cause}`;

/** `Targets 2026.csv` is `targets_2026`. */
export function tableNameOf(file: string, sheet?: string): string {
  const words = `${file.slice(0, file.length - extname(file).length)} ${sheet ?? ""}`.normalize("NFC").toLowerCase();
  const name = (words.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["file"]).join("_");
  // Those are the names of results.
  return /^r\d+$/.test(name) ? `${name}_file` : name;
}

/** `name`, or with the first number after it that makes it new. It is added to `taken`. */
export function claimName(name: string, taken: Set<string>, separator: string): string {
  let free = name;
  for (let number = 2; taken.has(free.toLowerCase()); number++) free = `${name}${separator}${number}`;
  taken.add(free.toLowerCase());
  return free;
}
