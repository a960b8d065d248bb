import { IANAZone } from "luxon";

/** People write "EST" all year round, and mean the clocks of New York. */
const NICKNAMES: Readonly<Record<string, readonly string[]>> = {
  "America/New_York": ["eastern", "et", "est", "edt"],
  "America/Chicago": ["central", "ct", "cst", "cdt"],
  "America/Denver": ["mountain", "mt", "mst", "mdt"],
  "America/Los_Angeles": ["pacific", "pt", "pst", "pdt"],
  "Europe/London": ["uk", "bst"],
  "Europe/Berlin": ["cet", "cest"],
  "Asia/Kolkata": ["india"],
  "Asia/Tokyo": ["jst"],
  "Australia/Sydney": ["aest", "aedt"],
  UTC: ["utc", "gmt"],
};

/** A pattern for a zone's id or nickname. */
export const ZONE_NAME = String.raw`(?:[a-z_]+(?:/[a-z\d_+-]+)+|${Object.values(NICKNAMES).flat().join("|")})`;

/** The zone with this id, nickname or city. */
export function zoneNamed(name: string): string | null {
  const lower = name.toLowerCase();
  if (lower.includes("/"))
    return IANAZone.isValidZone(name)
      ? new Intl.DateTimeFormat("en-US", { timeZone: name }).resolvedOptions().timeZone
      : null;
  const city = `/${lower.replaceAll(" ", "_")}`;
  return (
    Object.keys(NICKNAMES).find((zone) => NICKNAMES[zone]?.includes(lower)) ??
    Intl.supportedValuesOf("timeZone").find((zone) => zone.toLowerCase().endsWith(city)) ??
    null
  );
}
