import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { chardet } from "jschardet";

/** Given more to choose from, detectors take a short file from Excel for Greek or Czech. */
const UNMARKED = { includeEncodings: ["ascii", "utf-8", "windows-1252"] };

export function textOf(bytes: Buffer): { text: string; assumptions: string[] } {
  // The detector reads only the start of what it is given, and a long file may have its first accent far down.
  // With no accent at all, it is given the last byte.
  const { encoding } = chardet.detect(bytes.subarray(bytes.toString("latin1").search(/[\x80-\xff]/)), UNMARKED);
  const text = legacyHookDecode(bytes, encoding ?? undefined);
  return {
    text: plainText(text),
    assumptions: [
      ...(encoding === "Windows-1252"
        ? ["Read its text as Windows-1252. If letters look wrong, save it as UTF-8."]
        : []),
      ...(text.includes("\ufffd") ? ["Some of its characters are damaged, and show as “\ufffd”."] : []),
    ],
  };
}

/** With one kind of line end, one kind of space and one spelling of each character. */
export function plainText(text: string): string {
  const lines = text.replaceAll("\r\n", "\n").replaceAll("\r", "\n");
  // Normalising is slow, and changes nothing in the Latin letters of most long files.
  if (!/[\0\u00a0\u02ff-\uffff]/.test(lines)) return lines;
  return lines
    .normalize()
    .replace(/[\u00a0\u202f\u2009]/g, " ")
    .replace(/[\0\u200b\ufeff]/g, "");
}
