import type { SourceSettings } from "../../config/settings.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { listOf, shorten } from "../../core/text.ts";
import { latestCommandIn } from "../../ledger/runs.ts";
import type { Session } from "../../ledger/session.ts";
import type { Profile, Profiles } from "../../models/profiles.ts";
import { type Place, threadKey } from "../place.ts";
import type { Services } from "../services.ts";
import type { StoredCommand } from "../stored-command.ts";

/** A chat with no threads never ends, and would otherwise keep its first profile through every change of the settings. */
const CHAT_LAPSES_MS = 8 * 3_600_000;

interface ProfileRequest {
  /** By a leading word or a flag. */
  readonly named: string | null;
  readonly source: SourceSettings;
  readonly place: Place;
}

/** The profile that was named, else the thread's, else the source's, else the installation's. Null with no model. */
export async function chooseProfile(
  { named, source, place }: ProfileRequest,
  session: Session,
  services: Services<"profiles" | "settings" | "now">,
): Promise<Outcome<Profile | null>> {
  const { profiles, settings } = services;
  if (named !== null) return findProfile(named, profiles);
  const last = profiles.size > 1 ? await latestCommandIn<StoredCommand>(session, threadKey(place)) : null;
  const isEndless = place.direct || place.thread === null;
  const latest = last && isEndless && services.now() - Date.parse(last.now) > CHAT_LAPSES_MS ? null : last;
  // A source may have its own profile for the sake of where its data goes, so a thread that turns to it takes that.
  const inThread = source.profile && latest?.source !== source.name ? undefined : latest?.profile?.name;
  const [profile = null] = [inThread, source.profile, settings.profile].flatMap(
    (name) => profiles.get(name ?? "") ?? [],
  );
  return accept(profile);
}

export function findProfile(name: string, profiles: Profiles): Outcome<Profile> {
  const profile = [...profiles.values()].find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (profile) return accept(profile);
  const remedy = profiles.size > 0 ? `Choose ${listOf([...profiles.keys()], "or")}.` : "No language model is set up.";
  return refuse("PROFILE_UNKNOWN", `There is no model profile called “${shorten(name, 60)}”. ${remedy}`);
}
