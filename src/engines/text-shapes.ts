import type { ProfileCount } from "./engine.ts";

const DATE = "'^[0-9]{4}-[0-9]{2}-[0-9]{2}'";
const NUMBER = "'^-?[0-9]+([.][0-9]+)?$'";

/** A profile's counts of text by its look. `matches` is given a regular expression as a literal with no backslash. */
export function shapeCounts(
  countWhere: (condition: string) => string,
  matches: (pattern: string) => string,
): Partial<Record<ProfileCount, string>> {
  const dialled = matches("'^[+(0-9][-0-9 ().]{5,22}[0-9]$'");
  return {
    empty: countWhere(matches("'^ *$'")),
    like_email: countWhere(matches("'^[^@ ]+@[^@ ]+[.][^@ ]+$'")),
    like_phone: countWhere(`${dialled} AND NOT ${matches(DATE)} AND NOT ${matches(NUMBER)}`),
    like_number: countWhere(matches(NUMBER)),
    like_date: countWhere(matches(DATE)),
  };
}
