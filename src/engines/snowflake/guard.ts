import type { Refusal } from "../../core/refusal.ts";
import type { GuardCode } from "../driver.ts";
import { forbiddenFunction, forbiddenRelation, multipleStatements, notARead } from "../guard-refusals.ts";
import { foldCase, isName, type Token } from "../token.ts";
import { type GuardRules, guardTokens, keywordOf } from "../warehouse-guard.ts";

const RULES: GuardRules = {
  reads: /^(?:select|with)$/,
  functions: [
    [/(?:^|\.)system\$wait$/, "sleep"],
    [/(?:^|\.)(?:system\$[\w$]*|get_ddl|get_query_operator_stats|execute_ai_evaluation)$/, "server"],
    [/(?:^|\.)(?:identifier|to_query)$/, "dynamicSql"],
    [/(?:^|\.)(?:result_scan|last_query_id)$/, "sessions"],
    [/(?:^|\.)getnextval$/, "sequences"],
    [/(?:^|\.)(?:get_presigned_url|get_stage_location|build_\w+_file_url|infer_schema|(?:try_)?to_file)$/, "files"],
    [/(?:^|\.)ai_\w+$/, "remote"],
  ],
  // The database SNOWFLAKE, and the rest of INFORMATION_SCHEMA, hold other people's statements, log-ins and bills.
  relations:
    /^snowflake\.\w+\.|(?:^|\.)information_schema(?!\.(?:tables|columns|views|schemata|table_constraints|referential_constraints)$)/,
};

const OPENS_FROM = /^(?:from|join)$/;
const ENDS_FROM = /^(?:select|values|where|group|having|qualify|order)$/;

/** Snowflake has no read-only session, and several ways to act from inside what starts as a query. */
export function guard(tokens: readonly Token[]): Refusal<GuardCode> | null {
  const chained = tokens.filter(({ text }) => text === "->>").length;
  if (chained > 0) return multipleStatements(chained + 1);
  const isInFrom = [false];
  for (const [at, token] of tokens.entries()) {
    const [before, next, second] = [tokens[at - 1], tokens[at + 1], tokens[at + 2]];
    const word = keywordOf(token);
    if (token.text === "(")
      isInFrom.push(isInFrom.at(-1) === true && (before?.kind !== "word" || OPENS_FROM.test(before.value)));
    if (token.text === ")") isInFrom.pop();
    if (OPENS_FROM.test(word) || ENDS_FROM.test(word))
      isInFrom.splice(-1, 1, OPENS_FROM.test(word) && keywordOf(before) !== "distinct");
    if (word === "procedure" && keywordOf(before) === "as" && next?.text === "(") return notARead("A procedure");
    if (isName(token) && foldCase(token.value) === "nextval" && before?.text === ".")
      return forbiddenFunction("nextval", "sequences");
    if (word === "table" && next?.text === "(" && second?.kind === "string")
      return forbiddenFunction("table", "dynamicSql");
    const isStage =
      token.kind === "string" &&
      token.value.startsWith("@") &&
      isInFrom.at(-1) &&
      /^(?:from|join|,|\()$/.test(before?.value ?? "");
    if (token.text === "@" || isStage) return forbiddenRelation("A stage");
  }
  return guardTokens(RULES, tokens);
}
