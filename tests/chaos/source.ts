import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startOwnPostgres } from "../support/own-postgres.ts";

/** The database that is asked about, on a Postgres of its own, with a record of when it was away. */
export async function startSource(sql: string) {
  const folder = await mkdtemp(join(tmpdir(), "footnote-source-"));
  const postgres = await startOwnPostgres(join(folder, "source"));
  await postgres.query(
    `${sql} create role reader login password 'reading'; grant select on all tables in schema public to reader`,
  );
  const outages: { from: number; until: number }[] = [];
  return {
    url: Object.assign(new URL(postgres.url), { username: "reader", password: "reading" }).href,
    outages,
    remove: () => postgres.stop("crash").then(() => rm(folder, { recursive: true, force: true, maxRetries: 5 })),
    async restart(how: "shutdown" | "crash", meanwhile: () => Promise<void>) {
      const outage = { from: Date.now(), until: Infinity };
      outages.push(outage);
      await postgres.stop(how);
      await meanwhile();
      await postgres.start();
      outage.until = Date.now();
    },
  };
}

export type Source = Awaited<ReturnType<typeof startSource>>;
