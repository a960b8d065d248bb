import { pino } from "pino";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { Message } from "../../../src/messages/message.ts";
import { listen } from "../../../src/cli/http-server.ts";
import { openTeams } from "../../../src/platforms/teams/open-teams.ts";
import { openFileLedger } from "../../support/ledger-files.ts";
import { startTeamsServer } from "../../support/teams-server/index.ts";
import { GENERAL, TENANT } from "../../support/teams-server/tenant.ts";
import { saying, valueOf } from "../slack/harness.ts";

export const PUBLIC_URL = "https://footnote.example.com";

/** One ledger for the tests of a file. */
export function useLedger() {
  const stores = {} as Awaited<ReturnType<typeof openFileLedger>>;
  beforeAll(async () => void Object.assign(stores, await openFileLedger()));
  afterAll(() => stores.close());
  return stores;
}

/** An inbox that records what it is given, and whose behaviour a test may replace. */
function recordingInbox() {
  const [said, pressed] = [[], []];
  const inbox = { respond: async (): Promise<Message | null> => null };
  const record = (list: unknown[]) => (item: unknown) => {
    list.push(item);
    return inbox.respond();
  };
  return {
    said,
    pressed,
    inbox,
    recorder: { said: record(said), pressed: record(pressed), overheard: async () => {} },
  };
}

/** The adapter, listening, against a fresh stand-in, and a question in a channel to answer under. */
export async function open({ ledger }, { rateLimits = false, tokenFile = "", ...given } = {}) {
  const teams = await startTeamsServer({ rateLimits });
  onTestFinished(() => teams.close());
  await ledger.query("delete from footnote.teams_memos");
  const logged: string[] = [];
  const log = pino({ level: "trace" }, { write: (line) => void logged.push(line) });
  const { password: _password, ...app } = teams.settings;
  if (tokenFile) teams.login.settings.trusts = () => true;
  const { recorder, ...recorded } = recordingInbox();
  async function start() {
    const adapter = await openTeams(tokenFile ? { ...app, tokenFile } : teams.settings, { ledger, log, ...given });
    const listener = adapter.listen(recorder);
    const server = await listen({ port: 0, host: "127.0.0.1" }, listener.routes);
    onTestFinished(() => listener.close().then(() => server.close()));
    return { adapter, listener, url: `http://127.0.0.1:${server.port}` };
  }

  const { adapter, listener, url } = await start();
  const question = teams.mention("Who led?");
  const where = { platform: "teams", workspace: TENANT, reference: question.serviceUrl } as const;
  const place = { ...where, channel: GENERAL, thread: question.id, direct: false, shared: false };
  let posts = 0;
  return {
    ...recorded,
    teams,
    outbox: adapter.outbox,
    listener,
    another: start,
    logged,
    url,
    question,
    place,
    deliver: (activity, how?) => teams.deliver(activity, url, how),
    post: async (message = saying("Working"), to = place) => {
      const id = valueOf(await adapter.outbox.post(to, message, `tag-${++posts}`));
      return teams.messages.find((each) => each.id === id);
    },
  };
}
