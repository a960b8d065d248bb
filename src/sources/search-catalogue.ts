import { memoise } from "../core/memoise.ts";
import { nearest } from "../core/nearest.ts";
import { nounStem } from "../core/noun-stem.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { listOf, shorten } from "../core/text.ts";
import type { Catalogue, CatalogueTable } from "./source.ts";
import { tokenize } from "./tokenize.ts";

/** For each term, the tables that have it, and how much it says about each. */
type Index = ReadonlyMap<string, ReadonlyMap<CatalogueTable, number>>;

const WEIGHTS = { name: 6, wholeName: 3, comment: 2.5, column: 2, schema: 1, columnComment: 1 };
const PARTIAL_MATCH = 0.5;
const MAX_QUERY_CHARACTERS = 4_000;
const MAX_QUERY_TERMS = 100;
const MAX_INDEXED_COMMENT = 1_000;

const indexOf = memoise(buildIndex);

/** The tables that best match some words or a whole question, best first. A rare word counts for more. */
export function searchCatalogue(catalogue: Catalogue, words: string, most: number): CatalogueTable[] {
  const index = indexOf(catalogue);
  const terms = [...new Set(tellingTerms(words.slice(0, MAX_QUERY_CHARACTERS)))].slice(0, MAX_QUERY_TERMS);
  const scores = new Map<CatalogueTable, number>();
  for (const term of terms) {
    const matches = matchesOf(index, term);
    const rarity = Math.log(1 + catalogue.tables.length / matches.size);
    for (const [table, weight] of matches) scores.set(table, (scores.get(table) ?? 0) + weight * rarity);
  }
  const wanted = words.trim().toLowerCase();
  return catalogue.tables
    .map((table) => ({
      table,
      score: table.name.toLowerCase() === wanted ? Number.MAX_VALUE : (scores.get(table) ?? 0),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, Math.max(0, most))
    .map(({ table }) => table);
}

/** Besides the term itself: names that run it together with others (`sbcustomer`), or failing that, near spellings. */
function matchesOf(index: Index, term: string): Map<CatalogueTable, number> {
  const matches = new Map(index.get(term));
  if (term.length < 4 || /\d/.test(term)) return matches;
  const known = [...index.keys()];
  const containing = known.filter((other) => other.includes(term));
  const alike = known.filter((other) => other[0] === term[0] && Math.abs(other.length - term.length) <= 1);
  const related = containing.length > 0 || term.length < 6 ? containing : nearest(term, alike, 1);
  for (const [table, weight] of related.flatMap((other) => [...(index.get(other) ?? [])])) {
    matches.set(table, Math.max(matches.get(table) ?? 0, weight * PARTIAL_MATCH));
  }
  return matches;
}

function buildIndex(catalogue: Catalogue): Index {
  const index = new Map<string, Map<CatalogueTable, number>>();
  const termsByText = new Map<string, string[]>();
  function add(table: CatalogueTable, text: string | null | undefined, weight: number): void {
    if (!text) return;
    const terms = termsByText.get(text) ?? searchTerms(text.slice(0, MAX_INDEXED_COMMENT));
    termsByText.set(text, terms);
    for (const term of terms) {
      const tables = index.get(term) ?? new Map<CatalogueTable, number>();
      index.set(term, tables.set(table, Math.max(tables.get(table) ?? 0, weight)));
    }
  }
  for (const table of catalogue.tables) {
    // "invoice" says more about the table invoice than about invoice_line_archive.
    add(table, table.name, WEIGHTS.name + WEIGHTS.wholeName / searchTerms(table.name).length);
    add(table, table.schema, WEIGHTS.schema);
    add(table, table.comment, WEIGHTS.comment);
    for (const column of table.columns) {
      add(table, column.name, WEIGHTS.column);
      add(table, column.comment, WEIGHTS.columnComment);
      add(table, column.labels?.join(" "), WEIGHTS.columnComment);
    }
  }
  return index;
}

/** Takes a name as a statement or a person would write it: quoted or not, with its schema or not, in any case. */
export function findTable(
  catalogue: Catalogue,
  name: string,
): Outcome<CatalogueTable, "TABLE_NOT_FOUND" | "TABLE_AMBIGUOUS"> {
  const written = shorten(name.trim(), 300);
  const asSql = tokenize(catalogue.dialect, written)
    .map((token) => token.value)
    .join("");
  const spellings = (table: CatalogueTable) => [table.name, `${table.schema ?? "main"}.${table.name}`];
  const tests: ((table: CatalogueTable) => boolean)[] = [
    (table) => table.reference === written,
    (table) => table.reference.toLowerCase() === written.toLowerCase(),
    (table) => spellings(table).includes(written),
    (table) => spellings(table).includes(asSql),
    (table) =>
      spellings(table).some((own) => [written, asSql].some((given) => own.toLowerCase() === given.toLowerCase())),
  ];
  for (const test of tests) {
    const [found, ...others] = catalogue.tables.filter(test);
    if (!found) continue;
    if (others.length === 0) return accept(found);
    const options = [found, ...others].slice(0, 8).map((table) => table.reference);
    return refuse(
      "TABLE_AMBIGUOUS",
      `Several tables are called ${written}. Name one, such as ${listOf(options, "or")}.`,
    );
  }
  const guesses = guessesFor(catalogue, written);
  const hint = guesses.length > 0 ? ` Did you mean ${listOf(guesses, "or")}?` : "";
  return refuse(
    "TABLE_NOT_FOUND",
    `There is no readable table ${written}.${hint} Search with inspect_schema for others.`,
  );
}

function guessesFor(catalogue: Catalogue, written: string): string[] {
  const bare = written.replace(/^.*\./s, "").replaceAll('"', "");
  const names = nearest(bare, new Set(catalogue.tables.map((table) => table.name)));
  const near = names.flatMap((name) => catalogue.tables.filter((table) => table.name === name));
  return (near.length > 0 ? near.slice(0, 3) : searchCatalogue(catalogue, bare, 3)).map((table) => table.reference);
}

const COMMON_WORDS = new Set(
  `a about all an and any are as at be by can did do does each for from give had has have how i in is it list many me
   most much my of on or our per show tell than that the their there this to top us was we were what when where which
   who with`.split(/\s+/),
);

/** Scripts that put no space between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+/gu;

/** The words of a name or a sentence, so reduced that `InvoiceLines`, `invoice_line` and "invoice lines" agree. */
function searchTerms(text: string): string[] {
  return wordsOf(text).map(nounStem);
}

/** The terms of a question, without the words that any question has. */
function tellingTerms(question: string): string[] {
  return wordsOf(question)
    .filter((word) => !COMMON_WORDS.has(word))
    .map(nounStem);
}

function wordsOf(text: string): string[] {
  const words = text
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu, " ")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replace(UNSPACED, pairsOf)
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return words ?? [];
}

function pairsOf(run: string): string {
  const characters = Array.from(run);
  const pairs = characters.slice(1).map((character, at) => `${characters[at]}${character}`);
  return ` ${pairs.join(" ") || run} `;
}
