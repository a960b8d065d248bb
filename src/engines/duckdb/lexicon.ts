import { POSTGRES_LEXICON } from "../postgres/lexicon.ts";
import { type Lexicon, matching } from "../token.ts";

/** PostgreSQL's, with braces for structs and names that ignore case even in quotes. */
export const DUCKDB_LEXICON: Lexicon = {
  ...POSTGRES_LEXICON,
  quotedNamesKeepCase: false,
  rules: [...POSTGRES_LEXICON.rules, matching("punctuation", /[{}]/y), matching("parameter", /\$\w+/y)],
};
