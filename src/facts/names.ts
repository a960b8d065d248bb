/** Equal for spellings of one name: `Net Revenue`, `net_revenue`. */
export function nameKey(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "") || name;
}
