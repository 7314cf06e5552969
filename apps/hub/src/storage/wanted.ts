import type { Hash } from "@respool/model";
import { rows, type Sql, type Steps } from "./sql.ts";

/**
 * Why a session needs an object. `content` names nothing further; an `effect` is an op's body, a `start` is the first
 * op's, and a `tree` is a node of the first tree. What is `lost` is listed, and could not be read.
 */
export type Role = "content" | "effect" | "start" | "tree" | "lost";

export type Want = [hash: Hash, role: Role];

/** Adds wants, but for content that the session has. Gives how many rows that made. */
export function* addWants(session: string, wants: readonly Want[], since: number): Steps<number> {
  if (wants.length === 0) return 0;
  const distinct = JSON.stringify([...new Map(wants.map((want) => [want.join(), want])).values()]);
  const added = yield* rows(
    `INSERT INTO hub_wanted SELECT $1, value->>0, value->>1, $3 FROM json_array_elements($2)
    WHERE value->>1 != 'content' OR (SELECT 1 FROM hub_objects WHERE session = $1 AND hash = value->>0) IS NULL
    ON CONFLICT DO NOTHING RETURNING 1`,
    ...[session, distinct, since],
  );
  // A row that was there for a later op now counts for this one.
  if (since === 0 && added.length < wants.length) {
    const sql = "UPDATE hub_wanted SET since = 0 WHERE session = $1 AND since > 0 AND hash = ANY($2)";
    yield [sql, session, wants.map(([hash]) => hash)];
  }
  return added.length;
}

/** Gives those that were there. */
export function* removeWants(session: string, wants: readonly Want[]): Steps<Want[]> {
  const removed: Want[] = [];
  for (const role of new Set(wants.map(([, role]) => role))) {
    const hashes = wants.flatMap((want) => (want[1] === role ? want[0] : []));
    const sql = "DELETE FROM hub_wanted WHERE session = $1 AND role = $2 AND hash = ANY($3) RETURNING hash";
    for (const { hash } of yield* rows<{ hash: Hash }>(sql, session, role, hashes)) removed.push([hash, role]);
  }
  return removed;
}

/** Wants objects again, but for those that have been replaced or removed since they were read. Gives how many are new. */
export function* addLosses(session: string, hashes: readonly Hash[], packs: readonly string[]): Steps<number> {
  // Like every write to a session, it takes that row first.
  yield ["UPDATE hub_sessions SET losses = losses WHERE id = $1", session];
  const { length } = yield* rows(
    `INSERT INTO hub_wanted SELECT session, hash, 'lost', 0 FROM hub_objects
    WHERE session = $1 AND hash = ANY($2) AND pack = ANY($3) ON CONFLICT DO NOTHING RETURNING 1`,
    ...[session, hashes, packs],
  );
  if (length > 0) yield ["UPDATE hub_sessions SET version = version + 1, losses = losses + 1 WHERE id = $1", session];
  return length;
}

/** The first of the wants that ops up to a version have led to, as they stand at one moment. */
export async function wantsUpTo(sql: Sql, session: string, version: number, limit: number): Promise<Want[]> {
  const text = "SELECT hash, role FROM hub_wanted WHERE session = $1 AND since <= $2 ORDER BY hash LIMIT $3";
  const found = await sql.read<{ hash: Hash; role: Role }>(text, session, version, limit);
  return found.map(({ hash, role }) => [hash, role]);
}
