import type { Settings, TeamsSettings } from "../../config/settings.ts";
import { noAnswer } from "../../platforms/common/no-answer.ts";
import { keysUrl } from "../../platforms/teams/addresses.ts";
import { LIMITS } from "../../platforms/teams/limits.ts";
import { createLogin } from "../../platforms/teams/login.ts";
import { type Finding, findingsOn } from "./finding.ts";

function signedIn(settings: TeamsSettings): string {
  const other = "managedIdentity" in settings ? "managed identity" : "federated token";
  const credential = "password" in settings ? "password" : other;
  return `Microsoft accepts the app's id and ${credential}. Only a message from Teams can prove the messaging endpoint.`;
}

export async function checkTeams(teams: Settings["teams"]): Promise<Finding[]> {
  const about = findingsOn("teams");
  if (!teams.ok) return [about.failed(teams.message)];
  if (!teams.value) return [about.skipped("It is not set up. docs/teams.md says how.")];
  const [token, keys] = await Promise.all([createLogin(teams.value).token(), checkKeys(teams.value)]);
  return [token.ok ? about.ok(signedIn(teams.value)) : about.failed(token.message), keys];
}

async function checkKeys(settings: TeamsSettings): Promise<Finding> {
  const about = findingsOn("teams keys");
  const url = keysUrl(settings);
  const remedy = "No request from Teams can be verified without it. Allow it in the firewall.";
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(LIMITS.callTimeoutMs) });
    await response.body?.cancel();
    return response.ok ? about.ok(`Reached ${url}.`) : about.failed(`${url} answered ${response.status}. ${remedy}`);
  } catch (thrown) {
    return about.failed(`${noAnswer(url, thrown).message}. ${remedy}`);
  }
}
