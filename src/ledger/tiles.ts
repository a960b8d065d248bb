import type { Session } from "./session.ts";

/** In the order in which they were pinned. */
export async function tilesOn<Tile>(session: Session, board: string): Promise<Tile[]> {
  const rows = await session.query<{ body: Tile }>(
    "select body from footnote.tiles where board = $1 and deleted_at is null order by number",
    [board],
  );
  return rows.map(({ body }) => body);
}

export function allTiles<Tile>(session: Session): Promise<{ board: string; body: Tile }[]> {
  return session.query("select board, body from footnote.tiles where deleted_at is null order by number");
}

/** False when the board has a tile with that fingerprint. */
export async function insertTile(
  session: Session,
  board: string,
  fingerprint: string,
  tile: { readonly id: string },
): Promise<boolean> {
  await session.query("delete from footnote.tiles where board = $1 and fingerprint = $2 and deleted_at is not null", [
    board,
    fingerprint,
  ]);
  const rows = await session.query(
    "insert into footnote.tiles (id, board, fingerprint, body) values ($1, $2, $3, $4) on conflict do nothing returning id",
    [tile.id, board, fingerprint, JSON.stringify(tile)],
  );
  return rows.length > 0;
}

export async function findTile<Tile>(session: Session, id: string): Promise<{ board: string; body: Tile } | null> {
  const [row] = await session.query<{ board: string; body: Tile }>(
    "select board, body from footnote.tiles where id = $1 and deleted_at is null",
    [id],
  );
  return row ?? null;
}
