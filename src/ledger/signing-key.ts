import type { Session } from "./session.ts";

/** A random secret that every process on this ledger shares. */
export async function readSigningKey(session: Session): Promise<string> {
  const [row] = await session.query<{ signing_key: string }>("select signing_key from footnote.installation");
  if (!row) throw new Error("The ledger's table footnote.installation is empty. Restore it from a backup.");
  return row.signing_key;
}
