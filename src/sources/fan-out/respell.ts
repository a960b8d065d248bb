import { enquote, type Token } from "../../engines/token.ts";

/** Stands for GROUP BY ALL, as the one item of that clause. */
export const ALL_GROUPS = "all groups";

/*
 * The rules see the text inside one pair of brackets, with one space between tokens. In it, `(7)` is an inner pair,
 * `"7"` a quoted name and `'7'` a string, so that nothing inside those can be taken for syntax.
 */
const PAIR = String.raw`\(\d+\)`;
const NAME = String.raw`(?:[\p{L}_][\p{L}\p{N}_$]*|"\d+")`;
const PATH = String.raw`${NAME}(?: \. ${NAME}){0,3}`;
const END = String.raw`(?= (?:window|order|limit|union|intersect|except) |$)`;
const UNIT = "(?:microsecond|millisecond|second|minute|hour|day|week|month|quarter|year)s?";

const rule = (pattern: string, replacement: string) => [new RegExp(pattern, "gu"), replacement] as const;

/** In order. Each keeps what decides which rows repeat, and may drop the rest. */
const RULES = [
  rule(" ;", ""),
  rule(String.raw` ,(?= (?:from|where|group|order) |$)`, ""),
  rule(
    String.raw`^((?: with .*? as ${PAIR})?)( from .+?)( select .+?)(?= (?:where|group|qualify|order|limit) |$)`,
    "$1$3$2",
  ),
  rule(String.raw`^((?: with .*? as ${PAIR})?)( from )`, "$1 select *$2"),
  rule(String.raw`( select| ,) (${NAME}) : (${NAME} ${PAIR}.*?)(?= , | from )`, "$1 $3 as $2"),
  rule(String.raw` : (?=${NAME})`, " . "),
  rule(String.raw`(?<= select) top \d+`, ""),
  rule(
    String.raw`(?<= \*)(?: (?:exclude|except|replace|rename) (?:${PAIR}|${NAME})(?= (?:,|from|replace|rename) ))+`,
    "",
  ),
  rule(String.raw`(?<= (?:from|join) ${PATH}(?: (?:as )?${NAME})?) final(?! \.)`, ""),
  rule(String.raw` (?:use|force|ignore) (?:index|key) ${PAIR}| global(?= (?:in|not|join|left|inner|any|all) )`, ""),
  // These joins find at most one row, which is what is assumed of a function's.
  rule(
    String.raw` (?:left |inner )?(?:any|asof|semi|anti)(?: left| inner)? join (${PATH}|${PAIR})`,
    " left join one_row ()",
  ),
  rule(" straight_join| all(?: inner)? join", " join"),
  rule(String.raw` using (?!sample )(${NAME}(?: , ${NAME})*)`, " using ( $1 )"),
  rule(" prewhere (.+?) where ", " where $1 and "),
  rule(" prewhere ", " where "),
  rule(" group by all", ` group by "${ALL_GROUPS}"`),
  rule(" group by (.+?) with (?:rollup|cube)", " group by rollup ( $1 )"),
  rule(" with totals| (?:ignore|respect) nulls", ""),
  rule(" order by all", " order by 1"),
  rule(String.raw`( select)(?: distinct)?( .+?) limit \d+ by (.+?)${END}`, "$1 distinct on ( $3 )$2"),
  rule(String.raw` limit \d+ , `, " limit "),
  rule(String.raw` interval (?:- )?(?:[\d.]+|'\d+'|${PAIR}|${PATH}) ${UNIT}\b`, " '1'"),
  rule(String.raw` as '(\d+)'`, ' as "$1"'),
  rule(" (?:not )?(?:regexp|rlike|glob) ", " ~ "),
  rule(String.raw` (?:div|mod) (?!\()`, " / "),
  rule(" <=> ", " = "),
  rule(String.raw`(?<=${PAIR}) ${PAIR}`, ""),
];

const CONDITIONAL = /^(sum|avg|count)_?if$/;
const CASTS = /^(?:cast|try_cast|safe_cast)$/;
const AGGREGATES = /^(?:sum|total|avg|count|min|max)(?:_?if)?$/;
const NOT_A_CALL =
  /^(?:|select|from|join|on|using|where|and|or|not|in|as|by|when|then|else|over|filter|having|distinct|rollup|exists|\W+)$/;

interface Level {
  /** The word before its opening bracket. */
  readonly callee: string;
  text: string;
  /** No query or aggregate is inside it. */
  isPlain: boolean;
}

