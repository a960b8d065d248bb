import { posix } from "node:path";
import { unzipSync } from "fflate";
import { SaxesParser } from "saxes";
import { decoderFor } from "../core/decoder.ts";
import { countOf } from "../core/text.ts";
import { FileFault } from "./file-fault.ts";
import {
  MOST_COLUMNS,
  MOST_ROWS,
  MOST_SHEETS,
  MOST_UNZIPPED_BYTES,
  TOO_LARGE_UNZIPPED,
  TOO_LONG,
  TOO_WIDE,
} from "./limits.ts";
import { parseNumber } from "./numbers.ts";
import { BUILT_IN_FORMATS, type NumberFormat, numberText, parseFormat } from "./workbook-numbers.ts";

const CHUNK_BYTES = 1 << 20;
const GENERAL = parseFormat("General");

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  read(): SheetCells;
}

export interface SheetCells {
  /** Dates are ISO text, and numbers have a decimal point. Rows and cells that are empty are holes. */
  readonly rows: readonly (readonly (string | undefined)[] | undefined)[];
  /** The indexes of the columns in which a number has decimals. */
  readonly fractional: ReadonlySet<number>;
  readonly assumptions: readonly string[];
}

type Attributes = Readonly<Record<string, string | undefined>>;

interface Book {
  readonly strings: readonly string[];
  /** The number format of each style. */
  readonly formats: readonly NumberFormat[];
  readonly from1904: boolean;
}

/** The sheets of an .xlsx file. Ready-made readers turn errors, merged labels and uncalculated formulas into blanks. */
export function sheetsOf(bytes: Uint8Array): Sheet[] {
  const parts = unzip(bytes);
  const targets = new Map<string | undefined, string>();
  const ofType = new Map<string, string>();
  walk(parts["xl/_rels/workbook.xml.rels"], (tag, { Id, Target = "", Type = "" }) => {
    const path = posix.resolve("/xl", Target).slice(1);
    if (tag === "Relationship") ofType.set(posix.basename(Type), path);
    if (Type.endsWith("/worksheet")) targets.set(Id, path);
  });
  const listed: Attributes[] = [];
  let from1904 = false;
  walk(parts["xl/workbook.xml"], (tag, attributes) => {
    if (tag === "sheet") listed.push(attributes);
    if (tag === "workbookPr") from1904 ||= isOn(attributes["date1904"]);
  });
  if (listed.length === 0) throw new FileFault(NO_WORKBOOK);
  if (listed.length > MOST_SHEETS)
    throw new FileFault(`It has more than the limit of ${MOST_SHEETS} sheets. Keep only those that you need.`);

  const strings = sharedStrings(parts[ofType.get("sharedStrings") ?? ""]);
  const book = { strings, formats: formatsOf(parts[ofType.get("styles") ?? ""]), from1904 };
  return listed.flatMap((attributes) => {
    const path = targets.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1]);
    const { name = "", state = "visible" } = attributes;
    return path ? { name, isHidden: state !== "visible", read: () => cellsOf(parts[path], book) } : [];
  });
}

const NO_WORKBOOK = "It is damaged, has a password, or is no .xlsx workbook. Open it, and save it again as .xlsx.";
const isOn = (flag: string | undefined) => flag === "1" || flag === "true";

function unzip(bytes: Uint8Array): Record<string, Uint8Array | undefined> {
  let unzipped = 0;
  try {
    return unzipSync(bytes, {
      filter({ name, originalSize }) {
        if (!/^xl\/.*\.(?:xml|rels)$/.test(name) || /^xl\/(?:pivotCache|calcChain)/.test(name)) return false;
        unzipped += originalSize;
        if (unzipped > MOST_UNZIPPED_BYTES) throw new FileFault(TOO_LARGE_UNZIPPED);
        return true;
      },
    });
  } catch (error) {
    throw error instanceof FileFault ? error : new FileFault(NO_WORKBOOK);
  }
}

/** Calls `close` with the text since the last tag opened. Tags lose their prefixes. */
function walk(
  xml: Uint8Array | undefined,
  open: (tag: string, attributes: Attributes) => void,
  close?: (tag: string, text: string) => void,
): void {
  if (!xml) return;
  const parser = new SaxesParser();
  const local = (name: string) => name.slice(name.indexOf(":") + 1);
  let text = "";
  parser.on("opentag", ({ name, attributes }) => {
    text = "";
    open(local(name), attributes);
  });
  parser.on("text", (more) => (text += more));
  parser.on("cdata", (more) => (text += more));
  parser.on("closetag", ({ name }) => close?.(local(name), text));
  parser.on("error", () => {
    throw new FileFault(NO_WORKBOOK);
  });
  const decoder = decoderFor(xml);
  for (let at = 0; at < xml.length; at += CHUNK_BYTES)
    parser.write(decoder.decode(xml.subarray(at, at + CHUNK_BYTES), { stream: true }));
  parser.close();
}

