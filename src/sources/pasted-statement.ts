import { DIALECTS } from "../engines/dialects.ts";

const LANGUAGES = ["sql", "postgresql", "psql", "pgsql", "plpgsql", ...DIALECTS].join("|");
const FENCED = new RegExp(`\`{3}(?:(?:${LANGUAGES})\\s)?([^]*?)(?:\`{3}|$)`, "gi");
const INLINE = /`([^`]+)`/g;
const OPENS_A_READ = /^(?:\s|\(|--.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:select|with|values|explain)\b/i;
/** In running text, "with" is a word unless a name and AS follow. */
const FIRST_KEYWORD =
  /\bselect\b|\bwith\s+(?:recursive\s+)?\S+?\s*(?:\([^()]*\)\s*)?\sas\s*(?:\(|not\b|materialized\b)/i;
const EXPLAIN = /^explain\s*(?:\((?!\s*select)[^()]*\)\s*|(?:analy[sz]e|verbose|query\s+plan)\s+)*/i;

/** Slack takes `o.id` for a host name, and an address for a link. */
const AUTO_LINK = /<(?:https?:\/\/|mailto:)([^\s<>|]+)\|\1>/g;
/** What is quoted or commented in the ordinary way was not touched by an editor, and is kept as it is. */
const INTACT = /'(?:[^']|'')*'|"[^"]*"|--.*|\/\*[^]*?(?:\*\/|$)|\$\$[^]*?\$\$/;
const CURLY_STRING = /[‘’‚](?:[^‘’']|(?<=\p{L})’(?=\p{L}))*[‘’']/u;
const DAMAGE = /&(?:amp|lt|gt|quot|apos|nbsp|#39|#160);|[“”„]|[\u00a0\u2007\u202f\u200b-\u200d\u2060\ufeff]/;
const PIECES = new RegExp(`(${INTACT.source})|(${CURLY_STRING.source})|${DAMAGE.source}`, "gu");

const MENDED: Readonly<Record<string, string>> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&apos;": "'",
  "&#39;": "'",
  "&nbsp;": " ",
  "&#160;": " ",
  "“": '"',
  "”": '"',
  "„": '"',
  "\u00a0": " ",
  "\u2007": " ",
  "\u202f": " ",
};

/** Undoes what chat clients and word processors do to SQL. A statement that they did not touch comes back the same. */
export function mendPasted(sql: string): string {
  return sql
    .replace(AUTO_LINK, "$1")
    .replace(PIECES, (piece, intact: string | undefined, curly: string | undefined) => {
      if (intact !== undefined) return piece;
      if (curly === undefined) return MENDED[piece] ?? "";
      const inside = piece.slice(1, -1).replace(/&(?:amp|lt|gt);/g, (entity) => MENDED[entity] ?? entity);
      return `'${inside.replaceAll("’", "''")}'`;
    })
    .trim();
}

/** The reads that a message holds, mended: those in code fences, else in backticks, else from its first keyword on. */
export function pastedStatements(message: string): string[] {
  for (const marks of [FENCED, INLINE]) {
    const marked = [...message.matchAll(marks)].map(([, code = ""]) => mendPasted(code));
    const reads = marked.filter((code) => OPENS_A_READ.test(code) && /\s/.test(code));
    if (reads.length > 0) return reads.map((code) => code.replace(EXPLAIN, ""));
  }
  const start = message.search(FIRST_KEYWORD);
  return start < 0 || message.includes("```") ? [] : [mendPasted(message.slice(start))];
}
