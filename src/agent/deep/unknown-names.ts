const WORD = /[\p{L}\p{N}]+/gu;
/** A quoted phrase, a `snake_case` name, or a capitalised word that does not open its sentence. */
const NAME =
  /(?<![\p{L}\p{N}])(?:["“'‘][^"“”'‘’\n]{1,80}["”'’](?!\p{L})|\p{L}[\p{L}\p{N}]*(?:_[\p{L}\p{N}]+)+|(?<!(?:^|[.!?:;])[\s(]*)\p{Lu}[\p{L}\p{N}]+)/gmu;

/** Capitalised, but the name of nothing in anybody's data. */
const COMMON = wordsOf(`
  January February March April May June July August September October November December
  Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Monday Tuesday Wednesday Thursday Friday Saturday Sunday
  Q1 Q2 Q3 Q4 H1 H2 FY YTD YoY MoM QoQ WoW UTC SQL ID KPI AOV SKU USD EUR GBP NULL Pareto step count total average`);

/** Finds the names in a text that `given` does not hold. A name in lower case passes for an ordinary word. */
export function unknownNamesFinder(given: string): (text: string) => string[] {
  const known = wordsOf(`${given} ${given.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")}`);
  const isKnown = (word: string) => known.has(word) || COMMON.has(word) || /^(?:s|fy)?\d+$/.test(word);
  return (text) => [...new Set(text.match(NAME))].filter((name) => ![...wordsOf(name)].every(isKnown));
}

function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .match(WORD)
      ?.map((word) => word.replace(/(?<=..)(?:ies|es|s|y|e)$/, "")),
  );
}