/** Excel writes a control character as `_x000D_`. */
const unescaped = (text: string) =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

function sharedStrings(xml: Uint8Array | undefined): string[] {
  const strings: string[] = [];
  let pieces: string[] = [];
  walk(
    xml,
    () => {},
    (tag, text) => {
      if (tag === "t") pieces.push(text);
      // A guide to pronunciation is no part of the text.
      if (tag === "rPh") pieces.pop();
      if (tag !== "si") return;
      strings.push(unescaped(pieces.join("")));
      pieces = [];
    },
  );
  return strings;
}

function formatsOf(xml: Uint8Array | undefined): NumberFormat[] {
  const codes = new Map(BUILT_IN_FORMATS);
  const formats: NumberFormat[] = [];
  let isOfCells = false;
  walk(
    xml,
    (tag, { numFmtId = "0", formatCode = "" }) => {
      if (tag === "numFmt") codes.set(Number(numFmtId), formatCode);
      if (tag === "cellXfs") isOfCells = true;
      if (tag === "xf" && isOfCells) formats.push(parseFormat(codes.get(Number(numFmtId)) ?? ""));
    },
    (tag) => (isOfCells &&= tag !== "cellXfs"),
  );
  return formats;
}

function placeOf(reference: string): { row: number; column: number } {
  const [, letters = "", digits] = /^([A-Z]*)(\d*)/.exec(reference) ?? [];
  let column = 0;
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
  return { row: Number(digits) - 1, column: column - 1 };
}

function cellsOf(xml: Uint8Array | undefined, book: Book): SheetCells {
  const rows: (string | undefined)[][] = [];
  const fractional = new Set<number>();
  const merges: string[] = [];
  const hidden: number[] = [];
  let [row, column, value, hasFormula] = [-1, -1, "", false];
  let cell: Attributes = {};

  function textOfCell(): string {
    const { t: type = "n", s: style = 0 } = cell;
    if (value === "") return hasFormula && type === "n" ? "#NOT CALCULATED" : "";
    if (type === "s") return book.strings[Number(value)] ?? "";
    if (type === "b") return String(isOn(value));
    if (type === "d") return value.replace(/(?:T00:00:00(?:\.0+)?)?Z?$/, "");
    if (type !== "n") return unescaped(value);
    const text = numberText(value, book.formats[Number(style)] ?? GENERAL, book.from1904);
    if (text.includes(".")) fractional.add(column);
    return text;
  }

  walk(
    xml,
    (tag, attributes) => {
      const { r: reference, ref: range } = attributes;
      if (tag === "c")
        [cell, column, value, hasFormula] = [attributes, reference ? placeOf(reference).column : column + 1, "", false];
      else if (tag === "f") hasFormula = true;
      else if (tag === "mergeCell" && range) merges.push(range);
      else if (tag === "row") [row, column] = [reference ? Number(reference) - 1 : row + 1, -1];
      if (tag === "row" && isOn(attributes["hidden"])) hidden.push(row);
    },
    (tag, text) => {
      if (tag === "v" || tag === "t") value += text;
      const content = tag === "c" ? textOfCell() : "";
      if (content === "") return;
      if (column >= MOST_COLUMNS) throw new FileFault(TOO_WIDE);
      if (row >= MOST_ROWS) throw new FileFault(TOO_LONG);
      (rows[row] ??= [])[column] = content;
    },
  );

  const filledDown = merges.filter((range) => fillDown(rows, range)).length;
  const hiddenRows = hidden.filter((at) => rows[at]).length;
  return {
    rows,
    fractional,
    assumptions: [
      ...(filledDown > 0 ? ["A label in merged cells counts for each of their rows."] : []),
      ...(hiddenRows > 0 ? [`Included ${countOf(hiddenRows, "hidden or filtered row")}.`] : []),
    ],
  };
}

/** Repeats a merged label down its rows. An amount is left in the first, or it would be summed several times. */
function fillDown(rows: readonly (string | undefined)[][], range: string): boolean {
  const [from, to] = range.split(":").map(placeOf);
  const label = from && rows[from.row]?.[from.column];
  if (!from || !to || !label || to.row === from.row) return false;
  const isLeading = !rows[from.row]?.slice(0, from.column).some(Boolean);
  if (parseNumber(label) && !(isLeading && /^(?:19|20)\d\d$/.test(label))) return false;
  for (const row of rows.slice(from.row, to.row + 1)) if (row) row[from.column] = label;
  return true;
}
