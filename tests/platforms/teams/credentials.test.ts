import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, it, vi } from "vitest";
import { checkTeams } from "../../../src/cli/doctor/check-teams.ts";
import { variablesOf } from "../../../src/config/environment.ts";
import { teamsSettings } from "../../../src/config/teams-settings.ts";
import { createLogin } from "../../../src/platforms/teams/login.ts";
import { identityServer, MANAGED_IDENTITY } from "../../support/clouds/identity.ts";
import { startTeamsServer } from "../../support/teams-server/index.ts";
import { APP_ID, OTHER_TENANT } from "../../support/teams-server/tenant.ts";

const [teams, identity] = await Promise.all([startTeamsServer(), identityServer()]);
const folder = mkdtempSync(join(tmpdir(), "footnote-teams-"));
const tokenFile = join(folder, "token");
const read = (env: object) => teamsSettings(variablesOf({ ...teams.env, TEAMS_APP_PASSWORD: "", ...env }));
const federated = (token: string) => identity.holderOf(token, "api://AzureADTokenExchange");

identity.identities.add(APP_ID);
beforeEach(() => {
  identity.enter();
  teams.login.settings.trusts = () => false;
});
afterEach(() => void vi.useRealTimers());
afterAll(async () => {
  await teams.close();
  rmSync(folder, { recursive: true });
});

it("is given the bot's token directly by a managed identity that is the app, and a new one later", async () => {
  const login = createLogin(read({ TEAMS_MANAGED_IDENTITY_CLIENT_ID: APP_ID.toUpperCase() }).value);
  const holder = async () => identity.holderOf((await login.token()).value, "https://api.botframework.com");
  expect(await holder()).toBe(APP_ID);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * 3_600_000 });
  expect(await holder()).toBe(APP_ID);
});

it.each([MANAGED_IDENTITY, "system"])("exchanges the token of the managed identity %s", async (id) => {
  teams.login.settings.trusts = (token) => federated(token) === id;
  const [finding] = await checkTeams(read({ TEAMS_MANAGED_IDENTITY_CLIENT_ID: id }));
  expect(finding).toMatchObject({ status: "ok", message: expect.stringContaining("managed identity") });
});

it.each(["TEAMS_FEDERATED_TOKEN_FILE", "AZURE_FEDERATED_TOKEN_FILE"])("reads %s anew for each token", async (name) => {
  const login = createLogin(read({ [name]: tokenFile }).value);
  for (const current of ["first", "rotated"]) {
    writeFileSync(tokenFile, `${current}\n`);
    teams.login.settings.trusts = (token) => token === current;
    expect(teams.login.granted).toContain((await login.token()).value);
    login.forget();
  }
});

it.each([
  [{}, /In place of a password, set TEAMS_MANAGED_IDENTITY_CLIENT_ID or TEAMS_FEDERATED_TOKEN_FILE/],
  [{ TEAMS_APP_PASSWORD: "a", TEAMS_MANAGED_IDENTITY_CLIENT_ID: "system" }, /Keep one/],
  [{ TEAMS_MANAGED_IDENTITY_CLIENT_ID: "footnote-identity" }, /must be the Client ID/],
  [{ TEAMS_MANAGED_IDENTITY_CLIENT_ID: OTHER_TENANT }, /gave no token.*TEAMS_MANAGED_IDENTITY_CLIENT_ID/s],
  [{ TEAMS_MANAGED_IDENTITY_CLIENT_ID: MANAGED_IDENTITY }, /add a federated credential/],
  [{ TEAMS_FEDERATED_TOKEN_FILE: "/no/such/token" }, /cannot be read.*no\/such\/token/],
])("has doctor say what is wrong with %j", async (env, remedy) => {
  expect((await checkTeams(read(env)))[0]).toMatchObject({ status: "failed", message: expect.stringMatching(remedy) });
});
