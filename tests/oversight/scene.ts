import { expect } from "vitest";
import { sendNotifications } from "../../src/oversight/send-notifications.ts";

/** Has two more workers send notifications at once, without waiting out a backoff, until none is owed. */
export async function sendOwed({ services, outboxes }) {
  async function owed() {
    await services.ledger.query(`update footnote.bulletins set due_at = now()
      where faults > 0 and due_at < now() + interval '1 minute'`);
    await Promise.all([sendNotifications({ services, outboxes }), sendNotifications({ services, outboxes })]);
    return services.ledger.query("select key, problem from footnote.bulletins where sent < wanted");
  }
  await expect.poll(owed).toEqual([]);
}

export function signal() {
  let resolve: () => void;
  const promise = new Promise<void>((settle) => (resolve = settle));
  return { promise, resolve };
}

/** Keeps the model from following its script until the result is called. */
export function gate(model, script): () => void {
  const { promise, resolve } = signal();
  model.setScript((request) => promise.then(() => script(request)));
  return resolve;
}

/** The tables of the ledger in which a word occurs, in any column, as text or as bytes. */
export async function tablesHolding(ledger, word: string): Promise<string[]> {
  const tables = await ledger.query("select tablename from pg_tables where schemaname = 'footnote' order by 1");
  const found = tables.map(
    ({ tablename }) => `select '${tablename}' as name from footnote.${tablename} as each
      where each::text ilike '%' || $1 || '%' or strpos(each::text, encode(convert_to($1, 'utf8'), 'hex')) > 0`,
  );
  return (await ledger.query(`${found.join(" union ")} order by 1`, [word])).map(({ name }) => name);
}
