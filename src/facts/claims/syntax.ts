import { accept, type Outcome, refuse } from "../../core/refusal.ts";

type Parsed<Value> = Outcome<Value, "PLACEHOLDER_INVALID">;

function invalid(message: string): Parsed<never> {
  return refuse("PLACEHOLDER_INVALID", message);
}

export interface Segment {
  readonly text: string;
  readonly isPlaceholder: boolean;
}

/** Cuts a text into words and what stands in `{…}` or `{{…}}`, by turns, starting and ending with words. */
export function segmentsOf(text: string): Parsed<Segment[]> {
  const segments: Segment[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth < 0) break;
    if (depth !== (brace === "{" ? 1 : 0)) continue;
    const inside = text.slice(start, index).trim();
    const isPlaceholder = brace === "}";
    segments.push({
      text: isPlaceholder ? inside.replace(/^\{([^]*)\}$/, "$1").trim() : text.slice(start, index),
      isPlaceholder,
    });
    start = index + 1;
  }
  if (depth !== 0) return invalid("A brace has no partner. Write each placeholder whole, as in {revenue[USA]}.");
  return accept([...segments, { text: text.slice(start), isPlaceholder: false }]);
}

/** Splits at the commas that no bracket or double quote encloses. */
export function splitList(text: string): string[] {
  const parts = [""];
  let [depth, quoted] = [0, false];
  for (const character of text) {
    if (character === '"') quoted = !quoted;
    else if (!quoted) depth += Number("([".includes(character)) - Number(")]".includes(character));
    parts.push(...(character === "," && depth === 0 && !quoted ? [""] : [(parts.pop() ?? "") + character]));
  }
  return parts.map((part) => part.trim());
}

export function unquoted(text: string): string {
  return text.trim().replace(/^(["'`])([^]*)\1$/, "$2");
}

export function callOf(text: string): { name: string; operands: string[] } | null {
  const [, name, inside] = /^([a-z]+)\s*\(([^]*)\)$/i.exec(text) ?? [];
  return name && inside !== undefined ? { name: name.toLowerCase(), operands: splitList(inside) } : null;
}

/** The parts of `r2.revenue[USA, 2024]`. */
export function referenceOf(text: string): { result: string | null; column: string; selector: string | null } {
  const [prefix = "", result = null] = /^((?:s\d+(?:-[a-z\d]+)*\.)?r\d+)\s*[.:]/i.exec(text) ?? [];
  const open = text.endsWith("]") ? text.indexOf("[") : -1;
  return {
    result: result?.toLowerCase() ?? null,
    column: unquoted(text.slice(prefix.length, open < 0 ? undefined : open)),
    selector:
      open < 0
        ? null
        : text
            .slice(open + 1, -1)
            .replace(/^([^[\]]*)\]\s*\[([^[\]]*)$/, "$1, $2")
            .trim(),
  };
}
