import type { Refusal } from "../core/refusal.ts";
import { shorten } from "../core/text.ts";
import type { GuardCode } from "./driver.ts";
import {
  badSyntax,
  explainRefused,
  forbiddenFunction,
  forbiddenRelation,
  type Hazard,
  multipleStatements,
  notARead,
  unboundParameter,
} from "./guard-refusals.ts";
import { foldCase, isName, pathAt, type Token } from "./token.ts";

type Verdict = Refusal<GuardCode> | null;

/** Names are matched in lower case and with their qualifiers, as `a.b.c`. */
export interface GuardRules {
  /** The words that a read can start with. */
  readonly reads: RegExp;
  readonly functions: readonly (readonly [RegExp, Hazard])[];
  readonly relations: RegExp;
}

const OTHER_STATEMENTS =
  /^(?:alter|assert|begin|call|comment|commit|copy|create|declare|delete|desc|describe|drop|execute|export|for|get|grant|if|insert|list|load|loop|ls|merge|put|raise|remove|repeat|revoke|rm|rollback|set|show|start|truncate|undrop|unset|update|use|while)$/;
const WRITING_WORDS = /^(?:insert|update|delete|merge|into|create|drop|alter)$/;

export const keywordOf = (token: Token | undefined): string => (token?.kind === "word" ? token.value : "");

/** Judges a statement by its tokens. No parser to be had is as strict as the warehouse, which is left the grammar. */
export function guardTokens(rules: GuardRules, tokens: readonly Token[]): Verdict {
  const invalid = tokens.find(({ kind }) => kind === "invalid");
  if (invalid) return badSyntax(`an unclosed quote or a stray character at ${shorten(invalid.text, 40)}`);
  const count = tokens.filter(({ text }, at) => text !== ";" && (tokens[at - 1]?.text ?? ";") === ";").length;
  if (count > 1) return multipleStatements(count);
  return checkVerbs(rules, tokens) ?? checkNames(rules, tokens) ?? checkBrackets(tokens);
}

function checkVerbs({ reads }: GuardRules, tokens: readonly Token[]): Verdict {
  const first = tokens.find(({ text }) => text !== "(");
  const verb = keywordOf(first);
  if (verb === "explain") return explainRefused();
  if (OTHER_STATEMENTS.test(verb)) return notARead(verb.toUpperCase());
  if (!reads.test(verb)) return badSyntax(`it starts with ${shorten(first?.text ?? "(", 40)}, not SELECT or WITH`);
  const writing = tokens.find(
    (token, at) =>
      WRITING_WORDS.test(keywordOf(token)) &&
      !/^[.:]$/.test(tokens[at - 1]?.text ?? "") &&
      tokens[at + 1]?.text !== "(",
  );
  if (writing) return notARead(writing.value.toUpperCase(), "Send a plain SELECT. If this word is a name, quote it.");
  return tokens.some(({ kind }) => kind === "parameter") ? unboundParameter() : null;
}

function checkNames({ functions, relations }: GuardRules, tokens: readonly Token[]): Verdict {
  for (const [at, token] of tokens.entries()) {
    if (!isName(token) || (tokens[at - 1]?.text === "." && isName(tokens[at - 2]))) continue;
    const { parts, end } = pathAt(tokens, at);
    const name = parts.map(({ value }) => foldCase(value)).join(".");
    const [, hazard] = (tokens[end]?.text === "(" && functions.find(([pattern]) => pattern.test(name))) || [];
    if (hazard) return forbiddenFunction(name, hazard);
    if (relations.test(name)) return forbiddenRelation(name);
  }
  return null;
}

function checkBrackets(tokens: readonly Token[]): Verdict {
  let depth = 0;
  for (const { text } of tokens) {
    if (text === "(") depth++;
    if (text === ")" && --depth < 0) break;
  }
  return depth === 0 ? null : badSyntax("its brackets do not match");
}