/**
 * A statement of any dialect in words that PostgreSQL's parser takes, to be checked and never run. `roughly` also cuts
 * the arguments of ordinary functions down to the names in them, which gets past syntax that no rule knows.
 */
export function respell(tokens: readonly Token[], fold: (name: string) => string, roughly: boolean): string {
  const pairs: string[] = [];
  const texts = new Map<string, number>();
  const numbered = (text: string) => texts.get(text) ?? texts.set(text, texts.size).size - 1;
  const outer: Level[] = [];
  let level: Level = { callee: "", text: "", isPlain: false };

  for (const [at, { kind, text, value }] of tokens.entries()) {
    const before = tokens[at - 1];
    if (text === "(" || text === "[") {
      outer.push(level);
      level = { callee: text === "(" && before?.kind === "word" ? before.value : "", text: "", isPlain: true };
    } else if (text === ")" || text === "]") {
      const inner = level;
      level = outer.pop() ?? inner;
      level.isPlain &&= inner.isPlain;
      const [name, inside, after = ""] = call(inner, roughly, pairs);
      const start = level.text.slice(0, level.text.length - inner.callee.length) + name;
      // A subscript is dropped, and a list is read as a call.
      const isSubscript = text === "]" && /[)"]$|(?<! (?:select|in|then|else|array|join)|\W)$/.test(start);
      if (!isSubscript)
        level.text = `${start.replace(/ array$/, "")}${text === "]" ? " list" : ""} (${pairs.push(inside) - 1})${after}`;
    } else if (kind === "string") level.text += ` '${numbered(value)}'`;
    else if (kind === "quoted") level.text += ` "${numbered(fold(value))}"`;
    else {
      level.text += ` ${kind === "word" ? value : text}`;
      if (kind === "word" && (value === "select" || AGGREGATES.test(value))) level.isPlain = false;
    }
  }

  const written = [...texts.keys()];
  const unfold = (text: string): string =>
    text.replace(/\((\d+)\)|"(\d+)"/g, (_, pair?: string, name?: string) =>
      pair ? `(${unfold(pairs[Number(pair)] ?? "")} )` : enquote(written[Number(name)] || "?", '"'),
    );
  return unfold(rewritten(level.text, pairs));
}

/** What a closed pair becomes: the word before it, its inside, and what follows it. */
function call({ callee, text, isPlain }: Level, roughly: boolean, pairs: readonly string[]): [string, string, string?] {
  const inside = rewritten(text, pairs);
  const [first = "", second, third] = inside.split(" ,");
  const aggregate = CONDITIONAL.exec(callee)?.[1];
  if (aggregate) return [aggregate, second ? first : " *", ` filter ( where${second ?? first} )`];
  if (/^iff?$/.test(callee) && third) return ["", ` case when${first} then${second} else${third} end`];
  if (CASTS.test(callee)) return ["cast", inside.replace(/ as (?!date$).*/, " as text")];
  if (callee === "filter") return [callee, inside.replace(/^(?: where)?/, " where")];
  if (/^current_\w+$/.test(callee)) return ["now", ""];
  if (!roughly || !isPlain || NOT_A_CALL.test(callee) || AGGREGATES.test(callee)) return [callee, inside];
  // In quotes, a keyword is a name that no column has.
  const operands = (inside.match(OPERAND) ?? []).map((each) => (/^[^ "(]+$/.test(each) ? `"${each}"` : each));
  return [callee, ` ${operands.join(" , ")}`];
}

const OPERAND = new RegExp(String.raw`(?<= )(?:(?:${NAME} )?${PAIR}|${PATH})`, "gu");

function rewritten(text: string, pairs: readonly string[]): string {
  const plain = RULES.reduce((so, [pattern, replacement]) => so.replace(pattern, replacement), text);
  // QUALIFY nearly always keeps one row of each partition.
  return plain.replace(QUALIFIED, (_, select: string, rest: string, condition: string) => {
    const window = pairs[Number(/ over \((\d+)\)/.exec(`${condition}${rest}`)?.[1])] ?? "";
    return `${select} distinct on (${/ partition by( .+?)(?= order by |$)/.exec(window)?.[1] ?? " 0"} )${rest}`;
  });
}

const QUALIFIED = new RegExp(`( select)(?: distinct)?( .+?) qualify( .+?)${END}`, "gu");
