import { memoise } from "../../core/memoise.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { Calendar } from "../../semantic/spec/periods.ts";
import { collect } from "../lexicon/field-phrases.ts";
import type { Term } from "../lexicon/find-terms.ts";
import type { Word } from "../text/words.ts";

export interface Input {
  readonly words: readonly Word[];
  /** For each word, the terms that start at it. */
  readonly terms: readonly (readonly Term[])[];
  /** For each word, whether the grammar may take it as one of its own. */
  readonly free: readonly boolean[];
  readonly model: SemanticModel;
  readonly calendar: Calendar;
}

interface Match<Value> {
  readonly value: Value;
  readonly next: number;
}

/** Gives every way in which the words from `at` on can begin. Nothing is preferred, so ambiguity stays visible. */
export type Parser<Value> = (input: Input, at: number) => readonly Match<Value>[];

const vocabulary = new Set<string>();

/** Every word that any rule has. */
export const KEYWORDS: ReadonlySet<string> = vocabulary;

/** Fixed words. In a pattern, `a|b` is a choice, `(…)` groups, and `[…]` may be left out. */
export function say(...patterns: readonly string[]): Parser<string> {
  return whenNeeded(patterns, () => anyPhrase(patterns.flatMap(expand)));
}

/** Every command loads the grammar, and few read a question, so patterns are expanded at their first use. */
function whenNeeded<Value>(patterns: readonly string[], build: () => Parser<Value>): Parser<Value> {
  for (const key of patterns.join(" ").match(/[^\s|()[\]]+/g) ?? []) vocabulary.add(key);
  let parser: Parser<Value> | undefined;
  return (input, at) => (parser ??= build())(input, at);
}

function anyPhrase(spelled: Iterable<string>): Parser<string> {
  const phrases = [...new Set(spelled)].map((phrase) => phrase.split(" ").filter(Boolean));
  const byFirstWord = collect(phrases.map((keys) => [keys[0] ?? "", keys] as const));
  const empty = byFirstWord.get("") ?? [];
  return ({ words, free }, at) =>
    [...empty, ...(byFirstWord.get(words[at]?.key ?? " ") ?? [])]
      .filter((keys) => keys.every((key, step) => free[at + step] && words[at + step]?.key === key))
      .map((keys) => ({ value: keys.join(" "), next: at + keys.length }));
}

function expand(pattern: string): string[] {
  const tokens = pattern.match(/[|()[\]]|[^\s|()[\]]+/g) ?? [];
  /** Takes the tokens up to the bracket that closes them. */
  function choices(): string[] {
    let phrases = [""];
    for (let token = tokens.shift(); token && token !== ")" && token !== "]"; token = tokens.shift()) {
      if (token === "|") return [...phrases, ...choices()];
      const endings = token === "(" ? choices() : token === "[" ? [...choices(), ""] : [token];
      phrases = phrases.flatMap((phrase) => endings.map((ending) => `${phrase} ${ending}`.trim()));
    }
    return phrases;
  }
  return [...new Set(choices())];
}

/** Patterns, each with what it means. */
export function meanings<const Value>(table: Readonly<Record<string, Value>>): Parser<Value> {
  return whenNeeded(Object.keys(table), () => {
    const byPhrase = collect(
      Object.entries(table).flatMap(([pattern, value]) => expand(pattern).map((phrase) => [phrase, value] as const)),
    );
    return interpret(anyPhrase(byPhrase.keys()), (phrase) => byPhrase.get(phrase) ?? []);
  });
}

/** One word, read by a function that gives null for a word that it does not take. */
export function word<Value>(read: (key: string) => Value | null): Parser<Value> {
  return ({ words, free }, at) => {
    const value = free[at] ? read(words[at]?.key ?? "") : null;
    return value === null ? [] : [{ value, next: at + 1 }];
  };
}

/** One term, read in the same way. */
export function term<Value>(read: (found: Term, input: Input) => Value | null): Parser<Value> {
  return (input, at) =>
    (input.terms[at] ?? []).flatMap((found) => {
      const value = read(found, input);
      return value === null ? [] : [{ value, next: found.to }];
    });
}

export function either<Value>(...parsers: readonly Parser<Value>[]): Parser<Value> {
  return (input, at) => parsers.flatMap((parser) => parser(input, at));
}

/** Turns each match into any number of meanings: none refuses it, and two make it ambiguous. */
export function interpret<From, To>(
  parser: Parser<From>,
  read: (value: From, input: Input) => readonly To[],
): Parser<To> {
  return (input, at) =>
    parser(input, at).flatMap(({ value, next }) => read(value, input).map((each) => ({ value: each, next })));
}

export function map<From, To>(parser: Parser<From>, read: (value: From, input: Input) => To): Parser<To> {
  return interpret(parser, (value, input) => [read(value, input)]);
}

export function optional<Value>(parser: Parser<Value>): Parser<Value | null> {
  return (input, at) => [{ value: null, next: at }, ...parser(input, at)];
}

type Parsers<Values> = { readonly [Index in keyof Values]: Parser<Values[Index]> };

export function sequence<Values extends unknown[]>(...parsers: Parsers<Values>): Parser<Values> {
  return (input, at) => {
    let matches: Match<unknown[]>[] = [{ value: [], next: at }];
    for (const parser of parsers) {
      matches = matches.flatMap(({ value: before, next: from }) =>
        parser(input, from).map(({ value, next }) => ({ value: [...before, value], next })),
      );
    }
    return matches as Match<Values>[];
  };
}

/** The words of `pattern`, and then what `parser` reads. */
export function after<Value>(pattern: string, parser: Parser<Value>): Parser<Value> {
  return map(sequence(say(pattern), parser), ([, value]) => value);
}

export function before<Value>(parser: Parser<Value>, pattern: string): Parser<Value> {
  return map(sequence(parser, say(pattern)), ([value]) => value);
}

/** Only where no word follows. */
export function last<Value>(parser: Parser<Value>): Parser<Value> {
  return (input, at) => parser(input, at).filter(({ next }) => input.words.slice(next).every(({ key }) => key === ","));
}

/** For a rule that many others begin with: it is tried once at each word. */
export function shared<Value>(parser: Parser<Value>): Parser<Value> {
  const matchesIn = memoise<Input, Map<number, readonly Match<Value>[]>>(() => new Map());
  return (input, at) => {
    const matches = matchesIn(input).get(at) ?? parser(input, at);
    matchesIn(input).set(at, matches);
    return matches;
  };
}

/** Past this many ways to read one list, the longer ones are not tried, and so the question is not read. */
const MOST_LISTS = 200;

/** One or more, with the words of `separator` between them. */
export function list<Value>(parser: Parser<Value>, separator: string): Parser<Value[]> {
  const further = after(separator, parser);
  return (input, at) => {
    const matches = parser(input, at).map(({ value, next }) => ({ value: [value], next }));
    for (const { value: items, next: from } of matches) {
      if (matches.length > MOST_LISTS) return [];
      matches.push(...further(input, from).map(({ value, next }) => ({ value: [...items, value], next })));
    }
    return matches;
  };
}
