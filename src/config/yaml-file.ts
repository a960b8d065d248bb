import { readFileSync, statSync } from "node:fs";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { decoderFor, messageOf } from "../core/text.ts";
import { checkAgainst, type KeyPath } from "./schema-problems.ts";
import { prepareDocument, type ReadScalar } from "./yaml-document.ts";

const MOST_BYTES = 1024 * 1024;
const MOST_ALIASES = 100;
const TOO_LARGE = "The file is larger than 1 MiB, which is the limit.";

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
