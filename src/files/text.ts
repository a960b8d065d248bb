import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export function textOf(bytes: Buffer): { text: string; assumptions: string[] } {
  // Excel on Windows saves Windows-1252 with no mark. Detectors take short files of it for Greek or Czech.
  const unmarked = isUtf8(bytes) ? "UTF-8" : "Windows-1252";
  const text = legacyHookDecode(bytes, unmarked);
  return {
    text: plainText(text),
    assumptions: [
      ...(unmarked !== "UTF-8" && text.length === bytes.length ? [`Read its text as ${unmarked}.`] : []),
      ...(text.includes("\ufffd") ? ["Some of its characters are damaged, and show as “\ufffd”."] : []),
    ],
  };
}

/** With one kind of line end, one kind of space and one spelling of each character. */
export function plainText(text: string): string {
  const lines = text.replace(/\r\n?/g, "\n");
  // Normalising is slow, and changes nothing in the Latin letters of most long files.
  if (!/[\0\u00a0\u02ff-\uffff]/.test(lines)) return lines;
  return lines
    .normalize()
    .replace(/[\u00a0\u202f\u2009]/g, " ")
    .replace(/[\0\u200b\ufeff]/g, "");
}
