import { type Refusal, refuse } from "../core/refusal.ts";
import { shorten } from "../core/text.ts";
import type { GuardCode } from "./driver.ts";

type GuardRefusal = Refusal<GuardCode>;

/** What a forbidden function does, and what to do without it. */
const HAZARDS = {
  files: "reaches the server's files. Read from the tables in the catalogue instead",
  settings: "reads or changes the server's settings. Leave it out; write a time zone or other setting as a literal",
  sleep: "only waits. Leave it out",
  locks: "takes or releases a lock. Leave it out: a read needs none",
  sessions: "reaches other sessions. Leave it out",
  remote: "reaches another server. Read from the tables in the catalogue instead",
  dynamicSql: "runs SQL that cannot be checked. Write the query directly, and pivot with FILTER or CASE",
  largeObjects: "reads or changes large objects. Read from the tables in the catalogue instead",
  sequences: "uses a sequence. Use max() of the column, or row_number()",
  server: "inspects or changes the server rather than reading the data. Leave it out",
} as const;

export type Hazard = keyof typeof HAZARDS;

export function emptyStatement(): GuardRefusal {
  return refuse("SQL_EMPTY", "There is no statement. Send one SELECT.");
}

export function tooDeep(what: string): GuardRefusal {
  return refuse("SQL_TOO_LARGE", `The statement nests too deeply (${what}). Flatten it with WITH clauses or IN lists.`);
}

export function badSyntax(problem: string): GuardRefusal {
  return refuse(
    "SQL_SYNTAX",
    `The statement is not valid SQL: ${shorten(problem, 300)}. Correct it and send one SELECT.`,
  );
}

export function unboundParameter(): GuardRefusal {
  return refuse("SQL_SYNTAX", "The statement has a parameter, and nothing binds it. Write the value as a literal.");
}

export function multipleStatements(count: number): GuardRefusal {
  return refuse(
    "SQL_MULTIPLE_STATEMENTS",
    `There are ${count} statements. Send one SELECT at a time, or combine them with WITH or UNION ALL.`,
  );
}

export function notARead(what: string, remedy = "Send one SELECT, which may start with WITH."): GuardRefusal {
  return refuse("SQL_NOT_A_READ", `${what} is not allowed: this source is only ever read. ${remedy}`);
}

export function explainRefused(): GuardRefusal {
  return refuse(
    "SQL_NOT_A_READ",
    "EXPLAIN is not allowed here. Send the SELECT alone, to inspect_plan if you want its plan.",
  );
}

export function forbiddenFunction(name: string, hazard: Hazard, note = ""): GuardRefusal {
  return refuse("SQL_FORBIDDEN_FUNCTION", `${shorten(name, 80)}() is not allowed: it ${HAZARDS[hazard]}.${note}`);
}

export function forbiddenRelation(name: string, note = ""): GuardRefusal {
  return refuse(
    "SQL_FORBIDDEN_RELATION",
    `${shorten(name, 80)} is not allowed: it shows the server's internals rather than the data. ` +
      `Read from the tables in the catalogue, and use inspect_schema for their structure.${note}`,
  );
}
