// A made-up software company on PostgreSQL, with the traps of a real one. `saas.sql` lists them.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadDatabase } from "../postgres.ts";

const pathOf = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const SAAS_MODEL = pathOf("saas.model.yml");

/** The last day of its data, on which the gold statements are true. */
export const SAAS_NOW = new Date("2026-12-24T18:00:00Z");

/** Model-written questions, each with the statement that answers it. */
export const SAAS_QUESTIONS: { question: string; sql: string }[] = readFileSync(pathOf("questions.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** A private copy of its database. The first in a run takes several seconds to build. */
export const loadSaas = () => loadDatabase(pathOf("saas.sql"));
