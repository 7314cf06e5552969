import type { Database } from "./database.ts";
import { DERIVED_TABLES } from "./schema.ts";
import { leavingNoTrace } from "./secrets.ts";
import type { Work } from "./work.ts";

const ROWS_AT_ONCE = 100;
/** Cells have no index by session, so they are gone through by id. */
const CELLS_AT_ONCE = 2000;

const OF_RECORDINGS = "recording IN (SELECT key FROM recordings WHERE session = ?1)";

/** What goes in the commit that removes a session, in order, with the condition that finds it by the session's id. */
const BY_ID: Record<string, string> = {
  document_chunks: `rowid IN (SELECT chunk.rowid FROM documents JOIN document_chunks AS chunk
    ON chunk.key >= documents.id || '/' AND chunk.key < documents.id || '0' WHERE session = ?1)`,
  ties: OF_RECORDINGS,
  marks: OF_RECORDINGS,
  guard_results: "guard IN (SELECT guard ->> 'id' FROM guards WHERE project = ?1)",
  guards: "project = ?1",
  protections: "holder = ?1",
  sessions: "id = ?1",
  ...Object.fromEntries(
    "journal documents drafts checkouts worktrees recordings shares invites peers reports approvals sizes"
      .split(" ")
      .map((table) => [table, "session = ?1"]),
  ),
};

const OF_SECRETS = ["secrets", "redactions"];

/** Notes on ops, which name no session. They are few. */
const BY_OP = ["discarded_worktrees", "guard_notes"];

/** What grows with history. These rows carry a key that is never given out again, so they can go at leisure. */
const BY_KEY: readonly string[] = [...DERIVED_TABLES, "holdings", "set_aside", "held", "allowed_paths"];

/** Every table that removing a session clears of it. */
export const SESSION_TABLES: readonly string[] = [
  ...Object.keys(BY_ID),
  ...OF_SECRETS,
  ...BY_OP,
  ...BY_KEY,
  "session_keys",
];

/** Takes away all that can be reached by a session's id, and leaves its key to `sweepKeys`. Call in a transaction. */
export function deleteSession(database: Database, id: string, hasOp: (op: string) => boolean): void {
  for (const table of BY_OP) {
    for (const op of database.column<string>(`SELECT op FROM ${table}`).filter(hasOp))
      database.run(`DELETE FROM ${table} WHERE op = ?`, op);
  }
  for (const [table, condition] of Object.entries(BY_ID)) database.run(`DELETE FROM ${table} WHERE ${condition}`, id);
  leavingNoTrace(database, () => {
    for (const table of OF_SECRETS) database.run(`DELETE FROM ${table} WHERE session = ?`, id);
  });
  database.run("UPDATE session_keys SET id = NULL WHERE id = ?", id);
}

/** Deletes the rows under the keys of removed sessions, a few at a time. If it is cut short, it can be run again. */
export async function sweepKeys(database: Database, keys: readonly number[], work: Work): Promise<void> {
  const [list, dead] = [JSON.stringify(keys), "IN (SELECT value FROM json_each(?))"];
  const commit = (sql: string, ...values: number[]): number =>
    database.transaction(() => database.all(`${sql} RETURNING 1`, list, ...values).length, false);
  for (const table of BY_KEY.filter((name) => name !== "cells")) {
    const row = rowNameIn(database, table);
    const some = `SELECT ${row} FROM ${table} WHERE session ${dead} LIMIT ${ROWS_AT_ONCE}`;
    while (commit(`DELETE FROM ${table} WHERE (${row}) IN (${some})`) > 0) await work.advance(0);
  }
  const [last = 0] = database.column<number>("SELECT coalesce(max(id), 0) FROM cells");
  for (let after = 0; after < last; after += CELLS_AT_ONCE) {
    commit(`DELETE FROM cells WHERE session ${dead} AND id > ? AND id <= ?`, after, after + CELLS_AT_ONCE);
    await work.advance(0);
  }
  commit(`DELETE FROM session_keys WHERE key ${dead}`);
}

/** The columns that name one row of a table. */
function rowNameIn(database: Database, table: string): string {
  return database.column<string>("SELECT name FROM pragma_table_info(?) WHERE pk > 0", table).join(", ") || "rowid";
}
