import { readFileSync, statSync } from "node:fs";
import {
  type Document,
  type ErrorCode,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLMap,
} from "yaml";
import type { z } from "zod";
import { decoderFor } from "../core/decoder.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { messageOf } from "../core/text.ts";
import { checkAgainst, type KeyPath } from "./schema-problems.ts";

const MOST_BYTES = 1024 * 1024;
const MOST_ALIASES = 100;
const TOO_LARGE = "The file is larger than 1 MiB, which is the limit.";

const MOST_DEPTH = 32;
const TOO_DEEP = `This is nested more than ${MOST_DEPTH} levels deep, which is the limit.`;
const MISINDENTED = 'Check the indentation, put a space after each key\'s colon, and quote a value that holds ": ".';

// The parser's own messages may quote the text, and with it a password.
const SYNTAX_HINTS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces, not tabs.",
  BAD_INDENT: "Check the indentation, and that every bracket is closed.",
  BLOCK_AS_IMPLICIT_KEY: MISINDENTED,
  MULTILINE_IMPLICIT_KEY: MISINDENTED,
  BAD_DQ_ESCAPE: "A backslash between double quotes starts an escape. Use single quotes.",
  MISSING_CHAR: "A quote, bracket, comma or colon is missing.",
  MULTIPLE_DOCS: "The file holds a second document. Remove the --- line.",
  TAG_RESOLVE_FAILED: "Quote a value that starts with !.",
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

export interface Problem {
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

export type YamlFile<Value> =
  | {
      readonly ok: true;
      readonly value: Value;
      /** The line of a key or list item, such as `["sources", "shop", "url"]`, or of its nearest ancestor in the file. */
      readonly lineOf: (keys: KeyPath) => number;
    }
  | { readonly ok: false; readonly problems: readonly Problem[] };

export function formatProblem({ file, line, message }: Problem): string {
  return `${file}:${line}: ${message}`;
}

/** A file's text, from UTF-8 or from the UTF-16 that PowerShell writes. */
export function readYamlText(path: string): Outcome<string> {
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return refuse("UNREADABLE", `${path} is not a file.`);
    if (stats.size > MOST_BYTES) return refuse("UNREADABLE", `${path}: ${TOO_LARGE}`);
    bytes = readFileSync(path);
  } catch (error) {
    return refuse("UNREADABLE", `${path} cannot be read (${messageOf(error)}).`);
  }
  try {
    const text = decoderFor(bytes, { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return accept(text);
  } catch {
    // Refused below.
  }
  return refuse("UNREADABLE", `${path} is not UTF-8 text. Save it as UTF-8.`);
}

/**
 * Parses `text` and checks it against `schema`, whose objects should be strict. An empty file is an empty mapping.
 * Problems come in line order and never quote a value, which might be a secret.
 */
export function parseYamlFile<Value>(
  text: string,
  path: string,
  schema: z.ZodType<Value>,
  readScalar?: ReadScalar,
): YamlFile<Value> {
  const failure = (found: readonly Omit<Problem, "file">[]): YamlFile<Value> => ({
    ok: false,
    problems: found.map((problem) => ({ file: path, ...problem })).sort((a, b) => a.line - b.line),
  });
  if (Buffer.byteLength(text) > MOST_BYTES) return failure([{ line: 1, message: TOO_LARGE }]);

  const lines = new LineCounter();
  const source = text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");
  const document = parseDocument(source, { lineCounter: lines, merge: true, prettyErrors: false, uniqueKeys: false });
  const lineAt = (offset: number): number => Math.max(1, lines.linePos(offset).line);
  const lineOf = (keys: KeyPath): number => lineAt(offsetOf(document, keys));

  const faults = prepareDocument(document, source, readScalar);
  const problems = faults.map(({ offset, message }) => ({ line: lineAt(offset), message }));
  if (faults.some((fault) => fault.fatal)) return failure(problems);

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: MOST_ALIASES }) ?? {};
  } catch {
    const message = `Aliases (*name) expand more than ${MOST_ALIASES} times, or a merge (<<) is not of a mapping. Write the values out.`;
    return failure([{ line: 1, message }]);
  }
  const checked = checkAgainst(schema, data);
  if (checked.ok) return problems.length > 0 ? failure(problems) : { ok: true, value: checked.value, lineOf };

  // A value that could not be read fails its schema too, which says nothing new.
  const unread = new Set(problems.map(({ line }) => line));
  const mismatches = checked.problems.map(({ keys, message }) => ({ line: lineOf(keys), message }));
  return failure([...problems, ...mismatches.filter(({ line }) => !unread.has(line))]);
}

function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === String(key))
      : undefined;
    const marker = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

/** Given every value but null as it was written (`007` stays `007`), gives the text to use in its place. */
type ReadScalar = (written: string) => Outcome<string>;

interface Fault {
  readonly offset: number;
  readonly message: string;
  /** Whether the document is too broken to check further. */
  readonly fatal: boolean;
}

/** Finds what is wrong with a document as YAML, and passes its values through `readScalar`. */
function prepareDocument(document: Document, source: string, readScalar?: ReadScalar): Fault[] {
  // Errors after the first are mostly its echoes.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (error) {
    const [offset] = error.pos;
    return [{ offset, message: `This is not valid YAML. ${hintFor(error.code, source, offset)}`, fatal: true }];
  }

  const faults: Fault[] = [];
  const report = (node: { range?: readonly number[] | null }, message: string, fatal = true): void => {
    faults.push({ offset: node.range?.[0] ?? 0, message, fatal });
  };
  const anchors = new Map<string, unknown>();
  visit(document, (role, node, ancestors) => {
    if (!isNode(node)) return undefined;
    if (ancestors.filter(isCollection).length > MOST_DEPTH) {
      report(node, TOO_DEEP);
      return visit.BREAK;
    }
    if (role === "key" && !isScalar(node)) report(node, "A key must be plain text. Quote a value that starts with {.");
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) report(node, "This alias names no earlier anchor. Quote a value that starts with *.");
      else if (ancestors.some((ancestor) => ancestor === target)) report(node, "This alias is inside what it names.");
    } else if (node.anchor) anchors.set(node.anchor, node);

    if (isMap(node)) {
      for (const key of repeatedKeys(node)) report(key, "This key appears twice in its mapping. Keep one.", false);
    }
    if (readScalar && isScalar(node) && role !== "key" && node.value !== null) {
      const read = readScalar(node.source ?? "");
      if (read.ok) node.value = read.value;
      else report(node, read.message, false);
    }
    return undefined;
  });
  return faults;
}

function hintFor(code: ErrorCode, source: string, offset: number): string {
  if (source.startsWith("${", offset - 1)) return 'Between brackets, a variable needs quotes: "${NAME}".';
  if (/^```/m.test(source)) return "Remove the ``` lines that were copied with it.";
  if (/(^ *|:)\u00A0/m.test(source)) return "It holds no-break spaces, as text from a web page may. Use plain ones.";
  return SYNTAX_HINTS[code] ?? "Check the indentation, and quote values that hold punctuation.";
}

function repeatedKeys(map: YAMLMap): Scalar[] {
  const seen = new Set<string>();
  return map.items
    .map(({ key }) => key)
    .filter(isScalar)
    .filter(({ value }) => seen.size === seen.add(String(value)).size);
}
