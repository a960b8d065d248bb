const MOST_LISTED = 40;

/** As much of a list as a private reply holds, of the items that have all of `words`, and how to say what is left out. */
export function narrowed<Item>(
  items: readonly Item[],
  { words, command, textOf }: { words: string; command: string; textOf: (item: Item) => string },
): { listed: Item[]; rest: string } {
  const wanted = words.toLowerCase().split(/\s+/);
  const matching = items.filter((item) => wanted.every((word) => textOf(item).toLowerCase().includes(word)));
  const listed = matching.slice(0, MOST_LISTED);
  const how = listed.length < matching.length ? ` (“${command}: some words” narrows the list)` : "";
  return { listed, rest: listed.length < items.length ? `, with ${listed.length} shown${how}` : "" };
}
