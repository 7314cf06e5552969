import type { Database } from "../database.ts";

/** The first op of each session in the index, which names the session. */
const FIRST_OPS = `SELECT substr(lower(hex(id)), 1, 20) AS id, session AS key FROM ops
  WHERE seq IN (SELECT min(seq) FROM ops WHERE seq > 0 GROUP BY session) AND length(parents) = 0`;
const WITNESSES = [
  "SELECT DISTINCT session AS id FROM documents",
  "SELECT DISTINCT session FROM journal",
  "SELECT DISTINCT session FROM checkouts",
  "SELECT id FROM sessions",
  "SELECT id FROM session_keys WHERE id IN (SELECT session FROM documents)",
  `SELECT id FROM (${FIRST_OPS})`,
].join(" UNION ALL ");

/**
 * The sessions whose own rows are lost or disagree. It takes two tables to vouch for one, so that neither an altered id
 * nor the index of a removed session passes for a session.
 */
export function unlistedSessions(database: Database): string[] {
  return database.column(`SELECT id FROM (${WITNESSES})
    WHERE typeof(id) = 'text' AND id NOT IN (SELECT id FROM sessions JOIN session_keys USING (id, key)) GROUP BY id HAVING count(*) > 1`);
}

/** The sessions that only the index still knows. Where rows of `sessions` are lost, that is enough, unless it was removed. */
export function indexedSessions(database: Database): string[] {
  return database.column(`SELECT id FROM (${FIRST_OPS}) WHERE id NOT IN (SELECT id FROM sessions)
    AND key NOT IN (SELECT key FROM sessions UNION ALL SELECT key FROM session_keys WHERE id IS NULL)`);
}

/** Writes those rows again, under the key that each session's index has. Call in a transaction. */
export function listSessions(database: Database, ids: readonly string[]): void {
  const keys = `SELECT key FROM (${FIRST_OPS}) WHERE id = ?1 AND key NOT IN (SELECT key FROM session_keys WHERE id IS NULL EXCEPT SELECT key FROM sessions)
    UNION ALL SELECT key FROM session_keys WHERE id = ?1 UNION ALL SELECT key FROM sessions WHERE id = ?1`;
  for (const id of ids) {
    const [known = null] = database.column<number>(keys, id);
    const [branch = null] = database.column<string | null>("SELECT branch FROM sessions WHERE id = ?", id);
    const key = database.run("INSERT OR REPLACE INTO session_keys VALUES (?, ?, ?)", known, id, Date.now());
    database.run("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", id, key, branch);
  }
}
