/** Equal for spellings of one name: `Net Revenue`, `net_revenue`. */
export function nameKey(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "") || name;
}

/** `hired on` as a noun: `hired date`. */
export function asNoun(name: string): string {
  return name.replace(/ (?:at|on)$/, " date");
}
