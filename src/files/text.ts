import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { chardet } from "jschardet";

const UNMARKED = { includeEncodings: ["utf-8", "windows-1252"] };

export function textOf(bytes: Buffer): { text: string; assumptions: string[] } {
  // The detector looks at a sample, and a long file may have its first accent far down.
  const sample = bytes.subarray(bytes.toString("latin1").search(/[\x80-\xff]|$/));
  const { encoding } = chardet.detect(sample, UNMARKED);
  const text = legacyHookDecode(bytes, encoding ?? undefined);
  return {
    text: plainText(text),
    assumptions: [
      ...(encoding === "Windows-1252" ? ["Read its text as Windows-1252."] : []),
      ...(text.includes("\ufffd") ? ["Some of its characters are damaged, and show as “\ufffd”."] : []),
    ],
  };
}

/** With one kind of line end, one kind of space and one spelling of each character. */
export function plainText(text: string): string {
  const lines = text.replace(/\r\n?/g, "\n");
  // Most long files are ASCII, and normalising them is slow.
  if (Buffer.byteLength(lines) === lines.length && !lines.includes("\0")) return lines;
  return lines
    .normalize()
    .replace(/[\u00a0\u202f\u2009]/g, " ")
    .replace(/[\0\u200b\ufeff]/g, "");
}
